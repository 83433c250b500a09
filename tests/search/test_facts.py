from datetime import timedelta
from itertools import product

import pytest
from django.db import transaction
from django.db.models import Q

from core.errors import StartError
from core.search import engine
from core.search.apps import check_settings
from facts.models import Fact
from tests.search.conftest import NOW, Shelf, found, hits

FACTS = [
    "I am allergic to peanuts.",
    "Ticket QX-4471 is about the login page.",
    "Ticket QX-4417 is about the export page.",
    "The renderer is written in C++.",
    "The installer is written in C#.",
    "We deploy on Kubernetes.",
    "Scripts are in Python.",
    "Zoë runs the café in Malmö.",
    "我每周三下午去游泳馆训练",
    "우리는 집에서 저녁을 먹는다",
    "ฉันชอบดื่มกาแฟตอนเช้า",
    "Я читаю книги по вечерам",
]


@pytest.mark.parametrize("lanes", [["keyword"], engine.LANES])
def test_keywords(shelf, lanes):
    shelf.know(*FACTS)
    wanted = {"peanut": 0, "qx4471": 1, "QX-4417": 2, "c++": 3, "C#": 4, "CAFE malmo": 7, "游泳": 8, "집": 9}
    for query, number in (wanted | {"กาแฟ": 10, "книгами": 11}).items():
        best = hits(shelf.facts, query, lanes=lanes)[0]
        assert (best.row.content, best.relevant) == (FACTS[number], True), query


@pytest.mark.parametrize("lanes", [["trigram"], ["keyword", "trigram"], engine.LANES])
def test_typos_and_fragments(shelf, lanes):
    shelf.know(*FACTS)
    for query, number in {"alergic": 0, "kubrenetes": 5, "kuber": 5, "pyhton": 6, "peanuts": 0}.items():
        assert found(shelf.facts, query, lanes=lanes)[0] == FACTS[number], query


def test_meaning_is_found_without_a_shared_word(shelf):
    shelf.know(*FACTS)
    assert found(shelf.facts, "which foods are dangerous for me?")[0] == FACTS[0]
    assert found(shelf.facts, "which foods are dangerous for me?", lanes=["keyword", "trigram"]) == []


@pytest.mark.parametrize("fusion", ["score", "rrf"])
def test_signals_explain_the_order(shelf, settings, fusion):
    settings.SEARCH_FUSION = fusion
    shelf.know(*FACTS)
    results = hits(shelf.facts, "login ticket")
    assert results[0].row.content == FACTS[1]
    assert [hit.score for hit in results] == sorted((hit.score for hit in results), reverse=True)
    assert all(hit.score == pytest.approx(sum(hit.signals.values())) for hit in results)
    assert (results[0].score == pytest.approx(2 / 61)) == (fusion == "rrf")


def test_a_weight_is_a_setting(shelf, settings):
    shelf.know(*FACTS)
    settings.SEARCH_WEIGHTS = {"keyword": 7, "words": 0}
    signals = hits(shelf.facts, "peanuts")[0].signals
    assert signals["keyword"] == 7
    assert "words" not in signals


@pytest.mark.parametrize(
    ("name", "value"),
    [("WEIGHTS", {"keywrod": 1}), ("WEIGHTS", {"date": "2"}), ("WEIGHTS", [1]), ("FUSION", "RRF "), ("FULL_SCAN", 0)],
)
def test_a_wrong_setting_stops_the_start(settings, name, value):
    setattr(settings, f"SEARCH_{name}", value)
    with pytest.raises(StartError, match=f"MEMORYHUB_SEARCH_{name}"):
        check_settings()


def test_reinforcement_and_then_recency_only_break_ties(shelf):
    [old] = shelf.know("I drink oolong.", valid_from=NOW - timedelta(9))
    [new] = shelf.know("I drink oolong.")
    [reinforced] = shelf.know("I drink oolong.", valid_from=NOW - timedelta(99), reinforced=1)
    [other] = shelf.know("I drink coffee.", reinforced=1000)
    assert [hit.row for hit in hits(shelf.facts, "drink oolong")] == [reinforced, new, old, other]


