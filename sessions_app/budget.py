"""How much of an agent's context a session takes, and when that calls for compaction."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import QuerySet, Sum

from core.jobs.queue import enqueue
from core.text.tokens import estimate
from sessions_app.models import Message, Session, Summary

NEAR = 0.85
FRAMING_TOKENS = 8  # what a vendor spends on the role and the markup of a message or tool call


def tokens_of(message: Message) -> int:
    calls = sum(FRAMING_TOKENS + estimate(" ".join(call.values())) for call in message.tool_calls)
    return FRAMING_TOKENS + calls + estimate(f"{message.speaker} {message.tool_call_id} {message.text}")


def latest_summary(session: Session | UUID) -> Summary | None:
    return Summary.objects.filter(session=session).order_by("-epoch").first()


def recount(session: Session) -> None:
    summary = latest_summary(session)
    recent = session.messages.filter(seq__gt=summary.through_seq if summary else 0)
    session.context_tokens = recent.aggregate(sum=Sum("tokens", default=0))["sum"]
    session.context_tokens += estimate(summary.content) if summary else 0


def is_near(session: Session) -> bool:
    return session.budget_tokens is not None and session.context_tokens >= NEAR * session.budget_tokens


def compact_if_near(session: Session) -> None:
    if is_near(session):
        enqueue("compact", session.pk, session.owner_id)


def earliest_seqs(messages: Iterable[Message]) -> dict[UUID, int]:
    return {message.session_id: message.seq for message in sorted(messages, key=lambda one: -one.seq)}


def text_changed(messages: Iterable[Message]) -> None:
    """Drop our summaries that were built on these messages' old text. For an agent's, see `summary_copies`."""
    earliest = earliest_seqs(messages)
    for session in Session.objects.filter(pk__in=earliest).order_by("pk").select_for_update(no_key=True):
        covering = session.summaries.filter(through_seq__gte=earliest[session.pk])
        drop_summaries(session, covering.exclude(written_by="agent"))


def drop_summaries(session: Session, dropped: QuerySet[Summary]) -> None:
    """They are written again. The session is locked."""
    if covered := list(dropped.values_list("through_seq", flat=True)):
        dropped.delete()
        session.compact_through = max(session.compact_through, *covered)
        enqueue("compact", session.pk, session.owner_id)
    session.revision += 1
    recount(session)
    session.save()
