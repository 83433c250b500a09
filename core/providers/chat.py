"""The chat model: one question, and either a whole answer or an error."""

import json
import re
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from django.conf import settings

from core.providers.errors import ProviderError
from core.providers.remote import OPENAI_URL, connect, translated_errors

if TYPE_CHECKING:
    from openai.types.chat import ChatCompletion

T = TypeVar("T")

# Only at the start: further on, the tag is somebody's text. A block that never closes is all thought.
THOUGHTS = re.compile(r"(?:\s*<(think|thinking|reasoning)>.*?(?:</\1>|\Z))+", re.S)
# Some chat templates put the opening tag in the prompt, so the reply holds only the closing one.
UNOPENED_THOUGHTS = re.compile(r"(?:(?!<think>).)*?^</think>$", re.S | re.M)
OBJECT_START = re.compile(r'\{\s*["}]')


@dataclass(frozen=True)
class Usage:
    input: int = 0  # includes the cached
    output: int = 0
    cached: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.input + other.input, self.output + other.output, self.cached + other.cached)


Spend = Callable[[Usage], None]  # told what a reply cost, even one that turns out to be unusable


def configured() -> bool:
    return bool(settings.LLM_MODEL)


def record(**fields: dict[str, Any]) -> dict[str, Any]:
    """The schema of an object in the form that strict mode needs: every field required, and no others."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def ask(
    system: str,
    user: str,
    *,
    model: str | None = None,
    timeout: float | None = None,
    max_tokens: int | None = None,
    spend: Spend | None = None,
) -> tuple[str, Usage]:
    return _complete(_request(system, user, model, max_tokens), timeout, spend)


def ask_json(
    system: str,
    user: str,
    schema: dict[str, Any],
    *,
    model: str | None = None,
    timeout: float | None = None,
    max_tokens: int | None = None,
    spend: Spend | None = None,
) -> tuple[dict[str, Any], Usage]:
    """The reply's JSON object. Many servers ignore schemas, so the caller still checks what it holds."""
    system += f"\n\nReply with one JSON object and nothing else. Its schema:\n{json.dumps(schema, ensure_ascii=False)}"
    request = _request(system, user, model, max_tokens)
    strict = {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": schema}}
    text, usage = _complete(request | {"response_format": strict}, timeout, spend)
    # Prose around the answer may hold small objects of its own, such as an empty example.
    _, reply = max(_objects(text), key=lambda found: found[0], default=(0, None))
    if reply is None:
        raise ProviderError("The model's reply holds no valid JSON object. Choose a model that follows a schema.")
    return reply, usage


def _request(system: str, user: str, model: str | None, max_tokens: int | None) -> dict[str, Any]:
    if not (model or configured()):
        raise ProviderError("No chat model is configured. Set MEMORYHUB_LLM_MODEL.")
    messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
    request: dict[str, Any] = {"model": model or settings.LLM_MODEL, "messages": messages}
    if max_tokens is not None:
        # OpenAI's reasoning models refuse the old name, and many other servers ignore the new one.
        at_openai = (settings.LLM_BASE_URL or OPENAI_URL).startswith(OPENAI_URL)
        request["max_completion_tokens" if at_openai else "max_tokens"] = max_tokens
    return request


def _complete(request: dict[str, Any], timeout: float | None, spend: Spend | None) -> tuple[str, Usage]:
    client = connect(settings.LLM_BASE_URL, settings.LLM_API_KEY, settings.LLM_TIMEOUT)
    deadline = time.monotonic() + (settings.LLM_TIMEOUT if timeout is None else timeout)

    def send(body: dict[str, Any]) -> "ChatCompletion":
        create: Callable[..., ChatCompletion] = client.chat.completions.create
        return _before(deadline, lambda seconds: create(**body, timeout=seconds))

    with translated_errors():
        from openai import BadRequestError, UnprocessableEntityError

        try:
            completion = send(request)
        except (BadRequestError, UnprocessableEntityError):
            if "response_format" not in request:
                raise
            completion = send({name: value for name, value in request.items() if name != "response_format"})
        usage = _usage(completion)
        if spend:
            spend(usage)
        return _text(completion), usage


def _before(deadline: float, call: Callable[[float], T]) -> T:
    """HTTP time-outs count silence only, and gateways send blanks while they wait. So a thread calls, and we wait."""
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise TimeoutError
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(call(seconds))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result(seconds)


def _text(completion: "ChatCompletion") -> str:
    choice = completion.choices[0]
    if choice.finish_reason == "length":
        raise ProviderError("The model's reply was cut at the token limit. Raise its output or context size.")
    if choice.finish_reason == "content_filter" or choice.message.refusal:
        raise ProviderError("The model refused to answer. Try another model.")
    if str(choice.finish_reason) in ("error", "abort"):
        raise ProviderError("The provider broke off its reply. Check its log.")
    text = choice.message.content or ""
    thoughts = THOUGHTS.match(text) or UNOPENED_THOUGHTS.match(text)
    if answer := text[thoughts.end() if thoughts else 0 :].strip():
        return answer
    raise ProviderError("The model's reply was empty. Try again, or try another model.")


def _usage(completion: "ChatCompletion") -> Usage:
    if not (usage := completion.usage):
        return Usage()
    cached = usage.prompt_tokens_details and usage.prompt_tokens_details.cached_tokens
    return Usage(int(usage.prompt_tokens or 0), int(usage.completion_tokens or 0), int(cached or 0))


def _objects(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each outermost object, with its length. A broken one spoils the reply: its parts must not pass for the whole."""
    decoder, end = json.JSONDecoder(strict=False), 0
    while start := OBJECT_START.search(text, end):
        try:
            found, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            raise ProviderError("The model's reply is broken JSON. Choose a model that follows a schema.") from None
        yield end - start.start(), found