def test_a_date_boosts_a_fact_and_never_filters(shelf):
    shelf.know("I went hiking.", valid_from=NOW - timedelta(100))
    shelf.know("I went sailing.", valid_from=NOW - timedelta(7))
    assert found(shelf.facts, "where did I go in March?") == ["I went hiking.", "I went sailing."]
    assert found(shelf.facts, "where did I go last week?") == ["I went sailing.", "I went hiking."]
    assert found(shelf.facts, "hiking last week") == ["I went hiking.", "I went sailing."]


def test_a_row_without_its_vector_still_comes_first(shelf):
    shelf.know(*FACTS, "My gym locker is by the door.")
    shelf.know("My locker is number 88.", embed=False)
    assert found(shelf.facts, "what is my locker number?")[0] == "My locker is number 88."


def test_other_peoples_rows_change_nothing(shelf):
    shelf.know(*[f"Note {number} is about gardening." for number in range(29)], "I drink green tea.")
    before = [(hit.row, hit.signals) for hit in hits(shelf.facts, "green tea gardning", limit=20)]
    other = Shelf("other")
    [near] = other.know("green tea gardning")
    vectors = other.facts.values("vector", "vector_model", "sketch", "word_sketches").get()
    Fact.objects.bulk_create(other.fact(near.content, **vectors) for _ in range(5000))
    assert len(before) == 20
    assert [(hit.row, hit.signals) for hit in hits(shelf.facts, "green tea gardning", limit=20)] == before


def test_any_query_is_answered(shelf):
    shelf.know(*FACTS)
    for query in ["", " \n", "?!…", "%s %(ids)s \\ ' _"]:
        assert not any(hit.relevant for hit in hits(shelf.facts, query))
    assert found(shelf.facts, "the of and", lanes=["keyword"]) == []
    for filler in ["\0\ud800", "x", "字", "a-1.", "in may 31 february 999 years ago "]:
        assert found(shelf.facts, filler * (1_000_000 // len(filler)) + " peanuts", lanes=["keyword"]) == [FACTS[0]]
        assert FACTS[0] in found(shelf.facts, filler * (1_000_000 // len(filler)) + " peanuts")


def test_any_queryset_is_searched(shelf, django_assert_num_queries):
    shelf.know("100% of it is O'Brien's.", project="50%s")
    assert found(shelf.facts.none(), "brien") == found(shelf.facts.filter(project="x"), "brien") == []
    [hit] = hits(shelf.facts.filter(project="50%s").select_related("owner").order_by("kind"), "brien")
    with django_assert_num_queries(0):
        assert hit.row.owner.name == "reader"
    assert found(shelf.facts.filter(owner__username="reader"), "brien") == [hit.row.content]
    assert found(shelf.facts.filter(owner__username="nobody"), "brien") == []


@pytest.mark.parametrize(
    "wanted",
    [
        Q(),
        Q(project="a") | Q(rank=1),
        Q(valid_until__gt=NOW) | Q(project="a") | Q(pk__in=[]),
        ~(Q(project="a") | Q(rank=1)),
        (Q(project="a") | Q(rank=1)) & (Q(project="b") | Q(rank=0)),
        Q(pk__in=[]) | Q(kind__in=[]),
    ],
)
def test_each_row_of_a_filter_is_read_once(shelf, wanted):
    for project, rank in product("ab", [0, 1]):
        shelf.know(f"Tea {project} {rank}", project=project, rank=rank, embed=False)
    rows = Fact.objects.filter(wanted)
    assert sorted(found(rows, "tea")) == sorted(fact.content for fact in rows)


def test_the_number_of_statements_is_fixed(shelf, django_assert_num_queries):
    shelf.know(*FACTS)
    with transaction.atomic(), django_assert_num_queries(3):
        hits(shelf.facts, "who runs the cafe?")
