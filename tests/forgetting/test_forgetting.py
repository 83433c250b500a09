import json
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db.models import F

from core.accounts import tokens
from core.accounts.actor import Operator
from core.jobs import housekeeping
from facts import statements
from facts.models import Fact, Forgetting, Receipt
from tests.cast import Caller, run_jobs
from tests.scan import tables_holding
from tests.turns import use

LOCKER = "My locker is number 88 in Zürich."


def age(model, **delta):
    model.objects.update(created_at=F("created_at") - timedelta(**delta))


def test_only_what_this_token_was_shown_can_be_forgotten(alice):
    locker, bees = alice.remember(LOCKER), alice.remember("I keep bees.", kind="preference")
    other = Caller(alice.person, tokens.issue(Operator(), alice.person))
    other.search("bees", kinds=["preference"])
    assert other.tool("memory_forget", fact_ids=[bees, locker], expect=404)["field"] == "fact_ids"
    assert len(alice.facts()) == 2
    assert other.tool("memory_forget", fact_ids=[bees])["forgotten"] == [bees]
    assert alice.facts() == [LOCKER]


def test_a_receipt_holds_for_its_session_or_else_for_an_hour(alice):
    pk = alice.remember(LOCKER, session="one")
    age(Receipt, hours=2)
    alice.tool("memory_forget", fact_ids=[pk], expect=404)
    alice.tool("memory_forget", fact_ids=[pk], session="two", expect=404)
    alice.tool("memory_forget", fact_ids=[pk], session="one")


def test_a_receipt_holds_no_query(alice):
    alice.remember(LOCKER)
    alice.search("xylophone locker")
    assert Receipt.objects.filter(via="search").count() == 1
    assert tables_holding("xylophon") == []


def test_forgetting_takes_versions_and_sources_and_restoring_brings_them_back(alice):
    alice.say("chat", "My locker is number 12.", "My locker is number 88 now, and I keep bees.")
    old = alice.remember("My locker is number 12.", session="chat")
    new = alice.remember("My locker is number 88.", session="chat", supersedes=[old])
    alice.remember("I keep bees.", session="chat")
    alice.say("chat", {"role": "assistant", "content": "So your locker is number 88."})

    reply = alice.tool("memory_forget", fact_ids=[new], session="chat")
    assert [(one["seq"], one["whole"]) for one in reply["messages"]] == [(1, True), (2, False), (3, True)]
    assert alice.facts() == ["I keep bees."]
    alice.get(f"facts/{old}/history", expect=404)
    stored = alice.get("sessions/chat/messages")["messages"]
    assert [(one["seq"], one["content"]) for one in stored] == [(1, ""), (2, "[forgotten] and I keep bees."), (3, "")]
    assert "locker" not in str(alice.discover("locker"))

    alice.post(f"facts/{new}/restore")
    assert len(alice.get(f"facts/{new}/history")["versions"]) == 2
    assert len(alice.discover("locker")) == 3


def test_a_message_stays_blank_while_another_forgetting_holds_it(alice):
    alice.say("chat", "I keep bees.")
    pk = alice.remember("I keep bees.", session="chat")
    by_itself = alice.delete("sessions/chat/messages/1")["id"]
    alice.delete(f"facts/{pk}")
    alice.post(f"forgotten/{by_itself}/restore")
    assert alice.discover("bees") == []
    alice.post(f"facts/{pk}/restore")
    assert alice.discover("bees") == ["I keep bees."]


def test_another_owners_version_is_live_again(alice, bob):
    pk = None
    for number, writer in enumerate([bob, alice, bob, alice]):
        pk = writer.remember(f"Version {number}.", circles=["backend"], supersedes=[pk] if pk else [])
    alice.delete(f"facts/{pk}")
    assert bob.facts() == ["Version 2."]
    head = bob.get("facts")["results"][0]["id"]
    assert [one["content"] for one in bob.get(f"facts/{head}/history")["versions"]] == ["Version 0.", "Version 2."]
    alice.post(f"facts/{pk}/restore")
    assert bob.facts() == ["Version 3."]
    assert len(bob.get(f"facts/{pk}/history")["versions"]) == 4


def test_staff_forget_shared_facts_and_only_staff_undo_it(alice, staff):
    private, shared = alice.remember("Mine."), alice.remember("Ours.", circles=["backend"])
    staff.delete(f"facts/{private}", expect=404)
    staff.delete(f"facts/{shared}")
    alice.post(f"facts/{shared}/restore", expect=403)
    staff.post(f"facts/{shared}/restore")
    assert alice.facts() == ["Ours.", "Mine."]
    assert alice.person.activity.filter(action="fact.forget", actor=staff.person).exists()


def test_what_was_forgotten_is_erased_after_seven_days(alice):
    alice.say("chat", LOCKER)
    pk = alice.remember(LOCKER, session="chat")
    alice.tool("memory_forget", fact_ids=[pk], reason="the locker is private")
    for days, remains in ((6, True), (1, False)):
        age(Forgetting, days=days)
        housekeeping.tick()
        run_jobs()
        assert bool(tables_holding("locker")) == remains
    alice.post(f"facts/{pk}/restore", expect=404)


def test_erasing_needs_its_scope_and_takes_versions_forgotten_before(alice):
    old = alice.remember("My locker is number 12.")
    new = alice.remember(LOCKER, supersedes=[old])
    alice.delete(f"facts/{old}")
    ordinary = Caller(alice.person, tokens.issue(Operator(), alice.person))
    ordinary.delete(f"facts/{new}?erase=true", expect=403)
    ordinary.delete(f"facts/{new}")
    alice.delete(f"facts/{new}?erase=true")
    assert tables_holding("locker") == []


