"""Stored calls of our own tools, and their results. They hold copies of facts and messages, which must go when the
originals do, in whoever's session they are and even if they arrive later."""

import json
from collections.abc import Iterator
from uuid import UUID

from django.db.models import Value

from core.accounts import tombstones
from core.tools.registry import is_ours, may_be_ours
from sessions_app import message_erasure, signals
from sessions_app.copies import Removed
from sessions_app.cuts import ID, holds, parse, without_excerpts
from sessions_app.models import Cut, Message, Role, Session


def mark(session: Session, messages: list[Message]) -> None:
    """Note which of these unsaved messages may be tool copies, and the ids in each."""
    calls = {call["id"]: call for message in messages for call in message.tool_calls}
    for message in messages:
        if message.role == Role.TOOL:
            call = calls.get(message.tool_call_id) or call_of(message)[1]
            message.is_tool_copy = may_be_ours(call.get("name", ""))
            if call.get("name", "").endswith("memory_forget"):
                message.content = without_excerpts(message.content)
            texts = [message.content]
        else:
            texts = [call["arguments"] for call in message.tool_calls if may_be_ours(call["name"])]
            message.is_tool_copy = bool(texts)
        if message.is_tool_copy:
            message.mentions = sorted({UUID(found) for text in texts for found in ID.findall(text)})


def call_of(result: Message) -> tuple[Message | None, dict[str, str]]:
    """The call that a result answers, and its message."""
    calls = Message.objects.filter(session=result.session_id, seq__lt=result.seq, role=Role.ASSISTANT)
    message = calls.filter(tool_calls__contains=[{"id": result.tool_call_id}]).order_by("-seq").first()
    return message, next(one for one in message.tool_calls if one["id"] == result.tool_call_id) if message else {}


def scrub_late(messages: list[Message]) -> bool:
    """An agent often stores its turn only after it has searched for a fact and forgotten it."""
    if not (gone := tombstones.tombstoned({pk for message in messages for pk in message.mentions})):
        return False
    holding = [message for message in messages if gone.intersection(message.mentions)]
    signals.copies_arrived.send(None, messages=holding, ids=gone)  # what can still be restored is cut by its forgetting
    parts = Cut.objects.filter(message__in=holding).values_list("part", flat=True)
    scrub_ids(holding, gone - {UUID(pk) for part in parts for pk in part.get("ids", ())}, None)
    return True


def scrub(removed: Removed) -> None:
    copies = Message.objects.filter(is_tool_copy=True).unerased()
    scrub_ids(list(copies.filter(mentions__overlap=Value(removed.ids))), set(removed.ids), removed.forgetting_id)
    if removed.spellings:
        owned = copies.filter(owner=removed.owner_id).iterator()
        message_erasure.apply([cut for message in owned for cut in cuts_of_quotes(message, removed)])


def scrub_ids(messages: list[Message], ids: set[UUID], forgetting_id: UUID | None) -> None:
    """A result that holds one of our ids is ours, whatever its server was called."""
    cuts = []
    for result in messages:
        gone = set(map(str, ids.intersection(result.mentions)))
        if result.role != Role.TOOL or not gone:
            continue
        cuts.append(Cut(forgetting_id=forgetting_id, message_id=result.pk, part={"ids": sorted(gone)}))
        parsed = parse(result.original["content"])
        # A fact that was only listed as a neighbour is not what the call was about.
        about = {key: parsed[key] for key in parsed.keys() - {"related"}} if isinstance(parsed, dict) else parsed
        if holds(json.dumps(about), gone) and (call := call_of(result)[0]):
            cuts.append(Cut(forgetting_id=forgetting_id, message_id=call.pk, part={"call": result.tool_call_id}))
    message_erasure.apply(cuts)


def cuts_of_quotes(message: Message, removed: Removed) -> Iterator[Cut]:
    def cut(**part: object) -> Cut:
        return Cut(forgetting_id=removed.forgetting_id, message_id=message.pk, part=part)

    quotes = removed.quoted_in(message.original["content"], message.session_id) if message.role == Role.TOOL else []
    if quotes and is_ours(call_of(message)[1].get("name", "")):
        yield cut(quotes=quotes)
    for call in message.original["tool_calls"]:
        if is_ours(call["name"]) and (quotes := removed.quoted_in(call["arguments"], message.session_id)):
            yield cut(call=call["id"], quotes=quotes)
