import pytest

from tests.cast import run_jobs
from tests.search.conftest import Shelf, found, hits

SMALL_TALK = ["The printer is out of toner.", "It rained all afternoon.", "Lunch was a cheese sandwich."]


def by(speaker, content):
    return {"speaker": speaker, "content": content}


@pytest.mark.parametrize("step", [1, 5])  # tool calls leave gaps
def test_an_answer_is_found_by_its_question(shelf, step):
    shelf.talk("Biscuit, since he is so round.", *SMALL_TALK)
    shelf.talk(*SMALL_TALK, "What did you name the puppy?", "Waffles, since he is so square.", step=step)
    results = found(shelf.passages, "what is the puppy's name?")
    assert "Waffles, since he is so square." in results[:2]


def test_context_stays_within_its_session(shelf):
    shelf.talk({"content": "Where is the spare key?", "seq": 9}, embed=False)
    shelf.talk({"content": "A key of C major.", "seq": 10}, embed=False)
    shelf.talk({"content": "A key of D major.", "seq": 50}, embed=False)
    _, one, other = hits(shelf.passages, "spare key")
    assert one.signals == other.signals


def test_a_named_speaker_comes_first(shelf):
    shelf.talk(by("Ada", "I took up pottery."))
    shelf.talk(by("Grace", "I took up pottery."))
    for name in ("Ada", "Grace"):
        assert hits(shelf.passages, f"what did {name} take up?")[0].row.speaker == name


def test_the_person_outranks_the_assistant_unless_it_is_asked_about(shelf):
    shelf.talk("I am fond of the hotel in Porto.")
    shelf.talk({"role": "assistant", "content": "I recommend the Hotel Ribeira in Porto."})
    assert hits(shelf.passages, "hotel in Porto")[0].row.role == "user"
    assert hits(shelf.passages, "which hotel did you recommend in Porto?")[0].row.role == "assistant"


def test_a_date_boosts_and_never_filters(shelf):
    for days_ago, dish in [(7, "ramen"), (100, "risotto"), (400, "goulash")]:
        shelf.talk(f"I cooked {dish} for dinner.", days_ago=days_ago)
    for when, dish in [("last week", "ramen"), ("in March", "risotto"), ("in May 2025", "goulash")]:
        results = found(shelf.passages, f"what did I cook {when}?")
        assert dish in results[0] and len(results) == 3
    assert "goulash" in found(shelf.passages, "goulash in 1999")[0]


def test_a_long_message_is_one_hit_and_shows_the_part_that_matches(shelf):
    shelf.talk("The orchard needs pruning. " * 200 + "The gate code is 7315.")
    [hit] = hits(shelf.passages, "orchard gate code")
    assert hit.row.content.endswith("7315.")


@pytest.mark.parametrize("embed", [True, False])
def test_no_score_depends_on_what_the_reader_cannot_read(shelf, embed):
    shelf.talk(*SMALL_TALK, {"content": "Shared, but too highly ranked.", "rank": 1}, "Green tea, always.", embed=embed)
    readable = shelf.passages.filter(rank=0)

    def scores():
        return [(hit.row.pk, hit.signals, hit.relevant) for hit in hits(readable, "which tae does Ada like, green?")]

    before = scores()
    hidden = shelf.passages.filter(rank=1)
    hidden.update(content="Which green tae do you like?", speaker="Ada", terms_version=0, vector_model=0)
    shelf.talk({"content": "green tae", "rank": 1}, embed=embed)
    hidden.update(terms="green tae like @ada ?")
    Shelf("other").talk(*[by("Ada", "I like green tae.")] * 5)
    assert before and scores() == before


def test_explain_shows_what_each_score_is_the_sum_of(alice):
    alice.say("chat", *SMALL_TALK)
    alice.remember(SMALL_TALK[0])
    run_jobs()
    for tool, key in [("session_search", "hits"), ("memory_search", "facts")]:
        assert "signals" not in alice.tool(tool, query="printer toner")[key][0]
        best = alice.tool(tool, query="printer toner", explain=True)[key][0]
        assert best["signals"].keys() >= {"keyword", "vector", "words"}
        assert sum(best["signals"].values()) == pytest.approx(best["score"], abs=1e-3)
