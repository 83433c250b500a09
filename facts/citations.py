"""Which messages a fact came from.

A chat model names them when it learns a fact. For one that an agent remembered, they are worked out from its episode:
on request at first, since the turn may not be stored yet, and an hour later once and for all, by a job.
"""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import QuerySet, Subquery, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from core.accounts.actor import Actor
from core.jobs.housekeeping import every_minute
from core.jobs.models import Job
from core.jobs.queue import enqueue
from core.locks import lock_person
from core.providers.errors import ProviderDown
from core.search.similarity import Similarity
from facts.evidence import sources
from facts.evidence.signs import Signs
from facts.evidence.wording import Statement
from facts.models import Episode, Fact
from sessions_app.models import Message, Session

EPISODES_PER_RUN = 50
MAX_ON_REQUEST = 3  # episodes of one fact, which may have been repeated many times
Citation = Fact.sources.through


def signs_of(fact: Fact, similarity: Similarity) -> Signs:
    return Signs(Statement(fact.content, [fact.owner.name]), similarity)


def occasion_of(episode: Episode, fact: Fact) -> sources.Occasion:
    older = fact.supersedes.values_list("content", flat=True) if fact.version > 1 else []
    corrected = [Statement(text, [fact.owner.name]) for text in older]
    return sources.Occasion(
        episode.created_at, episode.calling_session_id, episode.calling_seq, fact.project, corrected
    )


def place_of(actor: Actor) -> dict[str, Any]:
    """The fields of an episode from which its source is found."""
    seq = Subquery(Session.objects.filter(pk=actor.session_id).values("last_seq")) if actor.session_id else None
    return {"calling_session_id": actor.session_id, "calling_seq": seq}


def uncited() -> QuerySet[Episode]:
    return Episode.objects.filter(is_cited=False, fact__isnull=False)


def cited(facts: Collection[Fact], similarity: Similarity) -> dict[UUID, set[UUID]]:
    """The ids of each fact's sources, whoever may read them."""
    found, by_id = stored(facts), {fact.pk: fact for fact in facts}
    place = Window(RowNumber(), partition_by="fact", order_by="created_at")
    for episode in uncited().filter(fact__in=by_id).annotate(place=place).filter(place__lte=MAX_ON_REQUEST):
        if episode.fact_id:
            found[episode.fact_id] |= source_of(episode, by_id[episode.fact_id], similarity)
    return found


def pending_in(session: Session) -> list[UUID]:
    """Facts that were remembered with no session, and have their source in this one, which is not stored yet."""
    span = (session.created_at - sources.RECENT, session.appended_at + sources.RECENT)
    episodes = uncited().filter(owner=session.owner_id, calling_session=None, created_at__range=span)
    newest = episodes.select_related("fact__owner").order_by("-created_at")[:EPISODES_PER_RUN]
    found = cited([episode.fact for episode in newest if episode.fact], Similarity())
    here = set(session.messages.filter(pk__in=set().union(*found.values())).values_list("pk", flat=True))
    return [fact_id for fact_id, ids in found.items() if ids & here]


def stored(facts: Collection[Fact]) -> dict[UUID, set[UUID]]:
    found: dict[UUID, set[UUID]] = {fact.pk: set() for fact in facts}
    rows = Citation.objects.filter(fact__in=found).exclude(pk__in=by_words_alone(uncited().filter(fact__in=found)))
    for fact_id, message_id in rows.values_list("fact", "message"):
        found[fact_id].add(message_id)
    return found


def by_words_alone(episodes: QuerySet[Episode]) -> list[int]:
    """0.1.0 recorded no seq, and cited whichever messages of the session shared most of a fact's words."""
    places = set(episodes.filter(calling_seq=None).exclude(calling_session=None).values_list("fact", "calling_session"))
    rows = Citation.objects.filter(fact__in=[fact_id for fact_id, _ in places])
    return [pk for pk, *place in rows.values_list("pk", "fact", "message__session") if tuple(place) in places]


def source_of(episode: Episode, fact: Fact, similarity: Similarity) -> set[UUID]:
    """The person's message stands for the exchange, unless only a reply shows the fact."""
    signs = signs_of(fact, similarity)
    found = sources.find(signs, episode.owner_id, occasion_of(episode, fact))
    return {sources.clearest(signs, exchange).pk for exchange in found.exchanges}


def due() -> QuerySet[Episode]:
    return uncited().filter(created_at__lt=timezone.now() - sources.RECENT)


@every_minute
def queue_due() -> None:
    for owner_id in due().values_list("owner", flat=True).distinct():
        enqueue("cite", owner_id, owner_id)


def store(job: Job) -> bool:
    similarity = Similarity()
    batch = due().filter(owner=job.owner_id).select_related("fact__owner").order_by("created_at")[:EPISODES_PER_RUN]
    found = {episode.pk: source_of(episode, episode.fact, similarity) for episode in batch if episode.fact}
    if similarity.degraded:
        raise ProviderDown("The embedder is unavailable.")
    with job.writing():
        lock_person(int(job.subject))
        episodes = uncited().filter(pk__in=found)  # less what was erased meanwhile
        Citation.objects.filter(pk__in=by_words_alone(episodes)).delete()
        kept = set(Message.objects.filter(pk__in=set().union(*found.values())).values_list("pk", flat=True))
        rows = [Citation(fact_id=one.fact_id, message_id=pk) for one in episodes for pk in found[one.pk] & kept]
        Citation.objects.bulk_create(rows, ignore_conflicts=True)
        episodes.update(is_cited=True)
    return len(found) == EPISODES_PER_RUN
