import json

from core.jobs import worker
from core.jobs.models import Job
from sessions_app.models import Message, Passage
from tests.cast import run_jobs
from tests.scripted import Status
from tests.turns import assistant, chatter

NO_FACTS = {"facts": []}


def summaries(caller, session="chat"):
    return caller.get(f"sessions/{session}/summaries")["results"]


def summariser(write):
    return lambda request: NO_FACTS if "response_format" in request else write(request["messages"][1]["content"])


def compact():
    """Indexing these would only take time."""
    Job.objects.filter(kind="index").delete()
    run_jobs()


def test_message_one_of_five_thousand_is_still_found_after_three_compactions(alice):
    alice.post("sessions", key="chat", budget_tokens=50_000)
    alice.say("chat", "The launch codename is Marzipan.", *chatter(9))
    anchor = alice.tool("session_search", query="launch codename")["hits"][0]
    place = {"session": anchor["session"], "around": anchor["seq"]}
    before = alice.tool("session_search", **place)["messages"]

    for start in range(9, 4999, 499):
        last_seq = alice.say("chat", *chatter(499, start))["last_seq"]
        compact()
    assert last_seq == Message.objects.count() == Passage.objects.count() == 5000
    assert len(summaries(alice)) >= 3
    assert alice.discover("launch codename")[0] == "The launch codename is Marzipan."
    assert alice.tool("session_search", **place)["messages"] == before


def test_compaction_starts_at_85_percent_and_counts_cjk_fairly(alice):
    for key, text in [("latin", "word " * 12), ("cjk", "我每周三下午去游泳馆训练" * 5)]:
        alice.post("sessions", key=key, budget_tokens=1000)
        alice.say(key, *[text] * 14)
    compact()
    assert summaries(alice, "latin") == []
    [summary] = summaries(alice, "cjk")
    assert (summary["epoch"], summary["written_by"]) == (1, "extract")
    assert summary["tokens_saved"] > 400


def test_the_extractive_summary_rolls(alice):
    alice.post("sessions", key="chat", budget_tokens=1000)
    alice.say("chat", "Our goal is moving billing to Lisbon.", *chatter(40))
    compact()
    alice.say("chat", "Quentin vetoed the Kafka upgrade until February.", *chatter(40, 40))
    compact()
    latest, first = summaries(alice)
    assert latest["epoch"] == 2
    assert latest["through_seq"] > 42 > first["through_seq"]
    assert "Lisbon" in latest["content"]
    assert "Quentin" in latest["content"]


def test_the_model_folds_the_previous_summary_into_the_next(alice, chat_model):
    chat_model.default = summariser(lambda shown: "first and second" if "first span" in shown else "first span")
    for start in (0, 10):
        alice.say("chat", *chatter(10, start))
        alice.post("sessions/chat/compact", through_seq=start + 8)
        compact()
    got = [(one["content"], one["through_seq"], one["written_by"], one["rescued"]) for one in summaries(alice)]
    assert got == [("first and second", 18, "model", 10), ("first span", 8, "model", 8)]
    context = json.dumps(alice.post("sessions/chat/context", style="openai", memory=False))
    assert (context.count("first and second"), context.count("first span"), context.count("Step ")) == (1, 0, 2)


def test_a_failing_model_changes_nothing_and_the_job_retries(alice, chat_model):
    replies = iter([Status(400), "", "It went well."])
    chat_model.default = summariser(lambda shown: next(replies))
    alice.say("chat", *chatter(10))
    job = alice.post("sessions/chat/compact", through_seq=8)["job"]
    while worker.run_next():
        pass
    assert alice.get(f"jobs/{job}")["error"]
    assert summaries(alice) == []
    run_jobs()
    assert [(one["content"], one["rescued"]) for one in summaries(alice)] == [("It went well.", 8)]
    assert alice.get(f"jobs/{job}")["state"] == "done"
    assert alice.get(f"jobs/{job}")["result"]["input_tokens"] == 200  # the empty reply was paid for too


def test_two_requests_make_one_job_and_one_summary(alice):
    alice.say("chat", *chatter(10))
    assert len({alice.post("sessions/chat/compact", through_seq=8)["job"] for _ in range(2)}) == 1
    compact()
    assert len(summaries(alice)) == 1


def test_a_summary_that_comes_while_the_model_writes_is_the_only_one(alice, chat_model, meanwhile):
    supply = meanwhile(lambda: alice.post("sessions/chat/compact", summary="The agent's.", through_seq=8))
    chat_model.default = summariser(lambda shown: supply() and "The model's.")
    alice.say("chat", *chatter(10))
    alice.post("sessions/chat/compact", through_seq=8)
    compact()
    assert [(one["content"], one["written_by"]) for one in summaries(alice)] == [("The agent's.", "agent")]


def test_an_agents_own_summary_must_be_the_next_one(alice):
    alice.say("chat", *chatter(4))
    assert alice.post("sessions/chat/compact", summary="So far.", expected_epoch=0, expect=201)["through_seq"] == 4
    alice.say("chat", assistant("More."))
    alice.post("sessions/chat/compact", summary="Rival.", expected_epoch=0, expect=409)
    alice.post("sessions/chat/compact", summary="Older.", through_seq=3, expect=409)
    alice.post("sessions/chat/compact", summary="Beyond.", through_seq=6, expect=400)
    assert len(summaries(alice)) == 1
