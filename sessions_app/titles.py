"""Titles that give away what is forgotten."""

from uuid import UUID

from sessions_app import resends, withholding
from sessions_app.copies import Removed
from sessions_app.models import Session

NAMING = ("keyspace", "key", "circles", "owner_id")


def revealing(removed: Removed) -> list[Session]:
    if not removed.texts:
        return []
    titled = Session.objects.filter(owner=removed.owner_id).exclude(title="")
    return [session for session in titled.order_by("pk").only("title", *NAMING) if reveals(removed, session)]


def reveals(removed: Removed, session: Session) -> bool:
    # A title is often the start of the first message.
    start = session.title.rstrip(".… ").casefold()
    is_start = len(start) > 1 and any(text.casefold().startswith(start) for text in removed.said_in(session.pk))
    return is_start or removed.is_revealed_by(session.title, session.pk)


def scrub(removed: Removed) -> None:
    for session in revealing(removed):
        resends.block_title(session)
        withholding.withhold(removed.forgetting_id, Session, session.pk, removed.owner_id, "", {"title": session.title})
        Session.objects.filter(pk=session.pk).update(title="")


def restore(forgetting_id: UUID) -> None:
    """A session that has been given a new title keeps that."""
    for row in withholding.released(Session, forgetting_id):
        resends.unblock_title(Session(**{name: getattr(row.session, name) for name in NAMING}, **row.fields))
        Session.objects.filter(pk=row.session_id, title="").update(**row.fields)
