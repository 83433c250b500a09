"""A group chat never turns private, and says so when a fact is kept from it."""

import json

import pytest

from core.accounts import people
from core.accounts.actor import Operator
from memoryhub.client import MemoryHub, Refused
from sessions_app.models import Session
from tests.gateway.test_http import ACCEPT, LIST, calling
from tests.transfer.samples import exported, take_in
from tests.turns import user

HEADER = "Memoryhub-Circle"
PRIVATE = "I am looking for another job."


def before(caller, circle):
    return caller.with_headers(**{HEADER: circle})


def ways_in(caller, key):
    """Each call that opens a session, or goes on with one, by its key."""
    yield caller.raw("POST", f"sessions/{key}/messages", json.dumps({"messages": [user("Who wants a job?")]}))
    yield caller.raw("POST", "sessions", json.dumps({"key": key}))
    yield caller.raw("POST", "recall", json.dumps({"query": "another job", "session": key}))
    yield caller.raw("POST", "tools/memory_search", json.dumps({"query": "another job", "session": key}))
    yield caller.inside(key).raw("GET", "facts")
    yield caller.raw("POST", f"sessions/{key}/context", json.dumps({"style": "openai"}))


def assert_refused(caller, key):
    for response in ways_in(caller, key):
        assert (response.status_code, response.json()["field"]) == (409, HEADER)
        assert HEADER in response.json()["detail"]


def remembering(tools):
    [tool] = [one for one in tools if one["name"] == "memory_remember"]
    return tool.get("input_schema") or tool["inputSchema"]


@pytest.fixture
def ann(service):
    service.post("circles", name="room-7", members=["ann", "ben"])
    return service.acting_for("ann")


def test_a_key_that_names_a_circle_opens_no_private_session(ann, alice):
    assert_refused(ann, "room-7")
    assert_refused(alice, "backend")
    assert not Session.objects.exists()


def test_nor_does_that_of_a_shared_session_which_the_caller_reads(alice, bob, erin, oscar):
    alice.post("sessions", key="room", circle="backend")
    assert_refused(bob, "room")
    assert_refused(erin, "room")
    assert Session.objects.get().last_seq == 0
    for key in ("room", "backend"):
        assert oscar.say(key, "Mine.")["accepted"] == 1


def test_a_session_that_one_already_has_stays_ones_own(alice, bob):
    bob.say("room", "Mine.")
    alice.post("sessions", key="room", circle="backend")
    assert bob.say("room", "Still mine.")["last_seq"] == 2
    assert alice.say("room", "Ours.")["last_seq"] == 1


def test_a_services_members_reach_an_open_room_by_its_key(service, ann):
    ann.post("sessions", key="room-7", circle="room-7")
    assert all(response.status_code == 200 for response in [*ways_in(service.acting_for("ben"), "room-7")][2:])
    assert Session.objects.get().last_seq == 1


@pytest.mark.parametrize("kind", ["service", "personal"])
def test_with_the_header_every_member_is_in_one_session_that_holds_nothing_private(request, kind):
    if kind == "service":
        circle = "room-7"
        members = [request.getfixturevalue("ann"), request.getfixturevalue("service").acting_for("ben")]
    else:
        circle, members = "backend", map(request.getfixturevalue, ["alice", "bob"])
    for member in members:
        member.remember(PRIVATE, kind="identity")
        member.remember("We have another job to fill.", circles=[circle])
        responses = list(ways_in(before(member, circle), "chat"))
        assert [response.status_code for response in responses] == [200] * 6
        shown = b"".join(response.content for response in responses).decode()
        assert "to fill" in shown and PRIVATE not in shown
        assert before(member, circle).get("sessions/chat")["circle"] == circle
    assert Session.objects.get().last_seq == 2


def test_any_first_call_opens_it_as_the_circles(ann):
    room = before(ann, "room-7")
    room.post("recall", query="job", session="one")
    room.inside("two").get("facts")
    room.inside("three").say("three", "Hello.")
    room.post("sessions", key="four", expect=201)
    room.post("episodes", messages=[user("Hello.")])
    assert [one["circle"] for one in ann.get("sessions")["results"]] == ["room-7"] * 5


