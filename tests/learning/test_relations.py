"""New, supersedes and reinforces."""

import threading

import pytest

from core.jobs import worker
from facts.models import Fact
from tests.cast import run_jobs
from tests.learning.model import fact, finds, learn, shown
from tests.turns import user

FLOOR_2, FLOOR_5 = "My desk is on floor 2.", "My desk moved to floor 5."


def move_desk(alice, model):
    model.say(finds(fact(FLOOR_2)), finds(fact(FLOOR_5, relation="supersedes", target="floor 2")))
    learn(alice, "january", user(FLOOR_2, at="2026-01-10T09:00:00Z"))
    return learn(alice, "april", user(FLOOR_5, at="2026-04-10T09:00:00Z"))


def test_a_contradiction_leaves_the_new_fact_live_and_the_old_in_history(alice, model):
    old = alice.remember("I enjoy running.")
    run_jobs()
    model.say({"facts": [{"relation": "supersedes", "target": 1}]})
    new = alice.remember("I can't stand running now.")
    run_jobs()
    assert alice.facts() == ["I can't stand running now."]
    assert {version["id"] for version in alice.get(f"facts/{new}/history")["versions"]} == {old, new}


def test_the_old_value_holds_only_for_its_time(alice, model):
    job = move_desk(alice, model)
    assert alice.search("where is my desk") == [FLOOR_5]
    assert alice.search("where is my desk", as_of="2026-02-15T00:00:00Z") == [FLOOR_2]
    assert (len(job["result"]["created"]), len(job["result"]["superseded"])) == (1, 1)
    assert [job["result"][f"{name}_tokens"] for name in ("input", "output", "cached")] == [100, 20, 40]


def test_the_old_value_does_not_return_through_its_message(alice, model):
    move_desk(alice, model)
    text = alice.post("recall", query="where is my desk")["text"]
    assert "floor 5" in text
    assert "floor 2" not in text


def test_an_older_conversation_that_arrives_late_retires_nothing(alice, model):
    model.say(finds(fact(FLOOR_5)), finds(fact(FLOOR_2, relation="supersedes", target="floor 5")))
    learn(alice, "april", user(FLOOR_5, at="2026-04-10T09:00:00Z"))
    learn(alice, "january", user(FLOOR_2, at="2026-01-10T09:00:00Z"))
    assert alice.facts() == [FLOOR_5]
    assert alice.search("desk", as_of="2026-02-15T00:00:00Z") == [FLOOR_2]


def test_the_owner_sees_and_undoes_a_wrong_supersede(alice, model):
    billing = alice.remember("Billing uses the queue.")
    run_jobs()
    model.say(finds(fact("The queue uses Redis.", relation="supersedes", target="Billing")))
    assert learn(alice, "chat", "The queue uses Redis.")["result"]["superseded"] == [billing]
    alice.post(f"facts/{billing}/undo-supersede")
    assert sorted(alice.facts()) == ["Billing uses the queue.", "The queue uses Redis."]


def test_a_relation_to_a_fact_that_was_not_offered_changes_nothing(alice, model):
    known = ["The queue is slow on Mondays.", "Billing uses the queue."]
    for content in known:
        alice.remember(content)
    run_jobs()
    model.say(finds(fact("The queue uses Redis.", relation="supersedes", target=9)))
    result = learn(alice, "chat", "The queue uses Redis.")["result"]
    assert sorted(alice.facts()) == sorted([*known, "The queue uses Redis."])
    assert result["superseded"] == []
    assert "not offered" in result["rejected"][0]


def test_other_words_for_the_same_thing_reinforce(alice, model):
    known = alice.remember("I drink oolong.")
    run_jobs()
    model.say(finds(fact("Oolong is my usual tea.", relation="reinforces", target="oolong")))
    assert learn(alice, "chat", "Oolong is my usual tea.")["result"]["reinforced"] == [known]
    assert [(one["id"], one["reinforced"]) for one in alice.get("facts")["results"]] == [(known, 1)]


def test_two_workers_that_learn_the_same_thing_at_once_store_one_fact(alice, model, meanwhile):
    both_asked = threading.Barrier(2, timeout=30)

    def reply(request):
        both_asked.wait()
        return {"facts": [fact("I drink oolong.")]}

    for session in ("one", "two"):
        alice.say(session, "I drink oolong.")
    run_jobs()
    for session in ("one", "two"):
        alice.post(f"sessions/{session}/finish")
    model.say(reply, reply)
    workers = [threading.Thread(target=meanwhile(worker.run_next)) for _ in range(2)]
    for thread in workers:
        thread.start()
    for thread in workers:
        thread.join()
    assert list(Fact.objects.values_list("content", "reinforced")) == [("I drink oolong.", 1)]


