"""When a session's messages are queued to be learnt from. `extracted_seq` only moves on, so each is queued once."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet, Sum
from django.utils import timezone

from core.jobs.housekeeping import every_minute
from core.providers import chat
from sessions_app import signals
from sessions_app.models import Message, Session

IDLE = timedelta(minutes=30)
MIN_UNREAD_SHARE = 0.75  # of what one model call takes


def unread(session: Session, through_seq: int) -> QuerySet[Message]:
    return session.messages.filter(seq__gt=session.extracted_seq, seq__lte=through_seq).spoken().unforgotten()


def queue(session: Session, through_seq: int, rescue: bool = False) -> int:
    """Queue the locked session's unread messages up to here, and return how many there are.

    With `rescue`, they are about to leave the agent's context.
    """
    if not chat.configured() or through_seq <= session.extracted_seq:
        return 0
    if count := unread(session, through_seq).count():
        signals.ready_for_extraction.send(
            None, session=session, after_seq=session.extracted_seq, through_seq=through_seq, rescue=rescue
        )
    session.extracted_seq = through_seq
    session.save(update_fields=["extracted_seq"])
    return count


def queue_if_enough(session: Session) -> None:
    if chat.configured():
        tokens = unread(session, session.last_seq).aggregate(sum=Sum("tokens", default=0))["sum"]
        if tokens >= MIN_UNREAD_SHARE * settings.LLM_INPUT_TOKENS:
            queue(session, session.last_seq)


@every_minute
def queue_idle() -> None:
    if not chat.configured():
        return
    idle = Session.objects.filter(last_seq__gt=F("extracted_seq"), appended_at__lt=timezone.now() - IDLE)
    for pk in idle.values_list("pk", flat=True):
        with transaction.atomic():
            for session in idle.filter(pk=pk).select_for_update(no_key=True):
                queue(session, session.last_seq)
