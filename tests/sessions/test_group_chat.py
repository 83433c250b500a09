"""A service runs a group chat, and a private chat with each of the same three people."""

import json

import pytest

from core.accounts import circles
from core.accounts.actor import Operator
from tests.cast import run_jobs
from tests.scan import tables_holding
from tests.turns import assistant, user

SECRETS = {"ann": "divorce", "ben": "diagnosis", "cho": "debts"}


@pytest.fixture
def people(service):
    people = {name: service.acting_for(name) for name in SECRETS}
    trip = circles.add(Operator(), "trip", service.person.pk)
    circles.change(Operator(), trip, add_members=[one.person for one in people.values()])
    for name, one in people.items():
        secret = SECRETS[name]
        one.post("sessions", key=f"dm-{name}", title=secret)
        one.say(f"dm-{name}", f"My {secret} may spoil the trip.", assistant(f"Sorry about the {secret}."))
        one.patch(f"sessions/dm-{name}/scratchpad", values={"topic": secret})
        one.post(f"sessions/dm-{name}/compact", summary=f"Worried by {secret}.")
        for kind in ("identity", "preference", "fact", "experience"):
            one.remember(f"My {secret} and the trip, as {kind}.", kind=kind, session=f"dm-{name}")
        one.post("sessions", key="group", circle="trip")
        one.say("group", user(f"For the trip I will bring the {name}phone.", id=name))
    run_jobs()
    return people


def test_nothing_private_reaches_the_group_by_any_call(people):
    for name, one in people.items():
        private = one.tool("memory_search", query="trip")["facts"][0]["id"]
        room, query = one.inside("group"), f"{' '.join(SECRETS.values())} trip"
        room.remember("We leave for the trip on Friday.", circles=["trip"])
        replies = [
            room.tool("memory_search", query=query),
            one.tool("memory_search", query=query, session="group"),
            room.tool("memory_search", query=query, session=f"dm-{name}"),
            room.tool("memory_search", query=query, as_of="2999-01-01"),
            room.tool("memory_remember", content=f"My trip, as fact, says {name}."),
            room.tool("session_search", query=query),
            room.tool("session_search"),
            room.tool("session_scratchpad"),
            room.post("recall", query=query),
            one.post("recall", query=query, session="group"),
            one.post("sessions/group/context", style="openai"),
            *map(room.get, ["facts", "profile", "sessions", "jobs", "forgotten", "sessions/group/messages"]),
            room.tool("memory_read", fact_ids=[private], expect=404),
            room.tool("session_search", session=f"dm-{name}", expect=404),
            room.post(f"sessions/dm-{name}/context", style="openai", expect=404),
            room.get(f"facts/{private}", expect=404),
            room.get(f"facts/{private}/history", expect=404),
            *(room.get(f"sessions/dm-{name}/{part}", expect=404) for part in ("messages", "summaries", "scratchpad")),
        ]
        shown = json.dumps(replies)
        assert "annphone" in shown
        assert "Friday" in shown
        assert [secret for secret in SECRETS.values() if secret in shown] == []


def test_the_key_means_one_session_and_refuses_a_non_member(service, people):
    messages = people["cho"].get("sessions/group/messages")["messages"]
    assert [message["speaker"] for message in messages] == ["ann", "ben", "cho"]
    stranger = service.acting_for("dan")
    stranger.say("group", "Let me in.", expect=404)
    stranger.post("recall", query="trip", session="group", expect=404)
    people["ann"].post("recall", query="trip", session="grupo", expect=404)


def test_erasing_one_person_takes_their_messages_and_the_summaries_built_on_them(people):
    ann, ben = people["ann"], people["ben"]
    ben.post("sessions/group/compact", through_seq=3)
    run_jobs()
    assert "annphone" in ben.get("sessions/group/summaries")["results"][0]["content"]

    ann.delete("me")
    assert tables_holding("annphone") == tables_holding("divorce") == []
    run_jobs()
    [rebuilt] = ben.get("sessions/group/summaries")["results"]
    assert "benphone" in rebuilt["content"]
    messages = ben.get("sessions/group/messages")["messages"]
    assert [(message["seq"], message["forgotten"]) for message in messages] == [(1, True), (2, False), (3, False)]
    assert ann.say("group", user("For the trip I will bring the annphone.", id="ann"))["accepted"] == 0
