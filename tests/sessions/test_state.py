"""The scratchpad and usage."""

from concurrent.futures import ThreadPoolExecutor

import pytest


def test_the_scratchpad_is_the_same_by_rest_and_by_tool(alice, bob):
    alice.say("chat", "hi")
    alice.patch("sessions/chat/scratchpad", values={"plan": ["a", "b"], "old": 1})
    alice.tool("session_scratchpad", session="chat", key="step", value="2")
    alice.patch("sessions/chat/scratchpad", values={"old": None})
    expected = {"values": {"plan": ["a", "b"], "step": "2"}}
    assert alice.get("sessions/chat/scratchpad") == alice.inside("chat").tool("session_scratchpad") == expected
    bob.get(f"sessions/{alice.get('sessions/chat')['id']}/scratchpad", expect=404)
    assert alice.tool("session_scratchpad", expect=400)["field"] == "session"


def test_concurrent_writes_to_different_keys_all_survive(alice, meanwhile):
    alice.say("chat", "hi")
    write = meanwhile(lambda n: alice.patch("sessions/chat/scratchpad", values={f"key{n}": n}))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(16)))
    assert alice.get("sessions/chat/scratchpad")["values"] == {f"key{n}": n for n in range(16)}


def test_usage_in_every_shape_is_summed(alice):
    alice.say("chat", "hi")
    for usage in [
        {"prompt_tokens": 100, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 60}},
        {"prompt_tokens": 100, "completion_tokens": 10, "prompt_tokens_details": None},
        {"input_tokens": 100, "output_tokens": 10, "input_tokens_details": {"cached_tokens": 50}},
        {"input_tokens": 5, "output_tokens": 10, "cache_read_input_tokens": 90, "cache_creation_input_tokens": 5},
    ]:
        total = alice.post("sessions/chat/usage", usage=usage)
    assert total == alice.get("sessions/chat")["usage"]
    assert total == {
        "model_calls": 4,
        "input_tokens": 400,
        "output_tokens": 40,
        "cache_read_tokens": 200,
        "cache_write_tokens": 5,
        "cache_hit_rate": 0.5,
    }


@pytest.mark.parametrize("usage", [{}, {"prompt_tokens": -1}, {"input_tokens": "9"}, {"input_tokens": 10**30}])
def test_bad_usage_is_refused(alice, usage):
    alice.say("chat", "hi")
    alice.post("sessions/chat/usage", usage=usage, expect=400)
    assert alice.get("sessions/chat")["usage"]["model_calls"] == 0
