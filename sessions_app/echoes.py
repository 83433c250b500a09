"""Echoes are stored calls of our own tools, and their results. They hold copies of facts and messages, which must go
when the originals do, in whoever's session they are and even if they arrive later."""

import json
import re
from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, Value

from memoryhub.accounts import tombstones
from memoryhub.api.formats import loads
from memoryhub.errors import Invalid
from memoryhub.tools.registry import is_ours
from sessions_app import budget
from sessions_app.models import FORGOTTEN, Message, Note, Role, Session, Summary

ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}")
FREE_TEXT_ARGUMENTS = ("content", "query", "reason", "subject", "tags", "value")


def mark(session: Session, messages: list[Message]) -> None:
    """Note which of these unsaved messages are echoes, and the ids in each."""
    calls = {call["id"]: call for message in messages for call in message.tool_calls}
    for message in messages:
        if message.role == Role.TOOL:
            call = calls.get(message.tool_call_id)
            message.is_echo = is_ours(call["name"]) if call else our_call(session.pk, message) is not None
            texts = [message.content]
        else:
            texts = [call["arguments"] for call in message.tool_calls if is_ours(call["name"])]
            message.is_echo = bool(texts)
        if message.is_echo:
            message.mentions = sorted({UUID(found) for text in texts for found in ID.findall(text)})


def our_call(session_id: UUID, result: Message) -> Message | None:
    calls = Message.objects.filter(session=session_id, seq__lt=result.seq, role=Role.ASSISTANT)
    call = calls.filter(tool_calls__contains=[{"id": result.tool_call_id}]).order_by("-seq").first()
    ours = call and any(is_ours(one["name"]) for one in call.tool_calls if one["id"] == result.tool_call_id)
    return call if ours else None


def scrub_late(messages: list[Message]) -> bool:
    """An agent often stores its turn only after it has searched for a fact and forgotten it."""
    if gone := tombstones.buried({pk for message in messages for pk in message.mentions}):
        scrub_ids([message for message in messages if gone.intersection(message.mentions)], set(map(str, gone)))
    return bool(gone)


def scrub(owner_id: int, ids: Collection[UUID], texts: Collection[str] = ()) -> None:
    """Remove facts or messages from everyone's echoes by id, and from the owner's echoes and scratchpads by text."""
    echoes = Message.objects.filter(is_echo=True)
    scrub_ids(list(echoes.filter(mentions__overlap=Value(list(ids)))), set(map(str, ids)))
    if spellings := sorted({spelling for text in texts if text.strip() for spelling in spelt(text)}, key=len)[::-1]:
        unforgotten_or_restorable = Q(forgotten_at=None) | Q(withheld__isnull=False)
        mine = echoes.filter(unforgotten_or_restorable, owner=owner_id).exclude(pk__in=ids).iterator()
        save([message for message in mine if scrub_texts(message, spellings)])
        notes = Note.objects.filter(owner=owner_id).iterator()
        copies = [note.pk for note in notes if any(spelling in json.dumps(note.value) for spelling in spellings)]
        Note.objects.filter(pk__in=copies).update(value=FORGOTTEN)
        drop_quoting_summaries(owner_id, spellings)


def drop_quoting_summaries(owner_id: int, spellings: list[str]) -> None:
    """An agent writes its summary from its whole context, so it may quote what no message of the session says."""
    spoke = Exists(Message.objects.filter(session=OuterRef("session"), owner=owner_id))
    summaries = Summary.objects.filter(spoke, written_by="agent").order_by("session", "through_seq")
    for summary in summaries.iterator():
        if any(spelling in summary.content for spelling in spellings):
            for session in Session.objects.filter(pk=summary.session_id).select_for_update(no_key=True):
                budget.drop_summaries(session, summary.through_seq)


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


def spelt(text: str) -> set[str]:
    """The ways a text stands in a tool's JSON. A very short one is found by id alone: "ok" is in "token"."""
    once = {json.dumps(text, ensure_ascii=ascii)[1:-1] for ascii in (True, False)}
    spellings = {text} | once | {json.dumps(spelling, ensure_ascii=False)[1:-1] for spelling in once}
    return spellings if len(text.encode()) >= 12 else set()


def holds(text: str, gone: set[str]) -> bool:
    return not gone.isdisjoint(ID.findall(text))


def parse(text: str) -> Any:
    try:
        return loads(text)
    except Invalid:
        return text


def without_echo(message: Message, withheld: dict[str, Any]) -> dict[str, Any]:
    """What a forgotten echo can still be restored to: the words and calls that came with it."""
    calls = [call | {"arguments": "{}"} if is_ours(call["name"]) else call for call in withheld["tool_calls"]]
    return withheld | {"tool_calls": calls} | ({"content": FORGOTTEN} if message.role == Role.TOOL else {})


def save(messages: list[Message]) -> None:
    for message in messages:
        message.withheld = message.withheld and without_echo(message, message.withheld)
        message.tokens = budget.tokens_of(message)
    Message.objects.bulk_update(messages, ["content", "tool_calls", "withheld", "tokens"], batch_size=200)
    budget.text_changed(messages)
