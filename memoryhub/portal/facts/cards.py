"""What a page shows beside each fact."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from django.db.models import prefetch_related_objects

from core.accounts.actor import Actor
from core.accounts.labels import circle_names
from facts.models import SUPERSEDED, Fact, Status


@dataclass
class Card:
    fact: Fact
    circles: list[str]
    mine: bool

    @property
    def state(self) -> str:
        """Why it is not live, if it is not."""
        return {Status.ACTIVE.value: "", SUPERSEDED: "replaced"}.get(self.fact.state, self.fact.state)


def by_ids(actor: Actor, ids: Collection[str]) -> dict[str, Fact]:
    return {str(fact.pk): fact for fact in Fact.objects.viewable_by(actor).filter(pk__in=ids)}


def cards(actor: Actor, facts: Iterable[Fact]) -> list[Card]:
    rows = list(facts)
    prefetch_related_objects(rows, "owner")
    prefetch_related_objects([fact for fact in rows if fact.is_teammates_edit], "editor")
    names = circle_names(rows)
    return [
        Card(fact, sorted(names[pk] for pk in fact.circles if pk in names), fact.owner_id == actor.person.pk)
        for fact in rows
    ]
