"""A session's keys and values. Each key is a row, so writes to different keys never collide."""

from typing import Any
from uuid import UUID

from django.db import transaction

from core.accounts import tombstones
from core.accounts.actor import Actor
from core.accounts.people import checked_name
from core.api.formats import dumps
from core.errors import Invalid
from core.text.secrets import redact_json
from sessions_app import access, withholding
from sessions_app.copies import Removed
from sessions_app.models import FORGOTTEN, Note, Session

MAX_KEYS = 200
VALUE_BYTES = 64 * 1024


def read(actor: Actor, session: Session) -> dict[str, Any]:
    notes = session.notes if access.reads_whole(actor, session) else session.notes.filter(owner=actor.person)
    return dict(notes.order_by("key").values_list("key", "value"))


@transaction.atomic
def write(actor: Actor, session: Session, values: dict[str, Any]) -> int:
    """Set these keys; None removes one. Returns how many secrets were taken out."""
    access.require_member(actor, session.label)
    if len(values) > MAX_KEYS:
        raise too_many()
    if any(len(dumps(value)) > VALUE_BYTES for value in values.values()):
        raise Invalid(f"A value may be {VALUE_BYTES >> 10} KB at most.", "value")
    access.locked(session)
    values, redacted = redact_json(values)
    for key, value in values.items():
        if value is None:
            session.notes.filter(key=checked_name(key, "key")).delete()
        else:
            defaults = {"value": value, "owner": actor.person}
            session.notes.update_or_create(key=checked_name(key, "key"), defaults=defaults)
    if session.notes.count() > MAX_KEYS:
        raise too_many()
    return redacted


def too_many() -> Invalid:
    return Invalid(f"A scratchpad holds {MAX_KEYS} keys at most. Remove some.", "key")


def revealing(removed: Removed) -> list[Note]:
    notes = Note.objects.filter(owner=removed.owner_id) if removed.texts else Note.objects.none()
    stored = notes.exclude(value=FORGOTTEN).iterator()
    return [one for one in stored if removed.is_revealed_by(withholding.text_in({one.key: one.value}), one.session_id)]


def scrub(removed: Removed) -> None:
    for note in revealing(removed):
        in_key = removed.is_revealed_by(note.key, note.session_id)
        fields = {"value": note.value} | ({"key": note.key} if in_key else {})
        withholding.withhold(removed.forgetting_id, Note, note.session_id, note.owner_id, note.key, fields)
        if in_key:
            tombstones.add_tombstones([key_digest(note)])
            note.delete()
        else:
            Note.objects.filter(pk=note.pk).update(value=FORGOTTEN)


def key_digest(note: Note) -> UUID:
    """By this, a backup that is restored knows that the note was forgotten."""
    return tombstones.digest("note", note.session_id, note.key)


def restore(forgetting_id: UUID) -> None:
    """A key that has been written or removed since stays so."""
    for row in withholding.released(Note, forgetting_id):
        if "key" in row.fields:
            Note.objects.bulk_create([Note(session=row.session, owner=row.owner, **row.fields)], ignore_conflicts=True)
        else:
            Note.objects.filter(session=row.session_id, key=row.key, value=FORGOTTEN).update(**row.fields)
