import json
import re
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import httpx2
import pytest
from anthropic.types import ToolUseBlock

from memoryhub.client import MemoryHub, Refused, Unavailable
from tests.client.agents import environment
from tests.scripted import Raw


class LosesReplies(httpx2.HTTPTransport):
    """The server gets every request, and every other answer is lost on the way back."""

    sent = 0

    def handle_request(self, request):
        response = super().handle_request(request)
        self.sent += 1
        if self.sent % 2:
            response.read()
            raise httpx2.ReadTimeout("lost")
        return response


def call(name, arguments):
    return {"id": "call_0", "type": "function", "function": {"name": name, "arguments": arguments}}


def test_remember_search_and_forget(account):
    [fact] = account.hub.remember("Keeps bees", valid_from=datetime(2024, 5, 1, tzinfo=UTC))["created"]
    assert [found["id"] for found in account.hub.search("bees")] == [fact]
    assert account.hub.forget(fact) == [fact]
    assert account.hub.search("bees") == []
    with pytest.raises(Refused) as refusal:
        account.hub.remember("x" * 4001)
    assert (refusal.value.status, refusal.value.field) == (400, "content")


def test_a_write_whose_answer_was_lost_is_stored_once(account):
    transport = LosesReplies()
    with MemoryHub(account.url, account.token, session="chat", transport=transport) as hub:
        [fact] = hub.remember("Keeps bees")["created"]
        hub.append({"role": "user", "content": "Hello"})
        assert account.conversation("chat") == [("user", "Hello")] and transport.sent == 4
        with pytest.raises(Unavailable):
            hub.forget(fact)
        assert transport.sent == 5


def test_a_server_that_is_away_is_named(account, away):
    with MemoryHub(away, account.token, retries=1) as hub, pytest.raises(Unavailable, match=away):
        hub.search("bees")


def test_a_service_keeps_its_people_and_projects_apart(account):
    with MemoryHub(account.url, account.service_token) as service:
        zoe = service.within(person="Zoë", project="café", session="chat")
        assert len(zoe.tools("anthropic")) == len(zoe.tools("openai")) > 3
        zoe.append({"role": "user", "content": "I keep bees"})
        zoe.remember("Keeps bees")
        assert zoe.search_messages("bees") and "bees" in zoe.within(session=None).recall("Who keeps bees?")["text"]
        assert zoe.within(project="shop", session=None).recall("Who keeps bees?", project="café")["text"] == ""
        assert service.within(person="Ann").search("bees") == []
        with pytest.raises(Refused, match="control characters"):
            service.within(person="Ann\r\nX: y").search("bees")


def test_tool_calls_of_both_vendors_are_answered_in_kind(account):
    for drink in ("tea", "coffee"):  # Some servers give every call the same id.
        answer = account.hub.run(call("memory_remember", json.dumps({"content": f"Drinks {drink}"})))
        assert (answer["role"], answer["tool_call_id"]) == ("tool", "call_0")
    answer = account.hub.run(ToolUseBlock(type="tool_use", id="t1", name="memory_search", input={"query": "drinks"}))
    assert (answer["type"], answer["tool_use_id"], answer["is_error"]) == ("tool_result", "t1", False)
    assert len(json.loads(answer["content"])["facts"]) == 2


def test_a_models_mistake_is_told_to_the_model_and_a_refused_token_is_raised(account):
    for wrong in [call("memory_search", "{"), call("memory_search", "{}"), call("nope", "{}"), call("../me", "{}")]:
        assert json.loads(account.hub.run(wrong)["content"]).keys() == {"error"}
    with MemoryHub(account.url, "mh_wrong") as hub, pytest.raises(Refused):
        hub.run(call("memory_search", '{"query": "bees"}'))


def test_the_client_imports_no_django():
    code = "import sys; from memoryhub.client import MemoryHub; assert 'django' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_chat_agent_in_the_docs(account, provider, tmp_path):
    docs = (Path(__file__).parents[2] / "docs/agents.md").read_text()
    code = re.search(r"## A chat agent.*?```python\n(.*?)```", docs, re.S)[1]
    assert len(code.splitlines()) <= 32
    openai = {"OPENAI_BASE_URL": provider.url, "OPENAI_API_KEY": "any", "MODEL": "scripted"}
    env = environment(tmp_path, account.url, account.token, **openai)

    def chat(typed):
        return subprocess.check_output([sys.executable, "-c", code], input=typed, env=env, text=True)

    remember = call("memory_remember", '{"content": "Is allergic to peanuts", "kind": "identity"}')
    message = {"role": "assistant", "content": None, "tool_calls": [remember]}
    provider.say(Raw({"choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}]}), "Noted.")
    assert chat("I cannot eat peanuts\n\n") == "Noted.\n"
    assert "memory_remember" in [tool["function"]["name"] for tool in provider.requests[0]["tools"]]
    assert json.loads(provider.requests[1]["messages"][-1]["content"])["created"]

    provider.say("Try an apple.")
    assert chat("Suggest a snack\n") == "Try an apple.\n"
    assert "Is allergic to peanuts" in json.dumps(provider.requests[2]["messages"])
