"""Search through the API, whatever the embedder and the database can do."""

import pytest

from core.jobs.housekeeping import worker_started
from core.search import indexing, jobs, terms
from sessions_app.models import Passage
from tests.cast import run_jobs

SWIMMING = "我每周三下午去游泳馆训练"
SAID = ["The boiler is in the cellar.", "My bike is blue.", SWIMMING]


def best(caller, query):
    """The first fact and the first message, and whether both searches were degraded."""
    facts, said = caller.tool("memory_search", query=query, explain=True), caller.tool("session_search", query=query)
    assert facts["degraded"] == said["degraded"]
    assert facts["facts"][0]["content"] == said["hits"][0]["content"]
    return facts["facts"][0]["content"], "vector" in facts["facts"][0]["signals"], facts["degraded"]


def tell(caller, *contents):
    caller.say("chat", *contents)
    for content in contents:
        caller.remember(content)


def is_indexed(caller):
    status = caller.get("status")
    return (status["pending_jobs"], status["failed_jobs"]) == (0, 0) and not Passage.objects.filter(vector=None)


@pytest.mark.parametrize("full_scan", [2000, 1])
def test_without_pgvector_keywords_and_typos_work_and_search_says_so(without_pgvector, alice, settings, full_scan):
    settings.SEARCH_FULL_SCAN = full_scan
    tell(alice, *SAID)
    run_jobs()
    assert alice.get("status")["pending_jobs"] == 0
    for query, wanted in [("boilers", SAID[0]), ("cellra", SAID[0]), ("游泳", SWIMMING)]:
        assert best(alice, query) == (wanted, False, ["pgvector is not installed"])


def test_with_the_embedder_down_search_says_so_and_nothing_is_lost(alice, endpoint):
    endpoint.embedding_failures = [503] * 1000
    tell(alice, *SAID)
    run_jobs(10)
    assert alice.get("status")["pending_jobs"] == 1
    assert best(alice, "游泳") == (SWIMMING, False, ["the embedder is unavailable"])
    endpoint.embedding_failures = []
    run_jobs()
    assert is_indexed(alice)
    assert best(alice, "bike") == (SAID[1], True, [])


def test_messages_are_embedded_after_two_429s(alice, endpoint):
    alice.say("chat", *SAID)
    endpoint.embedding_failures = [429, 429]
    run_jobs()
    assert is_indexed(alice)
    assert sorted(endpoint.embedded) == sorted(SAID)


@pytest.mark.parametrize("name", ["larger", "scripted"])
def test_rows_move_across_to_a_model_of_another_size(alice, endpoint, settings, name):
    tell(alice, *SAID)
    run_jobs()
    endpoint.dimensions, settings.EMBEDDING_MODEL = 768, name
    tell(alice, "The kettle is new.")
    assert best(alice, "boiler") == (SAID[0], False, [])
    worker_started.send(None)
    run_jobs()
    assert {len(passage.sketch) for passage in Passage.objects.all()} == {768}
    assert best(alice, "boiler") == (SAID[0], True, [])
    assert best(alice, "kettle") == ("The kettle is new.", True, [])


def test_rows_get_new_terms_when_the_way_to_make_them_changes(alice, endpoint):
    alice.say("chat", *SAID)
    run_jobs()
    Passage.objects.update(terms="", terms_version=terms.VERSION - 1)
    endpoint.embedded.clear()
    worker_started.send(None)
    run_jobs()
    assert Passage.objects.get(seq=2).terms == "bike blue"
    assert not set(SAID) & set(endpoint.embedded)


def test_one_long_text_does_not_sink_its_batch(alice):
    alice.say("chat", *SAID, "The minutes record nothing further. " * 300 + "My physician is Doctor Okafor.")
    run_jobs()
    assert is_indexed(alice)
    for query, seq in [("heating", 1), ("bicycle colour", 2), ("游泳", 3), ("who is my GP doctor", 4)]:
        assert alice.tool("session_search", query=query)["hits"][0]["seq"] == seq, query


def test_a_text_that_the_embedder_refuses_is_left_to_keywords(alice, endpoint):
    alice.say("chat", *SAID[:2])
    # The batch is refused, a probe is taken, the first half is refused, a probe is taken.
    vector, script = endpoint.vector, iter([[400], []])

    def then_refuse(text):
        if text == "hello":
            endpoint.embedding_failures = next(script)
        return vector(text)

    endpoint.embedding_failures, endpoint.vector = [400], then_refuse
    run_jobs()
    assert alice.get("status")["pending_jobs"] == alice.get("status")["failed_jobs"] == 0
    assert Passage.objects.filter(vector=None).count() == 1
    assert (alice.discover("boiler")[0], alice.discover("bike")[0]) == tuple(SAID[:2])


def test_a_slow_embedder_gets_less_to_do_under_one_lease(alice, endpoint, monkeypatch):
    monkeypatch.setattr(jobs, "SLICE_SECONDS", 0)
    alice.say("chat", *(f"Note {number}" for number in range(100)))
    run_jobs(1)
    assert Passage.objects.exclude(vector=None).count() == indexing.BATCH_SIZE
    run_jobs()
    assert is_indexed(alice)
    assert alice.get("jobs?kind=index")["results"][0]["result"]["done"] == 100


def test_with_the_embedder_down_forgetting_goes_by_words_and_says_so(alice, endpoint):
    endpoint.embedding_failures = [503] * 1000
    alice.say("chat", "Write a regex for dates.", "With my diabetes, what should I cook?")
    reply = alice.delete(f"facts/{alice.remember('User is diabetic', session='chat')}")
    assert ([one["seq"] for one in reply["messages"]], reply["degraded"]) == ([2], ["the embedder is unavailable"])
