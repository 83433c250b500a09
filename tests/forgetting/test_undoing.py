"""Restoring undoes all that a forgetting did, and erasing it destroys that and nothing else."""

import json

import pytest

from facts.models import Forgetting
from sessions_app.models import Cut, Message, Withheld
from tests.cast import run_jobs
from tests.forgetting.talk import DIABETES, HAS_DIABETES, left, talk
from tests.scan import tables_holding
from tests.turns import call, result, use


def everything(caller, session="chat"):
    run_jobs()
    paths = ["", "/messages", "/scratchpad"]
    summaries = caller.get(f"sessions/{session}/summaries")["results"]
    found = [caller.get(f"sessions/{session}{path}") for path in paths]
    return found[0]["title"], *found[1:], [(one["content"], one["written_by"]) for one in summaries]


def test_restoring_brings_back_titles_notes_summaries_and_tool_calls(alice):
    agent = alice.inside("chat")
    alice.post("sessions", key="chat", title="Cooking with diabetes")
    talk(alice, "chat", DIABETES)
    agent.say("chat", *use(agent, "memory_remember", "c1", content=HAS_DIABETES))
    agent.say("chat", "What do you know?", *use(agent, "memory_search", "c2", query="meals"))
    agent.tool("session_scratchpad", key="diet", value=HAS_DIABETES)
    alice.post("sessions/chat/compact", summary="They talked about cooking for a diabetic.")
    before, [fact] = everything(alice), alice.get("facts")["results"]

    alice.delete(f"facts/{fact['id']}")
    assert "diabet" not in json.dumps(everything(alice))
    alice.post(f"facts/{fact['id']}/restore")
    assert everything(alice) == before
    assert not (Cut.objects.exists() or Withheld.objects.exists() or Message.objects.exclude(withheld=None).exists())


def test_a_short_message_leaves_other_sessions_alone(alice):
    alice.say("one", "run the tests")
    alice.say("chat", "What is next?", *use(alice, "memory_search", "c1", query="run the tests"))
    alice.tool("session_scratchpad", session="chat", key="next", value="run the tests, then deploy")
    alice.post("sessions/chat/compact", summary="Next we run the tests.")
    before = everything(alice)
    alice.delete("sessions/one/messages/1?erase=true")
    assert everything(alice) == before


@pytest.mark.parametrize(("name", "stays"), [("mcp__notes__memory_search", True), ("memory_search", False)])
def test_another_servers_tool_of_the_same_name_is_untouched(alice, name, stays):
    alice.say("chat", call(name, "c1", query=HAS_DIABETES), result("c1", {"notes": [HAS_DIABETES]}))
    alice.delete(f"facts/{alice.remember(HAS_DIABETES)}?erase=true")
    assert json.dumps(alice.get("sessions/chat/messages")).count("diabetes") == 2 * stays


def test_our_tool_is_known_by_its_ids_under_any_servers_name(alice):
    pk = alice.remember(HAS_DIABETES)
    found = alice.tool("memory_search", query="diabetes")
    alice.say("chat", call("mcp__brain__memory_search", "c1", query="diabetes"), result("c1", found))
    alice.delete(f"facts/{pk}?erase=true")
    assert tables_holding("diabet") == []


@pytest.mark.parametrize(("erased", "restored", "rest"), [(0, 1, "and I play chess."), (1, 0, "I keep bees,")])
def test_two_forgettings_of_one_message_are_settled_apart(alice, erased, restored, rest):
    alice.say("chat", "I keep bees, and I play chess. The printer needs toner.")
    ids = [alice.remember(text, session="chat") for text in ("User keeps bees", "User plays chess")]
    alice.say("other", *use(alice, "memory_search", "c1", query="hobby"))
    for pk in ids:
        alice.delete(f"facts/{pk}")
    assert left(alice) == ["[forgotten] The printer needs toner."]
    alice.delete(f"facts/{ids[erased]}?erase=true")
    alice.post(f"facts/{ids[restored]}/restore")
    assert left(alice)[0].replace("[forgotten] ", "") == f"{rest} The printer needs toner."
    assert tables_holding(["bees", "chess"][erased]) == []
    assert ["bees", "chess"][restored] in left(alice, "other")[0]


def test_a_note_that_two_forgettings_took_returns_only_if_both_are_restored(alice):
    facts = ["User keeps bees in Porto", "User plays chess on Fridays"]
    alice.tool("session_scratchpad", session="chat", key="about", value=". ".join(facts))
    ids = [alice.remember(text) for text in facts]
    for pk in ids:
        alice.delete(f"facts/{pk}")
    alice.post(f"facts/{ids[0]}/restore")
    assert "chess" not in json.dumps(alice.get("sessions/chat/scratchpad"))
    alice.delete(f"facts/{ids[0]}")
    alice.delete(f"facts/{ids[1]}?erase=true")
    assert tables_holding("chess") == []


def test_one_call_is_one_entry(alice):
    alice.say("chat", "The printer needs toner.")
    ids = [alice.remember(text) for text in ("User keeps bees", "User plays chess")]
    [hit] = alice.tool("session_search", query="toner")["hits"]
    alice.tool("memory_forget", fact_ids=ids, message_ids=[hit["message_id"]])
    alice.post(f"forgotten/{Forgetting.objects.get().pk}/restore")
    assert (len(alice.facts()), left(alice)) == (2, ["The printer needs toner."])


def test_erasing_a_person_ends_what_waited_in_other_peoples_sessions(alice, bob):
    pk = alice.remember("The locker code is 4711 zebra.", circles=["backend"])
    bob.say("chat", *use(bob, "memory_search", "c1", query="code"))
    alice.delete(f"facts/{pk}")
    alice.delete("me")
    assert tables_holding("zebra") == []
