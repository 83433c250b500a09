"""Reads a message in OpenAI's or Anthropic's shape into the one shape that is stored."""

import json
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from rest_framework.exceptions import ValidationError

from core import limits
from core.api.inputs import Time
from core.errors import Invalid
from core.text.fence import unfenced
from core.text.secrets import redact, redact_json
from sessions_app.models import Role

ROLES = {**{role.value: role for role in Role}, "developer": Role.SYSTEM}
TEXT_BLOCKS = ("text", "input_text", "output_text")
UNSTORED_BLOCKS = ("thinking", "redacted_thinking")
TIME = Time()
MAX_NAME_LENGTH = 200  # of a speaker, an id or a tool's name


@dataclass
class Part:
    """One stored message. Anthropic's tool results arrive inside a user message, and each becomes a part of its own."""

    role: Role
    content: str = ""
    tool_calls: list[dict[str, str]] = field(default_factory=list)
    tool_call_id: str = ""
    is_error: bool = False


@dataclass
class Incoming:
    parts: list[Part]
    id: str = ""
    speaker: str = ""
    at: datetime | None = None


def made_safe(part: Part) -> tuple[Part, int]:
    """Without secrets and our own injected blocks, and how many secrets there were."""
    redactor = redact_json if part.role == Role.TOOL else redact
    content, in_content = redactor(unfenced(part.content))
    calls, in_calls = redact_json(part.tool_calls)
    # The mark that stands for a secret may be longer than the secret.
    calls = [call | {name: call[name][:MAX_NAME_LENGTH] for name in ("id", "name")} for call in calls]
    return replace(part, content=content, tool_calls=calls), in_content + in_calls


def read_messages(messages: list[Any]) -> list[Incoming]:
    return [read_message(message, f"messages[{number}]") for number, message in enumerate(messages)]


def read_message(message: Any, where: str) -> Incoming:
    """Fields that it does not know are passed over, as the vendors' SDKs add many."""
    require(isinstance(message, dict), "Send an object with `role` and `content`.", where)
    role = ROLES.get(short_text(message, "role", where))
    if role is None:
        raise Invalid(f"Choose among {', '.join(ROLES)}.", f"{where}.role")

    part = Part(role, tool_call_id=short_text(message, "tool_call_id", where) if role == Role.TOOL else "")
    content = message.get("content") or message.get("refusal") or message.get("content")
    results = read_content(content, part, f"{where}.content")
    part.tool_calls += read_calls(message.get("tool_calls") or [], f"{where}.tool_calls")
    require(role == Role.ASSISTANT or not part.tool_calls, "Only the assistant calls tools.", f"{where}.tool_calls")

    # A tool may well return nothing, and its call still needs the answer.
    parts = [*results, part] if part.content.strip() or part.tool_calls or part.tool_call_id else results
    require(bool(parts), "A message needs text or tool calls.", f"{where}.content")
    texts = [text for one in parts for text in (one.content, *(call["arguments"] for call in one.tool_calls))]
    limit = f"A message may be {limits.MESSAGE_BYTES >> 20} MB at most. Split it."
    require(sum(len(text.encode()) for text in texts) <= limits.MESSAGE_BYTES, limit, f"{where}.content")

    speaker = short_text(message, "speaker", where) or (short_text(message, "name", where) if role == Role.USER else "")
    return Incoming(parts, short_text(message, "id", where), speaker, read_time(message.get("at"), f"{where}.at"))


def read_content(content: Any, part: Part, where: str) -> list[Part]:
    """Fill in the part, and return the tool results that were among its blocks."""
    if content is None or isinstance(content, str):
        part.content = content or ""
        return []
    require(isinstance(content, list), "Send a string, or a list of content blocks.", where)
    require(len(content) <= limits.BATCH_MESSAGES, f"The limit is {limits.BATCH_MESSAGES:,} blocks.", where)
    texts, results = [], []
    for number, block in enumerate(content):
        here = f"{where}[{number}]"
        require(isinstance(block, dict), "A content block is an object with a `type`.", here)
        kind = short_text(block, "type", here, required=True)
        if kind in TEXT_BLOCKS:
            require(isinstance(block.get("text"), str), "Send a string.", f"{here}.text")
            texts.append(block["text"])
        elif kind == "tool_use":
            part.tool_calls.append(tool_call(block, block, block.get("input"), here))
        elif kind == "tool_result":
            call_id = short_text(block, "tool_use_id", here, required=True)
            results.append(Part(Role.TOOL, tool_call_id=call_id, is_error=block.get("is_error") is True))
            read_content(block.get("content"), results[-1], f"{here}.content")
        elif kind not in UNSTORED_BLOCKS:
            texts.append("[image]" if "image" in kind else f"[{kind}]")
    part.content = "\n\n".join(texts)
    return results


def read_calls(calls: Any, where: str) -> list[dict[str, str]]:
    require(isinstance(calls, list), "Send a list.", where)
    require(len(calls) <= limits.BATCH_MESSAGES, f"The limit is {limits.BATCH_MESSAGES:,} calls.", where)
    read = []
    for number, call in enumerate(calls):
        function = call.get("function", call) if isinstance(call, dict) else None
        if not isinstance(function, dict):
            raise Invalid("A tool call has an `id`, and a `function` with a `name`.", f"{where}[{number}]")
        read.append(tool_call(call, function, function.get("arguments"), f"{where}[{number}]"))
    return read


def tool_call(call: dict[str, Any], function: dict[str, Any], arguments: Any, where: str) -> dict[str, str]:
    return {
        "id": short_text(call, "id", where, required=True),
        "name": short_text(function, "name", where, required=True),
        "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments or {}, ensure_ascii=False),
    }


def short_text(source: dict[str, Any], name: str, where: str, required: bool = False) -> str:
    value = source.get(name)
    if value is None and not required:
        return ""
    fits = type(value) in (str, int) and required <= len(str(value)) <= MAX_NAME_LENGTH
    require(fits, f"Send a string of up to {MAX_NAME_LENGTH} characters.", f"{where}.{name}")
    return str(value)


def read_time(value: Any, where: str) -> datetime | None:
    try:
        return None if value is None else TIME.to_internal_value(value)
    except ValidationError as error:
        raise Invalid(str(error.args[0]), where) from None


def require(condition: bool, detail: str, where: str) -> None:
    if not condition:
        raise Invalid(detail, where)
