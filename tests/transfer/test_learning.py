import json
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from core.jobs import worker
from core.jobs.models import Job
from core.text import tokens
from facts.models import Fact
from memoryhub.transfer import learning
from sessions_app import extraction
from sessions_app.models import Session
from tests.cast import run_jobs
from tests.transfer.samples import FORMATS, chatgpt, exported, take_in


@pytest.fixture
def model(chat_model):
    chat_model.default = {"facts": []}
    return chat_model


def shown(model):
    return json.dumps(model.requests, ensure_ascii=False)


def test_nothing_imported_goes_to_the_model_by_itself_but_live_turns_still_do(alice, bob, model):
    bob.say("theirs", "Zebra.")
    text = exported(bob)
    Session.objects.update(extracted_seq=1)  # Bob's own copy is not to be learnt from either
    alice.say("s1", "Said live.")
    for name, data, _ in FORMATS.values():
        take_in(alice, name, data)
    take_in(alice, "e.jsonl", text)
    alice.say("s1", "Said later.")
    Session.objects.update(appended_at=timezone.now() - timedelta(days=1))
    extraction.queue_idle()
    run_jobs()
    assert len(model.requests) == 2 and "Said live." in shown(model) and "Said later." in shown(model)
    assert "Beside the hives" not in shown(model) and "Zebra" not in shown(model)
    assert learning.estimate(alice.actor).sessions == 4


def test_the_command_estimates_first_and_learns_only_when_told(alice, model, capsys):
    take_in(alice, "c.json", [chatgpt("a", "I keep bees.", "Lovely. " * 2000), chatgpt("b", "Hello.")])
    estimate = learning.estimate(alice.actor)
    call_command("learn", person="alice")
    run_jobs()
    assert str(estimate) in capsys.readouterr().out and model.requests == []

    bees = {"content": "Keeps bees.", "kind": "fact", "sources": [1], "relation": "new"}
    model.default = lambda request: {"facts": [bees] if "user: I keep bees." in str(request) else []}
    call_command("learn", person="alice", yes=True)
    run_jobs()
    fact = Fact.objects.get()
    assert (fact.content, fact.stated_at.year, fact.sources.get().content) == ("Keeps bees.", 2023, "I keep bees.")
    sent = sum(tokens.estimate(one["content"]) for request in model.requests for one in request["messages"])
    assert sent <= estimate.tokens <= 2 * sent
    assert learning.estimate(alice.actor) is None and alice.get("status") == {"pending_jobs": 0, "failed_jobs": 0}


def test_a_request_covers_only_what_was_estimated_goes_a_little_at_a_time_and_can_be_stopped(alice, model):
    take_in(alice, "c.json", [chatgpt(f"c{number}", "Hello.") for number in range(5)])
    estimate = learning.estimate(alice.actor)
    take_in(alice, "c.json", [chatgpt("later", "Zebra.")])
    run_jobs()
    learning.request(alice.actor, estimate.through)
    assert learning.estimate(alice.actor).sessions == 1
    for _ in range(5):
        Job.objects.filter(kind="ingest").update(due_at=timezone.now() + timedelta(hours=1))
        worker.run_next()
    learning.stop(alice.actor)
    run_jobs()
    assert len(model.requests) == learning.AT_ONCE and learning.estimate(alice.actor).sessions == 4


def test_an_export_says_what_was_learnt_already(alice, bob, model):
    alice.say("main", "Learnt there.")
    alice.patch("sessions/main", status="finished")
    run_jobs()
    alice.say("main", "Not yet.")
    model.requests.clear()
    take_in(bob, "e.jsonl", exported(alice))
    learning.request(bob.actor, learning.estimate(bob.actor).through)
    run_jobs()
    assert "Not yet." in shown(model) and "Learnt there." not in shown(model)


def test_without_a_model_the_request_is_refused(alice):
    take_in(alice, *FORMATS["claude"][:2])
    with pytest.raises(CommandError, match="MEMORYHUB_LLM_MODEL"):
        call_command("learn", person="alice", yes=True)
