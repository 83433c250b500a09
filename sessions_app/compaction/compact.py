"""Rolling compaction. It adds a summary, and deletes and unindexes nothing."""

from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet, Sum, Window

from core.accounts.actor import Actor
from core.errors import Conflict, Invalid
from core.jobs.models import Job
from core.jobs.queue import enqueue
from core.providers import chat
from core.text.fence import unfenced
from core.text.secrets import redact
from core.text.tokens import estimate
from sessions_app import access, budget, extraction
from sessions_app.compaction import summaries
from sessions_app.models import Role, Session, Summary

KEPT_SHARE = 0.4  # of the budget, for the recent messages
SUMMARY_SHARE = 0.2
MAX_SUMMARY_TOKENS = 1_000
ASSUMED_BUDGET = 8_000
CALLS_PER_RUN = 6


def run(job: Job) -> bool:
    session = Session.objects.filter(pk=job.subject).first()
    if not session:
        return False
    previous = budget.latest_summary(session)
    start = previous.through_seq if previous else 0
    wanted = max(session.compact_through, boundary(session) if budget.is_near(session) else 0)
    if wanted <= start:
        return False
    through = within_one_run(session, start, wanted) if chat.configured() else wanted
    with job.writing():
        job.count(rescued=0, tokens_saved=0)
        job.result["rescuing"] = job.result.get("rescuing", 0) + rescue(access.locked(session), through)

    text = fold(job, session, previous, through)
    with job.writing():
        current = access.locked(session)
        # Another summary came first, or a message was forgotten meanwhile: this one is of no use.
        if (current.epoch, current.revision) != (session.epoch, session.revision):
            return True
        summary = add(current, through, text, "model" if chat.configured() else "extract", job.result.pop("rescuing"))
        job.count(rescued=summary.rescued, tokens_saved=summary.tokens_saved)
        job.result |= {"epoch": summary.epoch, "through_seq": through}
    return True


def boundary(session: Session) -> int:
    """The last seq to summarise, so that what follows fits its share and starts with no tool result."""
    share = KEPT_SHARE * (session.budget_tokens or ASSUMED_BUDGET)
    newest_first = session.messages.order_by("-seq").values_list("seq", "role", "tokens")
    first_kept, used = None, 0
    for seq, role, tokens in newest_first.iterator(chunk_size=500):
        used += tokens
        if first_kept and used > share:
            break
        if role != Role.TOOL:
            first_kept = seq
    return (first_kept or 1) - 1


def within_one_run(session: Session, start: int, wanted: int) -> int:
    """A long backlog is folded in several runs, each of which ends well inside the worker's time limit."""
    span = session.messages.filter(seq__gt=start, seq__lte=wanted).exclude(role=Role.TOOL)
    summed: QuerySet[Any] = span.annotate(so_far=Window(Sum("tokens"), order_by="seq")).order_by("seq")
    over = summed.filter(so_far__gt=CALLS_PER_RUN * settings.LLM_INPUT_TOKENS).values_list("seq", flat=True)
    return next((seq - 1 for seq in over[:2] if seq - 1 > start), wanted)


def fold(job: Job, session: Session, previous: Summary | None, through: int) -> str:
    text, start = (previous.content, previous.through_seq) if previous else ("", 0)
    tokens = min(MAX_SUMMARY_TOKENS, int(SUMMARY_SHARE * (session.budget_tokens or ASSUMED_BUDGET)))
    messages = session.messages.filter(seq__gt=start, seq__lte=through).order_by("seq").iterator(chunk_size=100)
    if not chat.configured():
        return summaries.by_extract(text, messages, tokens)
    for chunk in list(summaries.chunks(messages)):
        text = summaries.by_model(text, chunk, tokens, job.spend)
    return text


def rescue(session: Session, through: int) -> int:
    return extraction.queue(session, through, rescue=True)


def add(session: Session, through: int, text: str, written_by: str, rescued: int) -> Summary:
    """The session is locked."""
    before = session.context_tokens
    session.epoch += 1
    summary = session.summaries.create(
        epoch=session.epoch, through_seq=through, content=text, written_by=written_by, rescued=rescued, tokens_saved=0
    )
    budget.recount(session)
    session.save()
    summary.tokens_saved = before - session.context_tokens
    summary.save(update_fields=["tokens_saved"])
    return summary


@transaction.atomic
def request(actor: Actor, handle: str, through_seq: int | None = None) -> UUID:
    """Compact now, whatever the budget. Returns the job's id."""
    session = access.locked(access.find_writable(actor, handle))
    check_seq(session, through_seq)
    session.compact_through = max(session.compact_through, through_seq or boundary(session))
    session.save(update_fields=["compact_through"])
    return enqueue("compact", session.pk, actor.person.pk)


@transaction.atomic
def about_to_compact(actor: Actor, handle: str) -> int:
    """For an agent that compacts by itself. Returns how many messages were queued to be learnt from."""
    session = access.locked(access.find_writable(actor, handle))
    return rescue(session, session.last_seq)


@transaction.atomic
def supply(
    actor: Actor, handle: str, summary: str, through_seq: int | None = None, expected_epoch: int | None = None
) -> Summary:
    """Store a summary that the agent wrote, of everything up to `through_seq`."""
    session = access.locked(access.find_writable(actor, handle))
    check_seq(session, through_seq)
    through, previous = through_seq or session.last_seq, budget.latest_summary(session)
    if expected_epoch not in (None, session.epoch):
        raise Conflict(f"The session is at epoch {session.epoch}: another summary came first.", "expected_epoch")
    if through <= (previous.through_seq if previous else 0):
        raise Conflict("There is no message up to there that the latest summary does not cover.", "through_seq")
    text = redact(unfenced(summary))[0]
    if not estimate(text.strip()):
        raise Invalid("A summary needs text of its own.", "summary")
    return add(session, through, text, "agent", rescue(session, through))


def check_seq(session: Session, through_seq: int | None) -> None:
    if through_seq and through_seq > session.last_seq:
        raise Invalid(f"This session ends at seq {session.last_seq}.", "through_seq")
