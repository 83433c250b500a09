import json

import pytest

from tests.cast import run_jobs
from tests.turns import assistant, call, chatter, result, user

KEY = "ghp_" + "a1B2c3D4e" * 4


def seqs(reply):
    return [message["seq"] for message in reply["messages"]]


def test_a_hit_carries_what_is_needed_to_scroll_to_it(alice):
    alice.say("chat", *chatter(10), user("The wifi router is in the attic.", speaker="Ada"), *chatter(10, 10))
    hit = alice.tool("session_search", query="where is the router")["hits"][0]
    assert (hit["session"], hit["seq"], hit["role"], hit["speaker"]) == ("chat", 11, "user", "Ada")
    around = alice.tool("session_search", session=hit["session"], around=hit["seq"], limit=4)
    assert seqs(around) == [9, 10, 11, 12, 13]


def test_scrolling_stops_at_the_ends(alice):
    alice.say("chat", *chatter(4))
    assert seqs(alice.tool("session_search", session="chat", around=1, limit=4)) == [1, 2, 3]
    assert alice.tool("session_search", session="chat", around=5, expect=404)["field"] == "around"
    assert alice.tool("session_search", around=1, expect=400)["field"] == "session"


@pytest.mark.parametrize(("count", "shown", "left_out"), [(1, [1], 0), (3, [1, 2, 3], 0), (9, [1, 2, 8, 9], 5)])
def test_reading_gives_head_and_tail(alice, count, shown, left_out):
    alice.say("chat", *chatter(count))
    reply = alice.tool("session_search", session="chat", limit=2)
    assert (seqs(reply), reply["left_out"]) == (shown, left_out)


def test_browsing_lists_the_latest_first(alice):
    for key, day in [("b", 2), ("c", 3), ("a", 1)]:
        alice.say(key, user("hi", at=f"2026-01-0{day}"))
    assert [one["session"] for one in alice.tool("session_search")["sessions"]] == ["c", "b", "a"]


def test_discover_filters_by_time_and_session(alice):
    alice.say("winter", user("We went skiing.", at="2026-01-10"))
    alice.say("spring", user("No more skiing now.", at="2026-04-10"))
    assert alice.discover("skiing", since="2026-03-01") == ["No more skiing now."]
    assert alice.discover("skiing", until="2026-03-01") == ["We went skiing."]
    assert alice.discover("skiing", session="winter") == ["We went skiing."]


@pytest.mark.parametrize("query", ['"unclosed', "a & !b | (c", "%_\\", "'; DROP TABLE x; --", "NOT AND*", "%s {0}"])
def test_operators_in_a_query_are_text(alice, query):
    alice.say("chat", f"the zebra wrote {query}", "something else")
    assert alice.discover(f"{query} zebra")[0] == f"the zebra wrote {query}"
    assert alice.tool("session_search", query=query)["mode"] == "discover"


def test_no_mode_shows_another_persons_message_a_tool_result_or_a_secret(alice, bob):
    bob.say("chat", "The walrus is Bob's secret.")
    alice.say(
        "chat",
        {"role": "system", "content": "The walrus prompt."},
        f"The walrus key is {KEY}",
        call("look", "c", what="walrus arguments"),
        result("c", "walrus output"),
        assistant("The walrus is fed."),
    )
    run_jobs()
    modes = [{"query": f"walrus {KEY}"}, {"session": "chat", "around": 4}, {"session": "chat"}, {}]
    shown = json.dumps([alice.tool("session_search", **mode) for mode in modes])
    assert shown.count("The walrus is fed.") == 3
    assert [text for text in ("Bob", "prompt", "arguments", "walrus output", KEY) if text in shown] == []
    for mode in modes[:3]:
        alice.tool("session_search", **mode | {"session": bob.get("sessions/chat")["id"]}, expect=404)
