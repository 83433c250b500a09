"""Making an episode of a stretch of a session, or of a finished run."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.dispatch import receiver

from core.accounts.actor import Actor
from core.accounts.labels import Label
from core.jobs.queue import enqueue
from core.locks import lock_person
from core.providers import chat
from facts.models import Episode
from sessions_app import access, capture, lifecycle, signals
from sessions_app.models import Session, Status
from sessions_app.shapes import Incoming


@receiver(signals.ready_for_extraction)
def queue_stretch(session: Session, after_seq: int, through_seq: int, rescue: bool, **kwargs: Any) -> None:
    episode = Episode.objects.create(
        owner_id=session.owner_id, session=session, read_seq=after_seq, last_seq=through_seq, rescue=rescue
    )
    enqueue("ingest", episode.pk, session.owner_id)


@transaction.atomic
def submit_run(
    actor: Actor, pk: UUID, digest: UUID | None, label: Label, messages: list[Incoming], **details: Any
) -> dict[str, Any]:
    """Store a finished run as a session of its own, so that it is searchable with or without a chat model."""
    lock_person(actor.person.pk)
    if first := Episode.objects.filter(pk=pk).first():
        return dict(first.reply)
    session, _ = access.open_session(actor, f"run:{pk.hex}", label, **details)
    appended = capture.append(actor, session.key, messages, learn=not chat.configured())
    lifecycle.update(actor, session.key, status=Status.FINISHED)
    job = str(enqueue("ingest", pk, actor.person.pk)) if chat.configured() else None
    reply = {"episode": str(pk), "session": session.key, "job": job, "redacted": appended.redacted}
    Episode.objects.create(
        id=pk, owner=actor.person, session=session, last_seq=appended.last_seq, reply=reply, digest=digest
    )
    return reply
