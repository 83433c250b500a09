import json
import traceback

import pytest

from core.providers.chat import Usage, ask, ask_json
from core.providers.errors import ProviderDown, ProviderError
from tests.scripted import Cut, Raw, Stall, Status

SCHEMA = {"type": "object", "properties": {"fact": {"type": "string"}}}
FACT = {"fact": "Run ```ls {a}``` before <think>this</think>"}
TEXT = json.dumps(FACT)
PRIVATE = "I keep bees."


def test_usage_adds_up_over_one_connection(chat_model):
    chat_model.say("<think>Hm.</think> One", "Two")
    (one, first), (two, second) = ask("s", "u"), ask("s", "u")
    assert (one, two, first + second, chat_model.connections) == ("One", "Two", Usage(200, 40, 80), 1)


def test_null_usage_details_are_fine(chat_model):
    usage = {"prompt_tokens": 3, "completion_tokens": None, "prompt_tokens_details": None}
    chat_model.say(Raw({"choices": [{"message": {"content": "Hi"}}], "usage": usage}))
    assert ask("s", "u") == ("Hi", Usage(3, 0, 0))


@pytest.mark.parametrize("reply", [TEXT, f"```json\n{TEXT}\n```", '<think>{"a": {</think>' + TEXT, f"Not {{}}: {TEXT}"])
def test_a_wrapped_reply_parses_intact(chat_model, reply):
    chat_model.say(reply)
    assert ask_json("s", "u", SCHEMA)[0] == FACT


@pytest.mark.parametrize(
    ("reply", "kind"),
    [(reply, ProviderError) for reply in ("", PRIVATE, Cut(TEXT), f"<think>{TEXT}", f'{{"facts": [{TEXT},')]
    + [(reply, ProviderError) for reply in (Status(401), Raw(PRIVATE.encode()), Raw({"choices": []}))]
    + [(Raw({"choices": [{"message": {"content": TEXT, "refusal": PRIVATE}}]}), ProviderError)]
    + [(reply, ProviderDown) for reply in (Status(408), Status(429), Status(503), Stall(9), Stall(9, drip=True))],
)
def test_a_failure_is_an_error_that_quotes_nothing(chat_model, reply, kind):
    chat_model.say(reply)
    with pytest.raises(ProviderError) as caught:
        ask_json("s", PRIVATE, SCHEMA, timeout=1 if isinstance(reply, Stall) else None)
    assert (caught.type, len(chat_model.requests)) == (kind, 1)
    assert PRIVATE not in "".join(traceback.format_exception(caught.value))


def test_a_server_without_schemas_is_asked_once_more(chat_model):
    chat_model.say(Status(400), FACT)
    assert ask_json("s", "u", SCHEMA)[0] == FACT
    first, second = chat_model.requests
    assert first["response_format"]["json_schema"]["strict"]
    assert "response_format" not in second
    assert json.dumps(SCHEMA) in second["messages"][0]["content"]


def test_a_stopped_server_is_down(chat_model):
    chat_model.close()
    with pytest.raises(ProviderDown, match="unreachable"):
        ask("s", "u")


def test_another_programs_variables_are_never_sent(chat_model, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "stray")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{chat_model.url}/stray")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: stray\nAuthorization: Bearer stray")
    assert ask("s", "u")[0] == "OK"
    assert "stray" not in str(chat_model.headers)
