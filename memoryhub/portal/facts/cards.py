"""Which facts a person can open, and what a page shows beside each."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from django.db.models import Q, prefetch_related_objects
from django.utils import timezone

from core.accounts.actor import Actor
from core.accounts.labels import circle_names
from facts.models import Fact, FactQuerySet, Status


@dataclass
class Card:
    fact: Fact
    circles: list[str]
    mine: bool

    @property
    def state(self) -> str:
        """Why it is not live, if it is not."""
        if self.fact.status != Status.ACTIVE:
            return self.fact.status
        if self.fact.superseded_at:
            return "replaced"
        return "expired" if self.fact.valid_until and self.fact.valid_until <= timezone.now() else ""


def viewable(actor: Actor) -> FactQuerySet:
    """A fact that is not active shows only to those who may bring it back."""
    editable = Q(owner=actor.person) | Q(circles__contained_by=sorted(actor.direct_circles))
    return Fact.objects.visible_to(actor).filter(Q(status=Status.ACTIVE) | editable)


def by_ids(actor: Actor, ids: Collection[str]) -> dict[str, Fact]:
    return {str(fact.pk): fact for fact in viewable(actor).filter(pk__in=ids)}


def cards(actor: Actor, facts: Iterable[Fact]) -> list[Card]:
    rows = list(facts)
    prefetch_related_objects(rows, "owner")
    names = circle_names(rows)
    return [
        Card(fact, sorted(names[pk] for pk in fact.circles if pk in names), fact.owner_id == actor.person.pk)
        for fact in rows
    ]
