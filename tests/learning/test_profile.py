from facts.models import Profile
from tests.cast import run_jobs
from tests.learning.model import by_default, is_profile, plain_profile
from tests.scan import tables_holding

LOCKER = "My locker is number 88."


def profile(caller):
    return [line["text"] for line in caller.get("profile")["results"]]


def answers_profile_with(model, reply):
    model.default = lambda request: reply(request) if is_profile(request) else by_default(request)


def test_without_a_model_a_rule_picks_the_persons_own_facts_about_themselves(alice, bob):
    nurse = alice.remember("I am a nurse.", kind="identity")
    stay = {"valid_from": "2026-01-05T00:00:00Z", "valid_until": "2100-01-01T00:00:00Z"}
    away = alice.remember("I am in Oslo.", kind="temporary", **stay)
    alice.remember("Noor is a pilot.", kind="identity", subject="Noor")
    alice.remember("The queue uses Redis.")
    bob.remember("I am a welder.", kind="identity", circles=["backend"])
    assert alice.get("profile")["results"] == [
        {"section": "identity", "text": "I am a nurse.", "fact_ids": [nurse]},
        {"section": "current", "text": "I am in Oslo. (2026-01-05 to 2099-12-31)", "fact_ids": [away]},
    ]


def test_a_models_profile_is_served_only_while_all_its_facts_are_live(alice, model):
    line = {"section": "identity", "text": "A nurse in Rotterdam.", "facts": [1, 2]}
    made_up = {"section": "identity", "text": "Owns three yachts.", "facts": [1]}
    answers_profile_with(model, lambda request: {"lines": [line, made_up]})
    alice.remember("I am a nurse.", kind="identity")
    home = alice.remember("I live in Rotterdam.", kind="identity")
    run_jobs()
    assert profile(alice) == ["A nurse in Rotterdam."]
    alice.remember("I keep bees.", kind="identity")
    assert profile(alice) == ["I keep bees.", "A nurse in Rotterdam."]
    alice.post(f"facts/{home}/status", status="deprecated")
    assert profile(alice) == ["I keep bees.", "I am a nurse."]


def test_a_model_that_writes_nonsense_fails_visibly_and_the_rule_stands_in(alice, model):
    answers_profile_with(model, lambda request: {"lines": "lorem"})
    alice.remember("I am a nurse.", kind="identity")
    run_jobs()
    assert alice.get("jobs?kind=profile")["results"][0]["state"] == "failed"
    assert profile(alice) == ["I am a nurse."]


def test_a_fact_forgotten_while_the_profile_is_written_is_in_nothing(alice, model, meanwhile):
    agent = alice.inside("chat")
    agent.say("chat", LOCKER, "Good morning.", "What is new?")
    locker = agent.remember(LOCKER, kind="identity")
    agent.remember("I am a nurse.", kind="identity")
    agent.post("sessions/chat/compact", through_seq=2, summary=f"They said: {LOCKER}")
    assert "locker" in agent.post("recall", query="")["snapshot"]

    @meanwhile
    def forget_midway(request):
        if "locker" in str(request):
            alice.delete(f"facts/{locker}")
        return plain_profile(request)

    answers_profile_with(model, forget_midway)
    run_jobs()
    assert [line["text"] for line in Profile.objects.get().lines] == ["I am a nurse."]
    served = [
        profile(alice),
        alice.search("locker"),
        alice.discover("locker"),
        agent.post("recall", query="locker number"),
        alice.get("sessions/chat/summaries"),
        alice.post("sessions/chat/context", style="openai"),
    ]
    assert "locker" not in str(served)
    alice.delete(f"facts/{locker}?erase=true")
    assert tables_holding("locker") == []


def test_a_plan_reaches_the_agent_with_its_date(alice):
    alice.remember("I see the dentist.", kind="event", subject="alice", valid_from="2100-03-12T00:00:00Z")
    reply = alice.post("recall", query="When do I see the dentist?")
    assert "I see the dentist. (2100-03-12)" in reply["snapshot"]
    assert reply["text"] == ""


def test_a_detail_that_the_models_profile_dropped_comes_in_the_turn_block(alice, model):
    line = {"section": "identity", "text": "Has a locker.", "facts": [1]}
    answers_profile_with(model, lambda request: {"lines": [line]})
    alice.remember(LOCKER, kind="identity")
    run_jobs()
    reply = alice.post("recall", query="Which locker is mine?")
    assert "Has a locker." in reply["snapshot"]
    assert LOCKER in reply["text"]


def test_a_snapshot_falls_with_a_fact_that_the_model_used_but_did_not_cite(alice, model):
    line = {"section": "identity", "text": "A nurse with locker 88.", "facts": [1]}
    answers_profile_with(model, lambda request: {"lines": [line]})
    locker = alice.remember(LOCKER, kind="identity")
    alice.remember("I am a nurse.", kind="identity")
    run_jobs()
    assert "locker" in alice.post("recall", query="", session="chat")["snapshot"]
    alice.delete(f"facts/{locker}?erase=true")
    assert tables_holding("locker") == []
