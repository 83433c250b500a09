"""Past SEARCH_FULL_SCAN rows, only a pool of them is scored."""

import pytest
from django.db import connection

from tests.benchmarks import synthetic
from tests.search.conftest import Shelf, found, hits
from tests.search.everyday import NEEDED

SEEDS = [fact for fact, _ in NEEDED[:40]]


@pytest.fixture
def large(shelf, settings):
    settings.SEARCH_FULL_SCAN = 200
    seeds = Shelf("seeds")
    seeds.talk(*SEEDS)
    synthetic.add_messages("reader", 2000, ["seeds"])
    return shelf


def test_a_needle_is_found_by_meaning_keyword_typo_context_and_date(large):
    large.talk("Which instrument should I learn?", "The one in the attic, surely.")
    large.talk("The zeppelin museum closes early.")
    large.talk("My physician prescribed antibiotics.")
    large.talk("Nothing much happened at the office.", days_ago=3000)
    large.talk("Our heron sanctuary opens soon.", embed=False)
    for query, wanted in [
        ("zeppelin", "zeppelin"),
        ("zepplein", "zeppelin"),
        ("what did the doctor give me for the infection?", "antibiotics"),
        ("which instrument to learn", "attic"),
        ("anything from 2018-03-31?", "office"),
        ("heron", "heron"),
    ]:
        assert any(wanted in content for content in found(large.passages, query, limit=2)), query


def test_the_pool_keeps_most_of_the_exact_top_ten(large, settings):
    queries = [prompt for _, prompt in NEEDED[:10]]
    pooled = [{hit.row.pk for hit in hits(large.passages, query)} for query in queries]
    settings.SEARCH_FULL_SCAN = 10_000
    exact = [{hit.row.pk for hit in hits(large.passages, query)} for query in queries]
    kept = sum(len(one & other) for one, other in zip(pooled, exact, strict=True))
    assert kept >= 85


def test_the_pool_holds_only_what_the_reader_may_read(large):
    large.talk("Where is the zeppelin?", {"content": "The zeppelin is in hangar nine.", "rank": 1})
    Shelf("other").talk(*["Where is the zeppelin?"] * 30)
    readable = large.passages.filter(rank=0)
    results = hits(readable, "where is the zeppelin?", limit=20)
    assert len(results) == 20
    assert {hit.row.pk for hit in results} <= set(readable.values_list("pk", flat=True))
    large.passages.filter(rank=1).delete()
    again = hits(readable, "where is the zeppelin?", limit=20)
    assert [(hit.row, hit.signals) for hit in again] == [(hit.row, hit.signals) for hit in results]


@pytest.mark.parametrize(("tool", "index"), [("session_search", "passage"), ("memory_search", "fact")])
def test_the_index_holds_every_column_that_the_scan_of_sketches_needs(alice, settings, tool, index):
    settings.SEARCH_FULL_SCAN = 1
    with connection.cursor() as cursor:  # On so few rows, the planner would as soon take another index.
        for table in ("facts_fact", "sessions_app_passage"):
            for name, details in connection.introspection.get_constraints(cursor, table).items():
                if details["index"] and not name.endswith("_owner_indexed"):
                    cursor.execute(f"DROP INDEX {name}")
    alice.say("chat", *SEEDS[:3])
    for content in SEEDS[:3]:
        alice.remember(content)
    statements = []
    with connection.execute_wrapper(lambda run, *call: statements.append(call[:2]) or run(*call)):
        alice.tool(tool, query="tea last week", project="web")
    [(survey, params)] = [(sql, params) for sql, params in statements if "<~>" in sql]
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off")
        cursor.execute(f"EXPLAIN {survey}", params)
        assert f"Index Only Scan using {index}_owner_indexed" in str(cursor.fetchall())