def test_a_shared_session_offers_the_model_no_private_fact_and_sets_the_audience(alice, bob, oscar, model):
    alice.remember("I find the deploy script embarrassing.")
    bob.remember("The deploy script lives in ops.", circles=["backend"])
    run_jobs()
    alice.post("sessions", key="standup", circle="backend")
    model.say(finds(fact("The deploy script needs Python 3.12.", circles=[])))
    learn(alice, "standup", "The deploy script needs Python 3.12.")
    assert "lives in ops" in shown(model.requests[-1])
    assert "embarrassing" not in shown(model.requests[-1])
    assert "The deploy script needs Python 3.12." in bob.facts()
    assert oscar.facts() == []


def test_a_private_conversation_does_not_retire_a_teams_fact(alice, bob, model):
    bob.remember("Deploys are on Tuesday.", circles=["backend"])
    model.say(finds(fact("Deploys are on Friday.", relation="supersedes", target="Tuesday")))
    job = learn(alice, "chat", "Deploys are on Friday.")
    assert bob.facts() == ["Deploys are on Tuesday."]
    assert "another audience" in job["result"]["rejected"][0]


@pytest.mark.parametrize(("until", "live"), [("yesterday", []), ("next friday", ["My work at Acme ends."])])
def test_the_end_of_a_lasting_fact_retires_it(alice, model, until, live):
    alice.remember("I work at Acme.", valid_from="2020-01-01T00:00:00Z")
    run_jobs()
    model.say(finds(fact("My work at Acme ends.", until=until, relation="supersedes", target="Acme")))
    learn(alice, "chat", f"My work at Acme ends {until}.")
    assert alice.facts() == live


def test_a_change_of_setup_that_is_told_in_one_project_reaches_the_others(alice, model):
    alice.remember("My laptop runs Ubuntu.", kind="environment")
    run_jobs()
    model.say(finds(fact("My laptop now runs Fedora.", relation="supersedes", target="Ubuntu")))
    learn(alice.with_headers(**{"Memoryhub-Project": "a"}), "chat", "My laptop now runs Fedora.")
    assert alice.facts("project=b") == ["My laptop now runs Fedora."]


@pytest.mark.parametrize("named_by_the_agent", [False, True])
@pytest.mark.parametrize("order", [1, -1])
def test_the_model_does_not_spread_a_projects_convention(alice, model, order, named_by_the_agent):
    known = {"Packages are installed with npm.": "convention", "Packages are locked in package-lock.json.": "fact"}
    older = [alice.remember(content, kind=kind) for content, kind in known.items()]
    run_jobs()
    model.say(finds(*({"relation": "supersedes", "target": one} for one in list(known)[::order])))
    alice.remember("Packages are installed and locked with pnpm.", project="a", supersedes=older * named_by_the_agent)
    run_jobs()
    assert set(alice.facts("project=b")) == set(known)
    assert len(alice.get("jobs?kind=ingest")["results"][0]["result"]["rejected"]) == 2


def test_the_model_judges_a_correction_that_became_global_by_the_project_it_was_said_in(alice, model):
    rule = "My desk is booked through the wiki."
    alice.remember(rule, kind="convention")
    alice.remember("My desk is on floor 3.", project="a")
    old = alice.remember(FLOOR_2)
    run_jobs()
    model.say(finds(*({"relation": "supersedes", "target": one} for one in ("wiki", "floor 3"))))
    alice.remember(FLOOR_5, project="a", supersedes=[old])
    run_jobs()
    assert alice.facts("project=a") == alice.facts("project=b") == [FLOOR_5, rule]


def test_a_correction_that_became_global_is_not_merged_into_one_projects_fact(alice, model):
    alice.remember(FLOOR_2)
    alice.remember("I sit on floor 5.", project="a")
    run_jobs()
    model.say(finds({"relation": "supersedes", "target": "floor 2"}, {"relation": "reinforces", "target": "I sit"}))
    alice.remember(FLOOR_5, project="a")
    run_jobs()
    assert alice.facts("project=b") == [FLOOR_5]


def test_a_passing_mention_retires_no_lasting_fact_though_it_repeats_one(alice, model):
    known = ["I am in Rome.", "I live in Porto."]
    for content in reversed(known):
        alice.remember(content)
    run_jobs()
    model.say(finds(fact(known[0], kind="temporary", relation="supersedes", target="Porto")))
    learn(alice, "chat", known[0])
    assert set(alice.facts()) == set(known)
