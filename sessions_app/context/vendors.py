"""A context as arguments for OpenAI's or Anthropic's SDK."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from core.errors import Invalid
from sessions_app.cuts import parse
from sessions_app.models import Message, Role
from sessions_app.serializers import openai_call

CACHE = {"cache_control": {"type": "ephemeral"}}
MAX_ID_LENGTH = 40  # OpenAI's limit
NOT_IN_NAMES = re.compile(r"[^A-Za-z0-9_-]")


@dataclass
class ContextMessage:
    role: str
    texts: list[str]
    calls: list[dict[str, str]] = field(default_factory=list)
    results: list[Message] = field(default_factory=list)
    settled: int | None = None  # if it may still change: how many of its texts will not


@dataclass
class Context:
    tools: list[dict[str, Any]]  # as `read_tool` returns them
    system: str
    turns: list[ContextMessage]


def read_tool(tool: Any, where: str) -> dict[str, Any]:
    """A function tool in either vendor's shape, as name, description and parameters. Others are passed on whole."""
    function = tool.get("function", tool) if isinstance(tool, dict) else None
    if not isinstance(function, dict) or not isinstance(function.get("name", function.get("type")), str):
        raise Invalid("A tool is an object with a `name`, in OpenAI's or Anthropic's shape.", where)
    if tool.get("type") not in (None, "function", "custom") or "name" not in function:
        return {"vendor": {key: value for key, value in tool.items() if key != "cache_control"}}
    parameters = function.get("parameters") or function.get("input_schema") or {"type": "object", "properties": {}}
    return {key: function[key] for key in ("name", "description", "strict") if function.get(key) is not None} | {
        "parameters": parameters
    }


def with_valid_calls(turns: list[ContextMessage], sanitise_id: Callable[[str], str]) -> Iterator[ContextMessage]:
    """Other models repeat ids and invent names, for which a vendor refuses the whole request."""
    taken: set[str] = set()
    for turn in turns:
        calls = []
        for call in turn.calls:
            call_id = sanitise_id(call["id"])
            while call_id in taken or len(call_id) > MAX_ID_LENGTH:
                call_id = f"call_{uuid5(NAMESPACE_OID, f'{len(taken)} {call_id}').hex[:24]}"
            taken.add(call_id)
            calls.append(call | {"id": call_id, "name": sanitise(call["name"])})
        yield replace(turn, calls=calls)


def sanitise(name: str) -> str:
    return NOT_IN_NAMES.sub("_", name)


def for_openai(context: Context, cache: bool) -> dict[str, Any]:
    """OpenAI caches a stable prefix without being asked."""
    messages: list[dict[str, Any]] = [{"role": "system", "content": context.system}]
    for turn in with_valid_calls(context.turns, str):
        messages.append({"role": turn.role, "content": "\n\n".join(turn.texts) or None})
        if turn.calls:
            messages[-1]["tool_calls"] = list(map(openai_call, turn.calls))
        for call, result in zip(turn.calls, turn.results, strict=True):
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result.text})
    tools = [tool.get("vendor") or {"type": "function", "function": tool} for tool in context.tools]
    return {"tools": tools, "messages": messages} if tools else {"messages": messages}


def for_anthropic(context: Context, cache: bool) -> dict[str, Any]:
    tools = [tool.get("vendor") or anthropic_tool(tool) for tool in context.tools]
    system: list[dict[str, Any]] = [{"type": "text", "text": context.system}]
    messages: list[dict[str, Any]] = []
    stable_prefix: list[dict[str, Any]] = []
    settled = True
    for turn in with_valid_calls(context.turns, sanitise):
        content = [{"type": "text", "text": text} for text in turn.texts] + list(map(tool_use, turn.calls))
        results = list(map(tool_result, turn.calls, turn.results))
        messages.append({"role": turn.role, "content": content})
        if results:
            messages.append({"role": Role.USER.value, "content": results})
        if settled:
            stable_prefix += (content + results)[: turn.settled]
            settled = turn.settled is None
    for blocks in (tools, system, stable_prefix) if cache else ():
        if blocks:
            blocks[-1].update(CACHE)
    return ({"tools": tools} if tools else {}) | {"system": system, "messages": messages}


def anthropic_tool(tool: dict[str, Any]) -> dict[str, Any]:
    return {"input_schema" if key == "parameters" else key: value for key, value in tool.items()}


def tool_use(call: dict[str, str]) -> dict[str, Any]:
    arguments = parse(call["arguments"] or "{}")
    arguments = arguments if isinstance(arguments, dict) else {"arguments": call["arguments"]}
    return {"type": "tool_use", "id": call["id"], "name": call["name"], "input": arguments}


def tool_result(call: dict[str, str], result: Message) -> dict[str, Any]:
    block = {"type": "tool_result", "tool_use_id": call["id"], "content": result.text}
    return {**block, "content": result.text.strip() or "[failed]", "is_error": True} if result.is_error else block


STYLES = {"openai": for_openai, "anthropic": for_anthropic}
