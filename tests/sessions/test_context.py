import json
import random
import re
from functools import cache
from itertools import pairwise

import anthropic
import openai
import pytest

from core.providers.embedder import get_embedder
from core.text.fence import fenced
from core.text.tokens import estimate
from sessions_app.models import Message
from tests.cast import run_jobs
from tests.scripted import Raw
from tests.turns import assistant, call, chatter, result, user

WEATHER = {"name": "weather", "description": "The weather.", "input_schema": {"type": "object", "properties": {}}}


def context(caller, style="openai", **arguments):
    return caller.post("sessions/chat/context", style=style, **arguments)


def blocks(request):
    """A request in the order that a prompt cache reads it."""
    said = [
        {"of": message["role"], **block} if isinstance(message["content"], list) else message
        for message in request["messages"]
        for block in (message["content"] if isinstance(message["content"], list) else [None])
    ]
    return [*request["tools"], *request.get("system", []), *said]


def unmarked(listed):
    return [json.dumps({key: value for key, value in block.items() if key != "cache_control"}) for block in listed]


def talk(alice, style, send, asks_for_weather):
    """Ten turns, every other one with a tool call, while memory changes."""
    alice.remember("I prefer Celsius.", kind="preference")
    alice.remember("My cabin is near Oslo.")
    for turn in range(10):
        alice.say("chat", f"Turn {turn}: how is the weather at my cabin?")
        if turn % 2:
            alice.say("chat", asks_for_weather(context(alice, style, tools=[WEATHER])["request"], f"call_{turn}"))
            alice.say("chat", result(f"call_{turn}", {"degrees": turn}))
        alice.say("chat", send(context(alice, style, tools=[WEATHER])["request"]))
        alice.remember(f"I like forecast style {turn}.", kind="preference")


def test_anthropics_sdk_takes_the_context_and_each_marked_prefix_starts_the_next(alice, provider):
    sdk = anthropic.Anthropic(base_url=provider.url.removesuffix("/v1"), api_key="none", max_retries=0)

    def send(request):
        reply = sdk.messages.create(model="scripted", max_tokens=100, **request)
        alice.post("sessions/chat/usage", **reply.usage.model_dump())
        return assistant(reply.model_dump()["content"])

    def asks_for_weather(request, call_id):
        content = [{"type": "tool_use", "id": call_id, "name": "weather", "input": {}}]
        usage = {"input_tokens": 60, "output_tokens": 20, "cache_read_input_tokens": 40}
        provider.say(Raw({"type": "message", "role": "assistant", "content": content, "usage": usage}))
        return send(request)

    talk(alice, "anthropic", send, asks_for_weather)
    sent, ends = [blocks(request) for request in provider.requests], []
    assert len(sent) == 15
    for this, following in pairwise(sent):
        marks = [number for number, block in enumerate(this) if "cache_control" in block]
        assert len(marks) == 3
        ends.append(marks[-1] + 1)
        assert unmarked(this[: ends[-1]]) == unmarked(following[: ends[-1]])
    assert ends[-1] >= len(sent[-2]) - 2
    assert alice.get("sessions/chat")["usage"]["cache_hit_rate"] == 0.4


def test_openais_sdk_takes_the_context_and_all_before_the_question_starts_the_next(alice, provider):
    sdk = openai.OpenAI(base_url=provider.url, api_key="none", max_retries=0)

    def send(request):
        return sdk.chat.completions.create(model="scripted", **request).choices[0].message.model_dump()

    def asks_for_weather(request, call_id):
        provider.say(Raw({"choices": [{"index": 0, "message": call("weather", call_id)}]}))
        return send(request)

    talk(alice, "openai", send, asks_for_weather)
    sent = [blocks(request) for request in provider.requests]
    assert len(sent) == 15
    for this, following in pairwise(sent):
        question = max(number for number, block in enumerate(this) if block.get("role") == "user")
        assert unmarked(this[:question]) == unmarked(following[:question])
    assert sum(block.get("role") == "tool" for block in sent[-1]) == 5


