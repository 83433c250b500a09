"""A shared session that is erased, and a member who leaves one."""

import pytest

from core.accounts import circles, people
from core.accounts.actor import Operator
from sessions_app.models import Message
from tests.transfer.samples import exported, take_in
from tests.turns import user


def in_group(caller):
    return caller.with_headers(**{"Memoryhub-Circle": "backend"})


def remove(caller):
    circles.change(Operator(), circles.named("backend"), remove_members=[caller.person])


def assert_no_private_room(caller):
    caller.post("recall", query="job", session="room", expect=404)
    caller.say("room", "Who is looking for a job?", expect=404)
    caller.inside("room").get("facts", expect=404)


@pytest.mark.parametrize("path", ["me", "sessions/room"])
def test_an_erased_group_chat_does_not_come_back_as_a_private_one(service, path):
    service.post("circles", name="team", members=["ann", "ben"])
    ann, ben = service.acting_for("ann"), service.acting_for("ben")
    ben.remember("I am looking for another job.", kind="identity")
    ann.post("sessions", key="room", circle="team")
    ann.say("room", "Hello, all.")
    ann.delete(path)

    assert "shared session" in ben.say("room", "Who is looking for a job?", expect=404)["detail"]
    ben.post("recall", query="job", session="room", expect=404)
    ben.post("sessions", key="room", circle="team", expect=201)
    ben.say("room", "Who is looking for a job?")
    assert "another job" not in str(ben.post("sessions/room/context", style="openai"))


def test_nor_does_it_for_anyone_with_a_personal_token_who_could_read_it(alice, bob, erin, oscar):
    alice.post("sessions", key="room", circle="backend")
    alice.delete("sessions/room")
    for reader in (alice, bob, erin):
        assert_no_private_room(reader)
    assert oscar.say("room", "Mine.")["accepted"] == 1
    take_in(bob, "e.jsonl", exported(oscar))
    assert_no_private_room(bob)
    assert in_group(bob).say("room", "Hello again.")["accepted"] == 1


@pytest.mark.parametrize(
    "shut_out",
    [
        remove,
        lambda bob: circles.delete(Operator(), circles.named("backend")),
        lambda bob: people.set_clearance(Operator(), bob.person, 0, []),
    ],
    ids=["removed", "circle deleted", "rank lowered"],
)
def test_nor_for_one_who_wrote_in_it_and_may_no_longer_read_it(alice, bob, shut_out):
    for member in (alice, bob):
        people.set_clearance(Operator(), member.person, 1, [])
    room = alice.post("sessions", key="room", circle="backend", rank=1)["id"]
    for member in (alice, bob):
        member.say(room, "Hello.")
    shut_out(bob)
    for member in (bob, alice):
        assert_no_private_room(bob)
        member.delete(f"sessions/{room}")
    assert_no_private_room(bob)


def test_one_who_left_can_still_read_forget_and_erase_their_own_messages(alice, bob, oscar):
    room = alice.post("sessions", key="room", circle="backend")["id"]
    alice.say(room, "The audit is on Monday.")
    bob.say(room, "I keep bees.", user("I keep goats."))
    remove(bob)

    [hit] = [one for one in bob.tool("session_search", query="bees")["hits"] if "bees" in one["content"]]
    around = bob.tool("session_search", session=hit["session"], around=hit["seq"])["messages"]
    assert [message["content"] for message in around] == ["I keep bees.", "I keep goats."]
    bob.get(f"sessions/{room}", expect=404)
    bob.delete(f"sessions/{room}/messages/1", expect=404)
    oscar.delete(f"sessions/{room}", expect=404)
    bob.delete(f"sessions/{room}/messages/2")
    bob.delete(f"sessions/{room}")
    assert list(Message.objects.order_by("seq").values_list("content", flat=True)) == [
        "The audit is on Monday.",
        "",
        "",
    ]
