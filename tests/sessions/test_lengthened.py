"""`[redacted]` is longer than a short secret, so redaction can take text that was within its limit past it."""

from core import limits
from sessions_app.models import Message
from tests.transfer.samples import chatgpt, exported, lines, records, take_in
from tests.turns import call, user

SECRET = " https://u:ab1@h.io"


def full(length):
    return SECRET.rjust(length, "n")


def test_a_speaker_is_cut(alice):
    assert alice.say("chat", user("I keep bees.", speaker=full(200)))["redacted"] == 1
    alice.post("episodes", messages=[user("I keep bees too.", name=full(200))])
    speakers = [hit["speaker"] for hit in alice.tool("session_search", query="bees")["hits"]]
    assert speakers == [full(200).replace("ab1", "[redacted]")[:200]] * 2


def test_so_is_an_end_users_name_where_it_stands_for_the_speaker(service):
    service.post("circles", name="team", members=[full(200)])
    member = service.acting_for(full(200))
    member.post("sessions", key="room", circle="team")
    assert member.say("room", "I keep bees.")["accepted"] == 1


def test_a_title_and_a_project_can_be_sent_back_as_they_are_shown(alice):
    opened = alice.post("sessions", key="chat", title=full(500), project=full(500))
    assert (len(opened["title"]), len(opened["project"])) == (500, 500)
    in_project = alice.with_headers(**{"Memoryhub-Project": full(500)})
    assert in_project.get("sessions/chat")["project"] == opened["project"]


def test_what_cannot_be_cut_is_refused_by_name(alice):
    alice.say("chat", "Hello.")
    assert alice.tool("memory_remember", content=full(limits.FACT_CHARACTERS), expect=400)["field"] == "content"
    assert alice.patch("sessions/chat/scratchpad", values={full(200): 1}, expect=400)["field"] == "key"


def test_an_imported_speaker_and_title_are_cut(alice, bob):
    alice.say("chat", "I keep bees.")
    header, session, message, end = records(exported(alice))
    assert take_in(bob, "e.jsonl", lines(header, session, message | {"speaker": full(200)}, end)).messages == 1
    assert take_in(bob, "c.json", [chatgpt("c1", "Hello.", title=full(200))]).messages == 1
    assert len(bob.get("sessions/chatgpt:c1")["title"]) == 200


def test_what_was_lengthened_is_exported_and_imported_whole(alice, bob):
    long_result = {"role": "tool", "tool_call_id": "c1", "content": SECRET.rjust(limits.MESSAGE_BYTES, ".")}
    assert alice.say("chat", call(full(200), "c1"), long_result)["redacted"] == 2
    assert take_in(bob, "e.jsonl", exported(alice)).problems == []
    assert Message.objects.filter(owner=bob.person).count() == 2
