"""Telling a new message from one that was sent before, and is stored or was forgotten."""

from collections.abc import Collection
from uuid import UUID, uuid4, uuid5

from core.accounts import tombstones
from sessions_app.models import Message, Session
from sessions_app.shapes import Incoming

MESSAGE_IDS = UUID("0d3c6f1e-5a52-4c0b-9a0e-6f7d1b2c8e41")


def message_id(session: Session, client_id: str) -> UUID:
    """Made from the key, not the session's id, so that it is the same after the session is erased and opened anew."""
    return uuid5(MESSAGE_IDS, f"{session.keyspace}/{session.key}/{client_id}")


def unseen_in(session: Session, batch: list[Incoming]) -> dict[UUID, Incoming]:
    by_id: dict[UUID, Incoming] = {}
    for incoming in batch:
        by_id.setdefault(message_id(session, incoming.id) if incoming.id else uuid4(), incoming)
    named = [pk for pk, incoming in by_id.items() if incoming.id]
    seen = tombstones.tombstoned(named).union(Message.objects.filter(pk__in=named).values_list("pk", flat=True))
    return {pk: incoming for pk, incoming in by_id.items() if pk not in seen}


def block(messages: Collection[Message]) -> None:
    """They are about to be forgotten, in whole or in part, and still have their text."""
    tombstones.add_tombstones(message.pk for message in messages)


def unblock(messages: Collection[Message]) -> None:
    """They have all their text back."""
    tombstones.remove_tombstones([message.pk for message in messages])
