"""The request to forget, and whatever else is stored after the forgetting."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from core.jobs import housekeeping
from facts.models import Forgetting, Trace
from tests.cast import run_jobs
from tests.forgetting.talk import REGEX, WEATHER, erase, left, talk
from tests.learning.conftest import model  # noqa: F401
from tests.learning.model import fact, finds, learn
from tests.scan import tables_holding
from tests.turns import assistant, use, user

ASKS, DONE = "Please forget that I have epilepsy", "Done. I have forgotten that you have epilepsy."


@pytest.fixture
def epilepsy(alice):
    talk(alice, "chat", WEATHER)
    return alice.remember("User has epilepsy", session="chat")


@pytest.mark.parametrize("erased_first", [False, True])
@pytest.mark.parametrize("stored_before", [0, 1, 2])
@pytest.mark.parametrize("session", [{"session": "chat"}, {}], ids=["from the session", "from none"])
def test_the_request_and_its_reply_go_whenever_they_are_stored(alice, epilepsy, session, stored_before, erased_first):
    turn = [user(ASKS), assistant(DONE)]
    for message in turn[:stored_before]:
        alice.say("chat", message)
    alice.tool("memory_forget", fact_ids=[epilepsy], **session)
    entry = f"forgotten/{Forgetting.objects.get().pk}"
    if erased_first:
        alice.delete(entry)
    for message in turn[stored_before:]:
        alice.say("chat", message)
    talk(alice, "chat", REGEX)
    assert left(alice) == [*WEATHER, *REGEX]
    if not erased_first:
        alice.delete(entry)
    assert tables_holding("epilep") == []


@pytest.mark.parametrize(
    "exchange",
    [
        ("forget the thing about my seizures", "OK, that's gone."),
        ("delete what you know about the epilepsy", "Removed."),
        ("Vergiss bitte meine Anfälle", "Erledigt."),
        ("把我癫痫的事忘掉", "好的。"),
    ],
)
def test_a_request_in_other_words_goes_and_is_restored(alice, epilepsy, exchange):
    alice.tool("memory_forget", fact_ids=[epilepsy], session="chat")
    talk(alice, "chat", exchange)
    assert left(alice) == list(WEATHER)
    alice.post(f"facts/{epilepsy}/restore")
    assert left(alice) == [*WEATHER, *exchange]


def test_a_whole_turn_with_its_tool_calls_goes_and_is_restored(alice, epilepsy):
    agent = alice.inside("chat")
    searched = use(agent, "memory_search", "c1", query="epilepsy")
    forgot = use(agent, "memory_forget", "c2", fact_ids=[epilepsy], reason="epilepsy is private")
    agent.say("chat", user("That's nobody's business, the fits I mean."), *searched, *forgot, assistant("Understood."))
    shown = str(alice.get("sessions/chat/messages"))
    assert "epilep" not in shown and "fits" not in shown
    alice.post(f"facts/{epilepsy}/restore")
    assert searched[1]["content"] in left(alice)


@pytest.mark.parametrize(
    "said",
    [
        "I have epilepsy, and I need a table for two at eight.",
        "Delete the temporary files.",
        "Don't forget the milk.",
        "I always forget my epilepsy pills, set a reminder.",
    ],
)
def test_what_is_said_afterwards_stays(alice, epilepsy, said):
    alice.tool("memory_forget", fact_ids=[epilepsy], session="chat")
    talk(alice, "chat", (said, "Sure."))
    assert left(alice) == [*WEATHER, said, "Sure."]


def test_a_turn_that_was_said_before_and_arrives_after_goes(alice, epilepsy):
    before = (timezone.now() - timedelta(seconds=5)).isoformat()
    erase(alice, epilepsy)
    alice.say("chat", user("with my epilepsy, can I dive?", at=before), assistant("Not alone.", at=before))
    alice.say("chat", user("My sister has epilepsy.", at=before))
    assert left(alice) == [*WEATHER, "My sister has epilepsy."]


@pytest.mark.parametrize("days", [0, 8])
def test_what_was_erased_is_not_learnt_again_from_what_was_said_before(alice, model, days):  # noqa: F811
    alice.say("old", "Is scuba diving safe with epilepsy?")
    erase(alice.inside("elsewhere"), alice.remember("User has epilepsy", session="elsewhere"))
    Trace.objects.update(created_at=F("created_at") - timedelta(days=days))
    housekeeping.tick()
    run_jobs()
    assert Trace.objects.filter(terms=None).exists() == bool(days)
    Trace.objects.update(created_at=timezone.now())
    model.say(finds(fact("The user has epilepsy.")))
    assert "forgotten since" in str(learn(alice, "old", "Thanks.")["result"])
    model.say(finds(fact("The user has epilepsy.")))
    learn(alice, "new", "I have epilepsy.")
    assert alice.facts() == ["The user has epilepsy."]


@pytest.mark.parametrize("session", ["chat", "work"])
@pytest.mark.parametrize(
    "said",
    [
        "The live server ran out of memory again, why?",
        "Forget the CSS for now, why is the site not live?",
        "Add to your memory that my sister lives in Hamburg",
        "Actually put it back in your memory: I live in Berlin",
    ],
)
def test_talk_of_memory_and_forgetting_is_no_request(alice, said, session):
    alice.tool("memory_forget", fact_ids=[alice.remember("User lives in Berlin", session="chat")], session="chat")
    talk(alice, session, (said, "Sure."))
    assert left(alice, session) == [said, "Sure."]


def test_a_request_takes_its_own_clause_of_a_longer_message(alice, epilepsy):
    alice.say("chat", "Forget that I have epilepsy. Also, when is the migration?")
    alice.tool("memory_forget", fact_ids=[epilepsy], session="chat")
    alice.say("chat", assistant("Your epilepsy is gone. The migration is on Friday."))
    assert left(alice)[2:] == ["[forgotten] Also, when is the migration?", "[forgotten] The migration is on Friday."]


def test_a_request_that_had_to_be_confirmed_goes(alice, epilepsy):
    talk(alice, "chat", ("Delete the epilepsy thing", "Shall I remove the note on your epilepsy?"), ("yes",))
    alice.tool("memory_forget", fact_ids=[epilepsy], session="chat")
    assert "epilepsy" not in str(left(alice))


def test_each_request_goes_with_its_own_entry(alice, epilepsy):
    bees = alice.remember("User keeps bees", session="chat")
    for pk, asked in ((epilepsy, "Forget my epilepsy"), (bees, "Forget my bees")):
        alice.tool("memory_forget", fact_ids=[pk], session="chat")
        talk(alice, "chat", (asked, "Done."))
    erase(alice, bees)
    alice.post(f"facts/{epilepsy}/restore")
    assert left(alice) == [*WEATHER, "Forget my epilepsy", "Done."]


def test_erasure_takes_what_the_agent_wrote_meanwhile_in_that_session_alone(alice, epilepsy):
    alice.delete(f"facts/{epilepsy}")
    alice.patch("sessions/chat", title="Diving with epilepsy")
    alice.tool("session_scratchpad", session="new", key="plan", value="User has epilepsy. Book the neurologist.")
    erase(alice, epilepsy)
    assert (tables_holding("Diving"), tables_holding("neurologist")) == ([], ["sessions_app_note"])


@pytest.mark.parametrize(
    ("exchange", "goes"),
    [
        (("Please forget that I have diabetes", "Done."), True),
        (("Delete what you know about my diabetes", "Done."), True),
        (("Remove the health stuff please", "I removed that you have diabetes."), True),
        (("Remove diabetes", "Diabetes removed. The list now has asthma and gout."), False),
        (("Forget that, find a diabetes charity in Leeds", "Here is one."), False),
        (("Delete the diabetes chapter from my thesis", "I removed the diabetes chapter from it."), False),
    ],
)
def test_with_no_session_a_request_is_known_by_what_it_asks_to_forget(alice, exchange, goes):
    erase(alice, alice.remember("The user has diabetes and needs low-sugar meals."))
    talk(alice, "chat", exchange)
    assert left(alice) == ([] if goes else list(exchange))


def test_a_short_exchange_stays_out_of_a_fork_that_has_its_ids(alice):
    said = [user("I have epilepsy", id="1"), assistant("Noted, you have epilepsy.", id="2")]
    alice.say("first", *said)
    erase(alice, alice.remember("User has epilepsy", session="first"))
    assert alice.say("fork", *said)["accepted"] == 0


def test_an_erased_sessions_opening_is_new_when_it_gets_a_new_answer(alice):
    asked, later = "What is on my calendar for today?", (timezone.now() + timedelta(minutes=1)).isoformat()
    alice.say("main", user(asked, id="1"), assistant("Dentist at 3.", id="2"))
    alice.delete("sessions/main")
    alice.say("main", user(asked, id="1", at=later), assistant("Nothing today.", id="2", at=later))
    assert left(alice, "main") == [asked, "Nothing today."]
