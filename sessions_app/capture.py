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
from sessions_app import access, budget, extraction, passages, resends, signals, tool_copies
from sessions_app.models import Message, Session, Status
from sessions_app.shapes import Incoming
from sessions_app.turns import Turn, incoming_turns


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

    sent = [incoming_turns(session, actor.person, incoming) for incoming in batch]
    fates = resends.sort_out(session, actor.person, sent)
    unseen = {pk: turns for pk, turns in zip(fates, sent, strict=True) if isinstance(pk, UUID)}
    # A resend of what was stored is no conflict: the first reply may have been lost.
    if expected_seq not in (None, session.last_seq) and (unseen or not batch):
        raise Conflict(f"The session is at seq {session.last_seq}. Read what is new and try again.", "expected_seq")
    messages = [row for pk, turns in unseen.items() for row in rows_for(session, pk, turns)]
    redacted = sum(turn.safe.secrets for turns in unseen.values() for turn in turns)
    if messages:
        store(session, messages, learn)
        signals.appended.send(None, actor=actor, session=session, messages=messages)
        extraction.queue_if_enough(session)
    return Appended(len(unseen), len(batch) - len(unseen), session.last_seq, redacted)


def rows_for(session: Session, pk: UUID, turns: list[Turn]) -> Iterator[Message]:
    at = turns[0].at or timezone.now()
    for number, turn in enumerate(turns):
        yield Message(
            id=uuid5(pk, str(number)) if number else pk,
            client_id=turn.client_id,
            session=session,
            owner_id=turn.owner_id,
            speaker=turn.safe.speaker,
            at=at,
            utc_offset=(at.utcoffset() or timedelta()) // timedelta(minutes=1),
            **vars(turn.safe.part),
            **session.label.columns,
        )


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
