"""Appending messages to a session."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID, uuid5

from django.db import transaction
from django.utils import timezone

from core.accounts.actor import Actor
from core.errors import Conflict
from core.locks import lock_person
from core.text.secrets import redact
from sessions_app import access, budget, extraction, passages, resends, signals, tool_copies
from sessions_app.models import Message, Role, Session, Status
from sessions_app.shapes import MAX_NAME_LENGTH, Incoming, Part, made_safe
from sessions_app.turns import speaker_of


@dataclass
class Appended:
    accepted: int
    duplicates: int
    last_seq: int
    redacted: int


@transaction.atomic
def append(
    actor: Actor, handle: str, batch: list[Incoming], *, expected_seq: int | None = None, learn: bool = True
) -> Appended:
    """Store the messages that the session has not seen. With `learn` off, no chat model is offered them."""
    lock_person(actor.person.pk)
    session = access.look_up(actor, handle) or access.open_session(actor, handle)[0]
    access.require_member(actor, session.label)
    session = access.locked(session)

    fates = resends.sort_out(session, actor.person, batch)
    unseen = {pk: incoming for pk, incoming in zip(fates, batch, strict=True) if isinstance(pk, UUID)}
    # A resend of what was stored is no conflict: the first reply may have been lost.
    if expected_seq not in (None, session.last_seq) and (unseen or not batch):
        raise Conflict(f"The session is at seq {session.last_seq}. Read what is new and try again.", "expected_seq")
    messages = [row for pk, incoming in unseen.items() for row in rows_for(actor, session, pk, incoming)]
    redacted = sum(map(make_safe, messages))
    if messages:
        store(session, messages, learn)
        signals.appended.send(None, actor=actor, session=session, messages=messages)
        extraction.queue_if_enough(session)
    return Appended(len(unseen), len(batch) - len(unseen), session.last_seq, redacted)


def rows_for(actor: Actor, session: Session, pk: UUID, incoming: Incoming) -> Iterator[Message]:
    at = incoming.at or timezone.now()
    for number, part in enumerate(incoming.parts):
        yield Message(
            id=uuid5(pk, str(number)) if number else pk,
            client_id="" if number else incoming.id,
            session=session,
            owner_id=actor.person.pk,
            speaker=speaker_of(session, actor.person, incoming, part),
            at=at,
            utc_offset=(at.utcoffset() or timedelta()) // timedelta(minutes=1),
            **vars(part),
            **session.label.columns,
        )


def make_safe(message: Message) -> int:
    """Take out secrets and our own injected blocks. Returns how many secrets there were."""
    part, in_part = made_safe(Part(Role(message.role), message.content, message.tool_calls))
    speaker, in_speaker = redact(message.speaker)
    message.content, message.tool_calls, message.speaker = part.content, part.tool_calls, speaker[:MAX_NAME_LENGTH]
    return in_part + in_speaker


def store(session: Session, messages: list[Message], learn: bool, in_bulk: bool = False) -> None:
    all_read = session.extracted_seq == session.last_seq
    for message in messages:
        session.last_seq = message.seq = session.last_seq + 1
        message.tokens = budget.tokens_of(message)
    tool_copies.mark(session, messages)
    Message.objects.bulk_create(messages)
    passages.index(messages, in_bulk)

    newest = max(message.at for message in messages)
    session.last_message_at = newest if messages[0].seq == 1 else max(newest, session.last_message_at)
    session.appended_at, session.status = timezone.now(), Status.ACTIVE
    session.context_tokens += sum(message.tokens for message in messages)
    if all_read and not learn:
        session.extracted_seq = session.last_seq
    session.save()
    if tool_copies.scrub_late(messages):
        session.refresh_from_db()
    budget.compact_if_near(session)
