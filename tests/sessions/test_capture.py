import pytest

from sessions_app import shapes
from sessions_app.models import Message, Session
from tests.cast import run_jobs
from tests.scan import tables_holding
from tests.turns import assistant, call, result, user

KEY = "sk-ant-api03-" + "Zq7x" * 22


def stored(caller, session="chat"):
    return caller.get(f"sessions/{session}/messages")["messages"]


def test_a_session_goes_through_its_life(alice):
    opened = alice.post("sessions", key="chat", title="Plans", project="shop", expect=201)
    assert alice.post("sessions", key="chat", expect=200)["id"] == opened["id"]
    assert alice.get(f"sessions/{opened['id']}")["key"] == "chat"
    assert alice.patch("sessions/chat", title="Trip")["title"] == "Trip"
    assert alice.post("sessions/chat/finish")["status"] == "finished"
    assert alice.post("sessions/chat/archive")["status"] == "archived"
    assert alice.get("sessions")["results"] == []
    assert [one["key"] for one in alice.get("sessions?status=archived")["results"]] == ["chat"]
    assert alice.post("sessions/chat/resume")["status"] == "active"
    alice.delete("sessions/chat")
    alice.get("sessions/chat", expect=404)


def test_a_label_is_fixed_when_the_session_opens(alice):
    alice.post("sessions", key="chat")
    assert alice.post("sessions", key="chat", circle="backend", expect=409)["field"] == "key"
    assert alice.post("sessions", key="other", circle="finance", expect=403)["field"] == "circle"


def test_the_same_key_means_a_session_of_their_own_to_each_person(alice, bob):
    alice.say("chat", "from alice")
    bob.say("chat", "from bob")
    assert [one["content"] for one in stored(bob)] == ["from bob"]
    bob.get(f"sessions/{alice.get('sessions/chat')['id']}/messages", expect=404)


def test_a_resend_is_a_no_op(alice):
    batch = [user("one", id="a"), assistant("two", id="b")]
    assert alice.say("chat", *batch) == {"accepted": 2, "duplicates": 0, "last_seq": 2, "redacted": 0}
    again = alice.say("chat", *batch, user("three", id="c"), user("three", id="c"))
    assert again == {"accepted": 1, "duplicates": 3, "last_seq": 3, "redacted": 0}
    assert [(one["seq"], one["id"]) for one in stored(alice)] == [(1, "a"), (2, "b"), (3, "c")]


def test_the_same_words_without_ids_are_two_messages(alice):
    assert alice.say("chat", "yes", "yes")["accepted"] == 2


def test_expected_seq_makes_a_compare_and_swap(alice):
    alice.say("chat", user("one", id="a"), expected_seq=0)
    assert alice.say("chat", user("two", id="b"), expected_seq=0, expect=409)["field"] == "expected_seq"
    assert alice.say("chat", user("one", id="a"), expected_seq=0)["duplicates"] == 1
    assert alice.say("chat", user("two", id="b"), expected_seq=1)["last_seq"] == 2


def test_both_vendors_shapes_are_stored_alike(alice):
    alice.say("openai", "Weather?", call("weather", "c1", city="Oslo"), result("c1", 4), assistant("Cold."))
    alice.say(
        "anthropic",
        user([{"type": "text", "text": "Weather?"}]),
        assistant(
            [
                {"type": "thinking", "thinking": "hmm", "signature": "x"},
                {"type": "tool_use", "id": "c1", "name": "weather", "input": {"city": "Oslo"}},
            ]
        ),
        user([{"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": "4"}]}]),
        assistant([{"type": "text", "text": "Cold."}]),
    )

    def plain(session):
        return [{**one, "message_id": None, "at": None} for one in stored(alice, session)]

    assert plain("openai") == plain("anthropic")
    assert [one["role"] for one in plain("openai")] == ["user", "assistant", "tool", "assistant"]


