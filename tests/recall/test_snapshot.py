from datetime import timedelta

import pytest
from django.utils import timezone

from core.accounts import circles
from core.accounts.actor import Operator
from core.text.fence import CLOSE, HEAD
from core.text.tokens import estimate
from facts.models import Fact
from memoryhub.recall import snapshot
from tests.turns import chatter


def frozen(caller, session="chat", **arguments):
    return caller.post("recall", query="", session=session, **arguments)["snapshot"]


def test_the_order_is_fixed_and_holds_only_ones_own_facts(alice, bob):
    alice.remember("Commits are signed.", kind="convention")
    alice.remember("I use Fedora.", kind="environment")
    alice.remember("I like short answers.", kind="preference")
    alice.remember("I am a nurse.", kind="identity")
    alice.remember("The queue uses Redis.")
    bob.remember("I like long answers.", kind="preference", circles=["backend"])
    assert frozen(alice).removeprefix(HEAD).splitlines() == [
        *["Profile:", "- I am a nurse."],
        *["Preferences:", "- I like short answers."],
        *["Environment:", "- I use Fedora."],
        *["Conventions:", "- Commits are signed."],
        CLOSE,
    ]


def test_a_short_budget_keeps_the_newest_of_each_heading(alice):
    alice.remember("I use Fedora.", kind="environment")
    for number in range(30):
        alice.remember(f"Preference {number}: " + "keep the answers short and plain, " * 4, kind="preference")
    text = frozen(alice)
    assert estimate(text) <= snapshot.TOKENS
    assert "Preference 29:" in text and "Fedora" in text
    assert "Preference 0:" not in text


def test_it_is_frozen_until_compaction_and_news_come_in_the_turn_block(alice):
    alice.remember("I like short answers.", kind="preference")
    first = frozen(alice)
    alice.remember("I like green tea.", kind="preference")
    assert frozen(alice) == first
    assert "green tea" in alice.post("recall", query="Which tea do I like?", session="chat")["text"]
    alice.say("chat", *chatter(4))
    alice.post("sessions/chat/compact", through_seq=2, summary="A rollout.")
    assert "green tea" in frozen(alice)


@pytest.mark.parametrize("how", ["forgotten", "superseded", "deprecated", "expired"])
def test_it_thaws_when_one_of_its_facts_stops_being_live(alice, how):
    tea = alice.remember("I like green tea.", kind="preference")
    assert "green tea" in frozen(alice)
    {
        "forgotten": lambda: alice.delete(f"facts/{tea}"),
        "superseded": lambda: alice.remember("I like coffee.", kind="preference", supersedes=[tea]),
        "deprecated": lambda: alice.post(f"facts/{tea}/status", status="deprecated"),
        "expired": lambda: Fact.objects.update(valid_until=timezone.now() - timedelta(seconds=1)),
    }[how]()
    assert "green tea" not in frozen(alice)


def test_a_shared_session_gets_the_circles_and_loses_what_is_made_private(alice, bob):
    alice.remember("I like green tea.", kind="preference")
    signed = bob.remember("Commits are signed.", kind="convention", circles=["backend"])
    alice.post("sessions", key="standup", circle="backend")
    assert frozen(alice, "standup").removeprefix(HEAD) == f"Conventions:\n- (from bob) Commits are signed.\n{CLOSE}"
    bob.post(f"facts/{signed}/share", circles=[])
    assert frozen(alice, "standup") == ""


def test_leaving_a_circle_ends_its_facts_in_recall(alice, bob):
    bob.remember("Commits are signed.", kind="convention", circles=["backend"])
    assert "signed" in alice.post("recall", query="Are commits signed?", session="chat")["text"]
    circles.change(Operator(), circles.named("backend"), remove_members=[alice.person])
    assert "signed" not in str(alice.post("recall", query="Are commits signed?", session="chat"))


def test_a_project_gets_its_own_and_what_has_none(alice):
    for content, project in [("Use pnpm.", "web"), ("Use cargo.", "engine"), ("Sign commits.", "")]:
        alice.remember(content, kind="convention", project=project)
    reply = alice.post("recall", query="Should I use cargo or pnpm?", project="web")
    assert "pnpm" in reply["snapshot"] and "Sign commits" in reply["snapshot"]
    assert "cargo" not in str(reply)
