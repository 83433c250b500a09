"""When a stretch of a session becomes an episode. `extracted_seq` only moves on, so each message is in one."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet, Sum
from django.dispatch import receiver
from django.utils import timezone

from facts.models import Episode
from memoryhub.accounts.actor import Actor
from memoryhub.accounts.labels import Label
from memoryhub.jobs.chores import housekeeping
from memoryhub.jobs.queue import enqueue
from memoryhub.locks import lock_person
from memoryhub.providers import chat
from sessions_app import access, capture, lifecycle, signals
from sessions_app.models import Message, Session, Status
from sessions_app.shapes import Incoming

IDLE = timedelta(minutes=30)
ENOUGH = 0.75  # of what one model call takes


def unread(session: Session, through_seq: int) -> QuerySet[Message]:
    return session.messages.filter(seq__gt=session.extracted_seq, seq__lte=through_seq).spoken().unforgotten()


def cut(session: Session, through_seq: int, rescue: bool = False) -> int:
    """Queue the locked session's unread messages up to here, and return how many there are."""
    if not chat.configured() or through_seq <= session.extracted_seq:
        return 0
    if count := unread(session, through_seq).count():
        episode = Episode.objects.create(
            owner_id=session.owner_id,
            session=session,
            read_seq=session.extracted_seq,
            last_seq=through_seq,
            rescue=rescue,
        )
        enqueue("ingest", episode.pk, session.owner_id)
    session.extracted_seq = through_seq
    session.save(update_fields=["extracted_seq"])
    return count


@receiver(signals.finished)
def when_finished(session: Session, **kwargs: Any) -> None:
    cut(session, session.last_seq)


@receiver(signals.compacting)
def when_compacting(session: Session, through_seq: int, **kwargs: Any) -> int:
    return cut(session, through_seq, rescue=True)


@receiver(signals.appended)
def when_enough_is_unread(session: Session, **kwargs: Any) -> None:
    if chat.configured():
        tokens = unread(session, session.last_seq).aggregate(sum=Sum("tokens", default=0))["sum"]
        if tokens >= ENOUGH * settings.LLM_INPUT_TOKENS:
            cut(session, session.last_seq)


@receiver(housekeeping)
def when_idle(**kwargs: Any) -> None:
    if not chat.configured():
        return
    idle = Session.objects.filter(last_seq__gt=F("extracted_seq"), appended_at__lt=timezone.now() - IDLE)
    for pk in idle.values_list("pk", flat=True):
        with transaction.atomic():
            for session in idle.filter(pk=pk).select_for_update(no_key=True):
                cut(session, session.last_seq)


@transaction.atomic
def submit_run(actor: Actor, pk: UUID, label: Label, messages: list[Incoming], **details: Any) -> dict[str, Any]:
    """Store a finished run as a session of its own, so that it is searchable with or without a chat model."""
    lock_person(actor.person.pk)
    if first := Episode.objects.filter(pk=pk).first():
        return dict(first.reply)
    session, _ = access.open_session(actor, f"run:{pk.hex}", label, **details)
    appended = capture.append(actor, session.key, messages, learn=not chat.configured())
    lifecycle.update(actor, session.key, status=Status.FINISHED)
    job = str(enqueue("ingest", pk, actor.person.pk)) if chat.configured() else None
    reply = {"episode": str(pk), "session": session.key, "job": job, "redacted": appended.redacted}
    Episode.objects.create(id=pk, owner=actor.person, session=session, last_seq=appended.last_seq, reply=reply)
    return reply