@pytest.mark.parametrize(
    ("message", "field"),
    [
        (user(""), "content"),
        (user("  \n"), "content"),
        (user(None), "content"),
        (user(7), "content"),
        (user([{"text": "hi"}]), "content[0].type"),
        ({"role": "robot", "content": "hi"}, "role"),
        (user("hi", at="last week"), "at"),
        (user("hi", id={}), "id"),
        (assistant("", tool_calls=[{"id": "c"}]), "tool_calls[0].name"),
        pytest.param(user("é" * 600_000), "content", id="too long"),
    ],
)
def test_one_bad_message_is_named_and_nothing_of_its_batch_is_stored(alice, message, field):
    assert alice.say("chat", "fine", message, expect=400)["field"] == f"messages[1].{field}"
    assert not Session.objects.exists()


def test_nul_and_lone_surrogates_are_cleaned(alice):
    alice.say(
        "chat",
        user("invoice\0 paid \ud83d", speaker="A\0da", id="x\0"),
        call("pay", "c\0", note="invoice\0 paid"),
        assistant([{"type": "tool_use", "id": "d", "name": "pay", "input": {"no\0te": "a\0b"}}]),
        {"role": "tool", "tool_call_id": "c\0", "content": "ok\0"},
    )
    assert alice.discover("invoice") == ["invoice paid \ufffd"]
    for style in ("openai", "anthropic"):
        assert alice.post("sessions/chat/context", style=style)["request"]["messages"]


def test_secrets_are_redacted_wherever_they_stand(alice):
    reply = alice.say("chat", f"use {KEY}", call("run", "c", env=KEY), result("c", {"token": alice.token}))
    assert reply["redacted"] == 3
    alice.patch("sessions/chat", title=f"about {KEY}")
    assert tables_holding(KEY) == tables_holding(alice.token) == []


def test_the_last_sentence_of_a_long_message_is_found_and_sinks_no_other(alice):
    long = "The meeting went on about nothing much. " * 3000 + "The spare key is under the blue flowerpot."
    alice.say("chat", "My cat is called Miso.", long, "I cycle to work.", "Taxes are due in May.")
    run_jobs()
    assert alice.get("status") == {"pending_jobs": 0, "failed_jobs": 0}
    for seq, query in enumerate(["pet name", "where is the spare key", "bicycle commute", "tax deadline"], 1):
        assert alice.tool("session_search", query=query)["hits"][0]["seq"] == seq
    assert alice.discover("spare key")[0].endswith("blue flowerpot.")


def test_an_erased_session_leaves_no_text_and_a_resend_does_not_bring_it_back(alice):
    bees = user("I keep bees.", id="a")
    alice.say("chat", bees, assistant("Noted.", id="b"))
    alice.patch("sessions/chat/scratchpad", values={"hobby": "bees"})
    alice.post("sessions/chat/compact", summary="They keep bees.")
    alice.delete("sessions/chat")
    assert alice.say("chat", bees, user("hello", id="c"))["accepted"] == 1
    assert tables_holding("bees") == []


def test_our_own_block_is_not_stored(alice):
    alice.remember("I keep bees.")
    block = alice.post("recall", query="What about my bees?")["text"]
    alice.say("chat", f"{block}\n\nthanks", user(block))
    assert "bees" in block
    assert not Message.objects.filter(content__contains="bees").exists()
    assert stored(alice)[0]["content"] == "thanks"


def test_a_secret_beside_half_a_character_in_a_tools_json_is_redacted(alice):
    half = r'{"log": "café \ud83d password=hunter22x"}'
    assert alice.say("chat", call("log", "c"), {"role": "tool", "tool_call_id": "c", "content": half})["redacted"] == 1


def test_a_message_is_redacted_once(alice, monkeypatch):
    read, redact = [], shapes.redact
    monkeypatch.setattr(shapes, "redact", lambda text: read.append(text) or redact(text))
    assert alice.say("chat", "Use password=hunter22x")["redacted"] == 1
    assert read == ["Use password=hunter22x"]
