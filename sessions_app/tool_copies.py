"""Stored calls of our own tools, and their results. They hold copies of facts and messages, which must go when the
originals do, in whoever's session they are and even if they arrive later."""

import json
import re
from typing import Any
from uuid import UUID

from django.db.models import Value

from core.accounts import tombstones
from core.api.formats import loads
from core.errors import Invalid
from core.tools.registry import is_ours
from sessions_app import budget
from sessions_app.copies import Removed
from sessions_app.models import FORGOTTEN, Message, Role, Session

ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}")
FREE_TEXT_ARGUMENTS = ("content", "query", "reason", "subject", "tags", "value")


def mark(session: Session, messages: list[Message]) -> None:
    """Note which of these unsaved messages are tool copies, and the ids in each."""
    calls = {call["id"]: call for message in messages for call in message.tool_calls}
    for message in messages:
        if message.role == Role.TOOL:
            call = calls.get(message.tool_call_id)
            message.is_tool_copy = is_ours(call["name"]) if call else our_call(session.pk, message) is not None
            texts = [message.content]
        else:
            texts = [call["arguments"] for call in message.tool_calls if is_ours(call["name"])]
            message.is_tool_copy = bool(texts)
        if message.is_tool_copy:
            message.mentions = sorted({UUID(found) for text in texts for found in ID.findall(text)})


def our_call(session_id: UUID, result: Message) -> Message | None:
    calls = Message.objects.filter(session=session_id, seq__lt=result.seq, role=Role.ASSISTANT)
    call = calls.filter(tool_calls__contains=[{"id": result.tool_call_id}]).order_by("-seq").first()
    ours = call and any(is_ours(one["name"]) for one in call.tool_calls if one["id"] == result.tool_call_id)
    return call if ours else None


def scrub_late(messages: list[Message]) -> bool:
    """An agent often stores its turn only after it has searched for a fact and forgotten it."""
    if gone := tombstones.tombstoned({pk for message in messages for pk in message.mentions}):
        scrub_ids([message for message in messages if gone.intersection(message.mentions)], set(map(str, gone)))
    return bool(gone)


def scrub(removed: Removed) -> None:
    copies = Message.objects.filter(is_tool_copy=True)
    scrub_ids(list(copies.filter(mentions__overlap=Value(removed.ids))), set(map(str, removed.ids)))
    if removed.spellings:
        owned = copies.unerased().filter(owner=removed.owner_id).exclude(pk__in=removed.ids).iterator()
        save([message for message in owned if scrub_texts(message, removed.spellings)])


def scrub_ids(messages: list[Message], gone: set[str]) -> None:
    changed = {message.pk: message for message in messages}
    for result in messages:
        if result.role != Role.TOOL:
            continue
        parsed = parse(result.content)
        # A fact that was only listed as a neighbour is not what the call was about.
        about = {key: parsed[key] for key in parsed.keys() - {"related"}} if isinstance(parsed, dict) else parsed
        if holds(json.dumps(about), gone) and (call := our_call(result.session_id, result)):
            scrub_arguments(changed.setdefault(call.pk, call), result.tool_call_id)
        scrubbed = without(parsed, gone)
        result.content = scrubbed if isinstance(scrubbed, str) else json.dumps(scrubbed, ensure_ascii=False)
    save(list(changed.values()))


def without(value: Any, gone: set[str]) -> Any:
    if isinstance(value, list):
        return [without(item, gone) for item in value]
    if isinstance(value, dict):
        for key in ("id", "message_id"):
            if isinstance(value.get(key), str) and value[key] in gone:
                return {key: value[key], "content": FORGOTTEN}
        return {key: without(item, gone) for key, item in value.items()}
    return FORGOTTEN if isinstance(value, str) and value not in gone and holds(value, gone) else value


def scrub_arguments(message: Message, call_id: str) -> None:
    for call in message.tool_calls:
        if call["id"] == call_id:
            arguments = parse(call["arguments"])
            arguments = arguments if isinstance(arguments, dict) else {}
            call["arguments"] = json.dumps(
                {name: FORGOTTEN if name in FREE_TEXT_ARGUMENTS else value for name, value in arguments.items()}
            )


def scrub_texts(message: Message, spellings: list[str]) -> bool:
    def replaced(text: str) -> str:
        for spelling in spellings:
            text = text.replace(spelling, FORGOTTEN)
        return text

    stored = message.withheld or {"content": message.content, "tool_calls": message.tool_calls}
    content = replaced(stored["content"]) if message.role == Role.TOOL else stored["content"]
    calls = [
        call | {"arguments": replaced(call["arguments"])} if is_ours(call["name"]) else call
        for call in stored["tool_calls"]
    ]
    if not message.withheld:
        message.content, message.tool_calls = content, calls
    return (content, calls) != (stored["content"], stored["tool_calls"])


def holds(text: str, gone: set[str]) -> bool:
    return not gone.isdisjoint(ID.findall(text))


def parse(text: str) -> Any:
    try:
        return loads(text)
    except Invalid:
        return text


def without_copies(message: Message, withheld: dict[str, Any]) -> dict[str, Any]:
    """What a forgotten tool copy can still be restored to: the words and calls that came with it."""
    calls = [call | {"arguments": "{}"} if is_ours(call["name"]) else call for call in withheld["tool_calls"]]
    return withheld | {"tool_calls": calls} | ({"content": FORGOTTEN} if message.role == Role.TOOL else {})


def save(messages: list[Message]) -> None:
    for message in messages:
        message.withheld = message.withheld and without_copies(message, message.withheld)
        message.tokens = budget.tokens_of(message)
    Message.objects.bulk_update(messages, ["content", "tool_calls", "withheld", "tokens"], batch_size=200)
    budget.text_changed(messages)
