"""Imported history goes to a chat model only when its owner asks, having seen what that would take."""

from dataclasses import dataclass

from django.conf import settings
from django.db import transaction
from django.db.models import OuterRef, Subquery, Sum

from core.accounts.actor import Actor
from core.errors import Conflict
from core.events import emit
from core.jobs.models import Job, NotYet
from core.jobs.queue import enqueue
from core.locks import lock_person
from core.providers import chat
from core.text import tokens
from facts.ingest import extraction_context, prompts
from facts.models import Episode
from memoryhub.transfer.events import LearningRequested
from memoryhub.transfer.models import Backlog
from sessions_app.models import Message

# What each call carries besides the messages: the instructions and, at most, these known facts.
OVERHEAD = tokens.estimate(prompts.EXTRACT) + extraction_context.MAX_KNOWN * extraction_context.KNOWN_TOKENS
FILL = 0.8  # of a call, as messages are not split to fill one
AT_ONCE = 2


@dataclass
class Estimate:
    sessions: int
    calls: int
    tokens: int
    through: int  # the last stretch that it covers

    def __str__(self) -> str:
        return f"about {self.tokens:,} input tokens in {self.calls:,} call{'s' * (self.calls != 1)}"


def estimate(actor: Actor) -> Estimate | None:
    stretch = Message.objects.filter(
        session=OuterRef("session"), seq__gt=OuterRef("after_seq"), seq__lte=OuterRef("last_seq")
    )
    summed = stretch.spoken().unforgotten().values("session").annotate(sum=Sum("tokens")).values("sum")
    waiting = Backlog.objects.visible_to(actor).filter(requested=False).annotate(size=Subquery(summed))
    rows = [row for row in waiting.values_list("pk", "session", "size") if row[2]]
    if not rows:
        return None
    calls = sum(-(-size // int(FILL * settings.LLM_INPUT_TOKENS)) for _, _, size in rows)
    total = sum(size for _, _, size in rows) + calls * OVERHEAD
    return Estimate(len({session for _, session, _ in rows}), calls, total, max(pk for pk, _, _ in rows))


@transaction.atomic
def request(actor: Actor, through: int) -> None:
    """`through` comes from the estimate that the person saw, so what was imported since is not included."""
    if not chat.configured():
        raise Conflict("No chat model is configured. Set MEMORYHUB_LLM_MODEL.")
    lock_person(actor.person.pk)
    if count := Backlog.objects.visible_to(actor).filter(requested=False, pk__lte=through).update(requested=True):
        enqueue("learn", actor.person.pk, actor.person.pk)
        emit(LearningRequested(actor, stretches=count))


@transaction.atomic
def stop(actor: Actor) -> None:
    """The stretches that the model has begun are finished. The others wait for another request."""
    lock_person(actor.person.pk)
    Backlog.objects.visible_to(actor).update(requested=False)


def feed(job: Job) -> bool:
    """Queue a few stretches at a time, oldest first, so that what is said live never waits behind years of history."""
    requested = Backlog.objects.filter(owner=job.owner_id, requested=True)
    if not job.owner_id or not requested.exists():
        return False
    if Job.objects.unfinished().filter(kind="ingest", owner=job.owner_id).count() >= AT_ONCE:
        job.waits = min(job.waits, 1)  # look again soon: this is no provider that is down
        raise NotYet("It waits for the model to finish earlier conversations.")
    with job.writing():
        lock_person(job.owner_id)
        if stretch := requested.order_by("session__created_at", "after_seq").first():
            episode = Episode.objects.create(
                owner_id=job.owner_id,
                session_id=stretch.session_id,
                read_seq=stretch.after_seq,
                last_seq=stretch.last_seq,
            )
            enqueue("ingest", episode.pk, job.owner_id)
            stretch.delete()
            job.count(done=1)
            job.result["total"] = job.result["done"] + requested.count()
    return True
