"""What is left of a message's text when a part of it is forgotten. The order of the cuts makes no difference."""

import json
import re
from typing import Any

from core.api.formats import loads
from core.errors import Invalid
from sessions_app.models import FORGOTTEN

Text = dict[str, Any]  # as `Message.original`

ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}")
FREE_TEXT_ARGUMENTS = ("content", "query", "reason", "subject", "tags", "value")
# Stands for each character that was cut, so that other cuts keep their places. Unicode reserves it for such use.
GAP = "\ufdd0"
GAPS = re.compile(rf"{GAP}+(?:\s+{GAP}+)*")


def without(text: Text, part: dict[str, Any]) -> Text:
    content, calls = text["content"], text["tool_calls"]
    match part:
        case {"spans": spans}:  # of a spoken message
            for start, end in spans:
                content = content[:start] + GAP * (end - start) + content[end:]
        case {"ids": ids}:  # of a tool's result: the items that have these
            scrubbed = without_items(parse(content), set(ids))
            content = scrubbed if isinstance(scrubbed, str) else json.dumps(scrubbed, ensure_ascii=False)
        case {"call": call_id, "quotes": quotes}:
            calls = [edited(call, call_id, without_quotes(call["arguments"], quotes)) for call in calls]
        case {"call": call_id}:
            calls = [edited(call, call_id, without_free_text(call["arguments"])) for call in calls]
        case {"quotes": quotes}:  # of a tool's result
            content = without_quotes(content, quotes)
        case _:
            return {"content": "", "speaker": "", "tool_calls": [call | {"arguments": "{}"} for call in calls]}
    return text | {"content": content, "tool_calls": calls}


def shown(content: str) -> str:
    return GAPS.sub(FORGOTTEN, content)


def has_gaps(content: str) -> bool:
    return GAP in content or FORGOTTEN in content


def edited(call: dict[str, str], call_id: str, arguments: str) -> dict[str, str]:
    return call | {"arguments": arguments} if call["id"] == call_id else call


def without_items(value: Any, gone: set[str]) -> Any:
    if isinstance(value, list):
        return [without_items(item, gone) for item in value]
    if isinstance(value, dict):
        for key in ("id", "message_id"):
            if isinstance(value.get(key), str) and value[key] in gone:
                return {key: value[key], "content": FORGOTTEN}
        return {key: without_items(item, gone) for key, item in value.items()}
    return FORGOTTEN if isinstance(value, str) and value not in gone and holds(value, gone) else value


def without_excerpts(value: Any) -> Any:
    """Of a reply to forgetting, which a host may have wrapped in JSON of its own."""
    if isinstance(value, list):
        return [without_excerpts(item) for item in value]
    if isinstance(value, dict):
        return {key: without_excerpts(item) for key, item in value.items() if key != "excerpt"}
    if not isinstance(value, str) or "excerpt" not in value:
        return value
    parsed = parse(value)
    return FORGOTTEN if parsed == value else json.dumps(without_excerpts(parsed), ensure_ascii=False)


def without_free_text(arguments: str) -> str:
    parsed = parse(arguments)
    named = parsed.items() if isinstance(parsed, dict) else ()
    return json.dumps({name: FORGOTTEN if name in FREE_TEXT_ARGUMENTS else value for name, value in named})


def without_quotes(text: str, quotes: list[str]) -> str:
    for quote in quotes:
        text = text.replace(quote, FORGOTTEN)
    return text


def holds(text: str, ids: set[str]) -> bool:
    return not ids.isdisjoint(ID.findall(text))


def parse(text: str) -> Any:
    try:
        return loads(text)
    except Invalid:
        return text
