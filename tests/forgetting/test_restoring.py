"""What forgetting takes besides the fact, and what restoring gives back."""

from sessions_app.models import Summary
from tests.cast import run_jobs
from tests.turns import call, result

LESSON = "The staging database is reset every Monday."


def said(caller):
    return [message["content"] for message in caller.get("sessions/chat/messages")["messages"]]


def test_staff_who_restore_a_fact_are_not_shown_its_private_version(alice, staff):
    private = alice.remember("I am off sick with shingles.")
    public = alice.patch(f"facts/{private}", content="I am away this week.")["id"]
    alice.post(f"facts/{public}/share", circles=["backend"])
    staff.delete(f"facts/{public}")
    staff.post(f"facts/{private}/restore", expect=404)
    assert "shingles" not in str(staff.post(f"facts/{public}/restore"))
    assert alice.facts() == ["I am away this week."]


def test_words_that_came_with_a_call_of_our_tool_are_restored(alice):
    alice.say("chat", "Look around.", call("memory_remember", "c", content=LESSON) | {"content": f"Noted: {LESSON}"})
    reply = alice.tool("memory_remember", content=LESSON, session="chat")
    alice.say("chat", result("c", reply))
    alice.delete(f"facts/{reply['created'][0]}")
    assert LESSON not in str(alice.get("sessions/chat/messages"))
    alice.post(f"facts/{reply['created'][0]}/restore")
    assert said(alice)[1] == f"Noted: {LESSON}"


def test_forgetting_a_message_again_changes_nothing(alice):
    alice.say("chat", "I keep bees.")
    first, again = (alice.delete("sessions/chat/messages/1") for _ in range(2))
    assert first == again
    alice.post(f"forgotten/{again['id']}/restore")
    assert said(alice) == ["I keep bees."]


def test_an_agents_own_summary_that_quotes_a_fact_goes_with_it(alice):
    fact = alice.remember(LESSON)
    alice.say("chat", "Why is staging empty?")
    alice.post("sessions/chat/compact", summary=f"Staging is empty. {LESSON}")
    alice.delete(f"facts/{fact}?erase=true")
    run_jobs()
    assert list(Summary.objects.values_list("content", flat=True)) == ["user: Why is staging empty?"]