def test_cache_marks_can_be_switched_off(alice):
    alice.say("chat", *chatter(3))
    assert json.dumps(context(alice, "anthropic")).count("cache_control") == 3
    assert "cache_control" not in json.dumps(context(alice, "anthropic", cache=False))


def test_memory_goes_into_copies_of_user_messages(alice):
    alice.remember("I prefer short answers.", kind="preference")
    alice.remember("My bike is a green Brompton.")
    alice.say("chat", {"role": "system", "content": "Be kind."}, "Hello", assistant("Hi"), "What bike do I have?")
    system, first, _, last = [message["content"] for message in context(alice)["request"]["messages"]]
    assert system.startswith("Be kind.")
    assert "memory_remember" in system
    assert re.search(r"\d{4}-\d\d-\d\d", system)
    assert not re.search(r"\d\d:\d\d|short answers|Brompton", system)
    assert re.fullmatch(r"<memoryhub>.*short answers.*</memoryhub>\s+Hello", first, re.S)
    assert re.fullmatch(r"<memoryhub>.*Brompton.*</memoryhub>\s+What bike do I have\?", last, re.S)
    assert not Message.objects.filter(content__contains="memoryhub").exists()


def test_a_call_stays_with_both_of_its_results_at_every_budget(alice):
    two = assistant(None, tool_calls=call("a", "c1")["tool_calls"] + call("b", "c2")["tool_calls"])
    alice.say("chat", *chatter(4), two, result("c1", "x " * 200), result("c2", "y " * 200), *chatter(4, 4))
    seen = set()
    for budget in range(200, 700, 25):
        messages = context(alice, budget_tokens=budget, memory=False)["request"]["messages"]
        calls = [one["id"] for message in messages for one in message.get("tool_calls", [])]
        assert calls == [message["tool_call_id"] for message in messages if message["role"] == "tool"]
        seen.add(tuple(calls))
    assert seen == {(), ("c1", "c2")}


def test_the_question_outlasts_a_huge_tool_result_and_compaction(alice):
    alice.say("chat", *chatter(6), "Why is the build red?", call("log", "c"), result("c", "error " * 100_000))
    for _ in range(2):
        built = context(alice, budget_tokens=2000)
        *_, question, asked, answered = built["request"]["messages"]
        assert question["content"].endswith("Why is the build red?")
        assert asked["tool_calls"][0]["id"] == answered["tool_call_id"]
        assert built["tokens"] <= 2000
        run_jobs()
    assert built["epoch"] == 1


@pytest.fixture(scope="module")
def embed_once():
    """The real embedder's answer for one text, worked out once: it depends on nothing but the text."""
    embed = get_embedder().embed
    return cache(lambda text: embed([text], timeout=60)[0])


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.fuzz) for seed in range(1, 5))])
def test_any_conversation_keeps_within_the_budget_and_in_shape(alice, embed_once, monkeypatch, seed):
    # The same few long passages come up hundreds of times.
    monkeypatch.setattr(get_embedder(), "embed", lambda texts, timeout: [embed_once(text) for text in texts])
    chance = random.Random(seed)
    for step in range(25):
        text = chance.choice(["word ", "游泳", "9f3a "]) * chance.choice([1, 20, 900])
        question = f"{text} question {step}"
        steps = [[], [assistant(text)], [call("t", f"c{step}", text=text), result(f"c{step}", text)]]
        steps += [[call("t", "unanswered")], [result("unasked", text)]]
        alice.say("chat", user(question), *chance.choice(steps))
        if chance.random() < 0.2:
            run_jobs()
        budget = chance.choice([400, 1500, 5000])
        built = context(alice, "anthropic", budget_tokens=budget, tools=[WEATHER])
        listed = blocks(built["request"])
        texts = [
            block.get("text") or block.get("content") or json.dumps(block.get("input"), ensure_ascii=False)
            for block in listed
        ]
        assert sum(map(estimate, texts)) <= built["tokens"] <= budget
        assert any(text.endswith(f"question {step}") for text in texts)
        assert built["request"]["messages"][0]["role"] == "user"
        for before, block in zip(listed, [*listed[1:], {}], strict=True):
            assert (before.get("type") == "tool_use") == (block.get("type") == "tool_result")