def test_a_session_with_another_label_is_a_conflict(alice):
    alice.say("dm", PRIVATE)
    wide = alice.post("sessions", key="all", circle="member")["id"]
    for handle in ("dm", "all", wide):
        assert_refused(before(alice, "backend"), handle)
    before(alice, "backend").post("sessions", key="new", circle="member", expect=409)


def test_the_header_holds_without_a_session(alice):
    private = alice.remember(PRIVATE)
    room = before(alice, "backend")
    assert room.search("another job") == room.facts() == []
    assert private not in str(room.tool("memory_remember", content=PRIVATE))
    room.get("export", expect=403)


def test_it_takes_only_a_circle_of_the_callers(alice, erin, oscar):
    for caller, circle in ((oscar, "backend"), (alice, "nowhere")):
        assert before(caller, circle).say("room", "Hello.", expect=403)["field"] == HEADER
    before(erin, "backend").say("room", "Hello.", expect=403)
    assert not Session.objects.exists()


def test_an_imported_private_session_does_not_take_a_groups_key(alice, oscar):
    oscar.say("backend", "Mine.")
    assert take_in(alice, "e.jsonl", exported(oscar)).messages == 1
    assert_refused(alice, "backend")


def test_the_reply_says_when_the_group_will_not_find_a_fact(alice):
    alice.post("sessions", key="room", circle="backend")
    room = alice.inside("room")
    for circles in (None, [], ["member"]):
        assert '"backend"' in room.tool("memory_remember", content="Lunch is at noon.", circles=circles)["notice"]
    assert room.search("lunch") == []
    assert "notice" not in room.tool("memory_remember", content="Lunch is at noon.", circles=["backend"])
    assert room.search("lunch") == ["Lunch is at noon."]
    assert "notice" not in alice.tool("memory_remember", content="I keep bees.", session="dm")


def test_the_tool_as_offered_to_a_group_makes_the_model_choose(service, ann):
    for alone in (ann, ann.inside("room-7")):
        assert remembering(alone.get("tools")["anthropic"])["required"] == ["content"]
    ann.post("sessions", key="room-7", circle="room-7", expect=201)
    ann.say("room-7", "Hello.")
    offers = [one.get("tools")["anthropic"] for one in (ann.inside("room-7"), before(service, "room-7"))]
    for tools in (*offers, ann.post("sessions/room-7/context", style="anthropic")["request"]["tools"]):
        assert remembering(tools)["required"] == ["content", "circles"]
        assert '["room-7"]' in remembering(tools)["properties"]["circles"]["description"]


def test_mcp_and_the_python_client_follow_the_same_rules(server, account):
    with MemoryHub(account.url, account.service_token) as service:
        service.request("POST", "circles", {"name": "team", "members": ["ann"]})
        ann = service.within(person="ann")
        ann.remember(PRIVATE)
        with pytest.raises(Refused) as refusal:
            ann.within(session="team").append(user("Hello."))
        assert (refusal.value.status, refusal.value.field) == (409, HEADER)
        assert HEADER in calling(account.url, account.service_token, Person="ann", Session="team")(
            "memory_search", query="job"
        )

        call = calling(account.url, account.service_token, Person="ann", Session="team", Circle="team")
        assert call("memory_search", query="another job")["facts"] == []
        assert "notice" in call("memory_remember", content="Lunch is at noon.")
        assert ann.within(session="other", circle="team").search("another job") == []
        assert "circles" in remembering(ann.within(session="team").tools("anthropic"))["required"]
    with server.client(account.service_token) as client:
        headers = ACCEPT | {"Memoryhub-Person": "ann", "Memoryhub-Session": "team"}
        listed = client.post("/mcp", json=LIST, headers=headers).json()["result"]["tools"]
    assert "circles" in remembering(listed)["required"]


def test_a_session_that_asks_for_a_rank_is_not_the_whole_circles(alice, bob):
    for member in (alice, bob):
        people.set_clearance(Operator(), member.person, 2, [])
    alice.post("sessions", key="room", circle="backend", rank=2)
    alice.remember("The merger is in May.", circles=["backend"], session="room")
    for member in (alice, bob):
        assert {reply.status_code for reply in ways_in(before(member, "backend"), "room")} == {409}
    assert alice.inside("room").search("merger") == ["The merger is in May."]