def test_after_remembering_searching_and_compacting_an_erased_fact_is_nowhere(alice, caplog):
    caplog.set_level("DEBUG")
    agent = alice.inside("chat")
    agent.say("chat", {"role": "user", "content": LOCKER, "id": "m1"})
    agent.say("chat", *use(agent, "memory_remember", "c1", content=LOCKER, kind="identity", id="e1"))
    agent.say("chat", "Where do I keep my things?", *use(agent, "memory_search", "c2", query="my things"))
    agent.say("chat", *use(agent, "session_search", "c3", query="number"))
    agent.say("chat", *use(agent, "session_scratchpad", "c4", key="note", value=LOCKER), "Thanks.")
    agent.post("sessions/chat/compact", through_seq=10)
    run_jobs()
    assert "locker" in agent.post("recall", query="my things")["snapshot"]
    assert {"facts_snapshot", "sessions_app_summary", "sessions_app_note"} <= set(tables_holding("locker"))

    alice.delete(f"facts/{Fact.objects.get().pk}?erase=true")
    assert tables_holding("locker") == tables_holding("zurich") == []
    agent.say("chat", {"role": "user", "content": LOCKER, "id": "m1"})
    agent.tool("memory_remember", content=LOCKER, id="e1")
    run_jobs()
    assert tables_holding("locker") == []
    assert "locker" not in caplog.text
    assert "my things" in alice.get("sessions/chat/summaries")["results"][0]["content"]


def test_a_turn_stored_after_the_forgetting_does_not_bring_it_back(alice):
    agent = alice.inside("chat")
    alice.remember("I keep bees.")
    turn = [
        *use(agent, "memory_remember", "c1", content=LOCKER),
        *use(agent, "memory_search", "c2", query="what is mine"),
    ]
    alice.delete(f"facts/{Fact.objects.get(content=LOCKER).pk}?erase=true")
    for message in turn:
        agent.say("chat", message)
    assert tables_holding("locker") == []
    assert "I keep bees." in agent.get("sessions/chat/messages")["messages"][-1]["content"]


def test_a_shared_fact_leaves_other_peoples_tool_results_but_their_own_words_stay(alice, bob):
    pk = alice.remember(LOCKER, circles=["backend"])
    bob.say("chat", *use(bob, "memory_search", "c1", query="number"))
    alice.delete(f"facts/{pk}?erase=true")
    assert tables_holding("locker") == []
    bob.say("chat", *use(bob, "memory_remember", "c2", content=LOCKER))
    alice.delete(f"facts/{alice.remember(LOCKER)}?erase=true")
    assert "locker" in bob.get("sessions/chat/messages")["messages"][2]["tool_calls"][0]["function"]["arguments"]


def test_a_message_can_be_forgotten_restored_and_erased_by_itself(alice):
    alice.say("chat", "I keep bees.", "I play chess.")
    forgetting = alice.delete("sessions/chat/messages/1")
    assert alice.discover("bees") == []
    assert [one["id"] for one in alice.get("forgotten")["results"]] == [forgetting["id"]]
    alice.post(f"forgotten/{forgetting['id']}/restore")
    assert alice.discover("bees") == ["I keep bees."]
    alice.delete("sessions/chat/messages/1?erase=true")
    assert tables_holding("bees") == []


def test_erasing_everything_takes_all_of_one_person_and_nothing_of_another(alice, bob):
    labels = [
        Fact.objects.get(pk=alice.remember("Hive 0 is strong.", circles=circles)).label for circles in ([], ["backend"])
    ]
    Fact.objects.bulk_create(
        statements.prepare(alice.person.pk, labels[number % 2], f"Hive {number} is strong.", embed=False)[0]
        for number in range(2, 250)
    )
    for number in range(3):
        bob.remember(f"Bob's fact {number}.", circles=["backend"])
    alice.say("chat", {"role": "user", "content": "I keep bees.", "id": "1"})
    alice.delete(f"facts/{alice.remember('Bees sting.')}")
    alice.delete("me")
    assert (len(alice.facts("mine=true")), len(bob.facts())) == (0, 3)

    reply = alice.say("chat", {"role": "user", "content": "I keep bees.", "id": "1"}, "hello")
    assert (reply["accepted"], reply["duplicates"]) == (1, 1)
    assert "bees" not in json.dumps(alice.post("sessions/chat/context", style="openai"))
    assert tables_holding("bees") == tables_holding("hive ") == []


def test_offboarding_erases_private_data_and_hands_shared_facts_over(alice, bob, oscar):
    alice.remember("I keep bees.")
    alice.remember("Deploys are on Friday.", circles=["backend"])
    with pytest.raises(CommandError, match="Deactivate"):
        call_command("offboard", "alice", "--erase-shared")
    call_command("person", "deactivate", "alice")
    with pytest.raises(CommandError, match="cannot read"):
        call_command("offboard", "alice", "--hand-over-to", "oscar")
    call_command("offboard", "alice", "--hand-over-to", "bob")
    assert bob.facts("mine=true") == ["Deploys are on Friday."]
    assert tables_holding("bees") == []


def test_an_erased_statements_or_runs_id_is_free_for_other_text(alice):
    for text in (LOCKER, LOCKER, "I keep bees."):
        alice.tool("memory_remember", content=text, id="1")
        alice.post("episodes", id="1", messages=[{"role": "user", "content": text}])
        if text == LOCKER and alice.facts():
            alice.delete("me")
    assert (alice.facts(), alice.discover("bees"), tables_holding("locker")) == (["I keep bees."], ["I keep bees."], [])
