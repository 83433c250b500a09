"""Finding facts."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Q, QuerySet

from core.accounts.actor import Actor
from core.errors import NotFound
from core.search import engine
from core.search.similarity import Similarity
from facts import citations, receipts, versions
from facts.models import Episode, Fact, FactQuerySet
from sessions_app.models import Message, Session


@dataclass(frozen=True)
class Found(engine.Results[Fact]):
    upcoming: list[Fact]  # corrections that match too, but hold only from a later date


def no_fact(field: str = "id") -> NotFound:
    return NotFound("There is no such fact.", field)


def one_of(facts: QuerySet[Fact], fact_id: UUID, field: str = "id") -> Fact:
    if fact := facts.filter(pk=fact_id).first():
        return fact
    raise no_fact(field)


def live(actor: Actor, fact_id: UUID, field: str = "id") -> Fact:
    return one_of(Fact.objects.visible_to(actor).live(), fact_id, field)


def narrowed(facts: FactQuerySet, *, kinds: Collection[str] = (), tags: Collection[str] = ()) -> FactQuerySet:
    """Facts of any of the kinds, with all of the tags."""
    if kinds:
        facts = facts.filter(kind__in=kinds)
    return facts.filter(tags__contains=list(tags)) if tags else facts


def search(
    actor: Actor,
    query: str,
    *,
    limit: int = 10,
    kinds: Collection[str] = (),
    tags: Collection[str] = (),
    project: str = "",
    as_of: datetime | None = None,
) -> Found:
    facts = Fact.objects.visible_to(actor.in_project(project)).true_at(as_of)
    facts = narrowed(facts, kinds=kinds, tags=tags)
    results = engine.search(facts, query, limit=limit, zone=actor.person.zone)
    ahead = [hit.row.pk for hit in results.hits if not (as_of or hit.row.has_begun)]
    if upcoming := list(facts.filter(pk__in=ahead).upcoming().order_by("valid_from")) if ahead else []:
        holding = facts.exclude(pk__in=facts.upcoming().values("pk"))
        results = engine.search(holding, query, limit=limit, zone=actor.person.zone)
    receipts.leave(actor, "search", (fact.pk for fact in [*(hit.row for hit in results.hits), *upcoming]))
    return Found(results.hits, results.degraded, upcoming)


def history(actor: Actor, fact_id: UUID) -> list[Fact]:
    """The versions that the actor may read, oldest first."""
    readable = Fact.objects.visible_to(actor).with_history()
    family = versions.family(one_of(readable, fact_id))
    return list(readable.filter(pk__in=family).order_by("valid_from", "version"))


def sources(actor: Actor, fact: Fact) -> QuerySet[Message]:
    """Reading a fact gives no right to read what it came from."""
    cited = citations.cited([fact], Similarity())[fact.pk]
    return Message.objects.visible_to(actor).filter(pk__in=cited).select_related("session").order_by("at", "seq")


def said_in(actor: Actor, session: Session) -> FactQuerySet:
    """The facts, in any state, that were remembered in a session or learnt from it."""
    remembered = Episode.objects.filter(calling_session=session).values("fact")
    cited = citations.Citation.objects.filter(message__session=session).values("fact")
    came_from_it = Q(session=session) | Q(pk__in=remembered) | Q(pk__in=cited) | Q(pk__in=citations.pending_in(session))
    return Fact.objects.viewable_by(actor).filter(came_from_it)