def test_a_budget_that_the_tools_use_up_is_refused(alice):
    alice.say("chat", "hi")
    problem = context(alice, budget_tokens=100, system="long " * 200, expect=400)
    assert problem["field"] == "budget_tokens"


def test_a_message_that_was_only_our_own_block_is_neither_the_question_nor_the_system_prompt(alice):
    block = fenced("- I keep bees.")
    alice.say("chat", {"role": "system", "content": "Be kind."}, "What do I keep?")
    alice.say("chat", {"role": "system", "content": block}, user(block))
    system, *said = context(alice, memory=False)["request"]["messages"]
    assert system["content"].startswith("Be kind.")
    assert said == [user("What do I keep?")]


def test_a_result_that_comes_after_a_summary_brings_its_call_along(alice):
    alice.say("chat", "Why is the build red?", call("log", "c"))
    alice.post("sessions/chat/compact", summary="The build is red.")
    alice.say("chat", result("c", "disk full"))
    *_, asked, answered = context(alice)["request"]["messages"]
    assert (asked["tool_calls"][0]["id"], answered["tool_call_id"]) == ("c", "c")
    assert "disk full" in answered["content"]


def test_calls_that_other_models_made_are_put_as_both_vendors_take_them(alice):
    twice = assistant(None, tool_calls=2 * call("weather", "call_0")["tool_calls"])
    alice.say("chat", "Weather?", twice, result("call_0", "sun"), result("call_0", "rain"))
    odd = [("weather", "call_0"), ("multi.parallel", "a.b"), ("weather", "a:b"), ("weather", "x" * 90)]
    for name, call_id in odd:
        alice.say("chat", call(name, call_id), result(call_id, "snow"))

    messages = context(alice)["request"]["messages"]
    calls = [one for message in messages for one in message.get("tool_calls", [])]
    results = [message for message in messages if message["role"] == "tool"]
    assert [one["id"] for one in calls] == [one["tool_call_id"] for one in results]
    assert len({one["id"] for one in calls if len(one["id"]) <= 40}) == 6
    assert all(re.fullmatch(r"[\w-]+", one["function"]["name"]) for one in calls)
    assert [one["content"].strip('"') for one in results] == ["sun", "rain", *4 * ["snow"]]

    listed = blocks(context(alice, "anthropic")["request"])
    ids = [block["id"] for block in listed if block.get("type") == "tool_use"]
    assert ids == [block["tool_use_id"] for block in listed if block.get("type") == "tool_result"]
    assert len({one for one in ids if re.fullmatch(r"[\w-]+", one)}) == 6


def test_anthropic_is_sent_no_empty_error_null_description_or_trailing_space(alice):
    failed = {"type": "tool_result", "tool_use_id": "c", "is_error": True}
    alice.say("chat", "Weather?", call("weather", "c"), user([failed]), assistant("It failed.\n"))
    request = context(alice, "anthropic", tools=[WEATHER | {"description": None, "strict": None}])["request"]
    *_, answered, last = blocks(request)
    assert answered["content"]
    assert last["text"] == "It failed."
    assert None not in request["tools"][0].values()


def test_arguments_nested_past_any_limit_do_not_break_the_context(alice):
    deep = call("weather", "c")
    deep["tool_calls"][0]["function"]["arguments"] = '{"a":' * 400 + "1" + "}" * 400
    alice.say("chat", "Weather?", deep, result("c", "sun"))
    assert blocks(context(alice, "anthropic")["request"])[-2]["input"].keys() == {"arguments"}
