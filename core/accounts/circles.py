"""Managing circles. Each change reports who gains access by it, and who loses it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.db import transaction

from core.accounts import nesting
from core.accounts.actor import Manager, require_manager
from core.accounts.events import CircleAdded, CircleDeleted, CircleJoined, CircleLeft, CircleNested, CircleUnnested
from core.accounts.models import EVERYONE, Circle, Person
from core.accounts.people import checked_name
from core.errors import Invalid, NotFound
from core.events import emit


@dataclass(frozen=True)
class AccessChange:
    """By circle name, the names of the people who can now read it, and of those who no longer can."""

    gained: dict[str, list[str]]
    lost: dict[str, list[str]]


def named(name: str, namespace_id: int | None = None, field: str = "circle") -> Circle:
    if circle := Circle.objects.filter(name=checked_name(name, field, 100), namespace=namespace_id).first():
        return circle
    raise NotFound(f"There is no circle called {name}.", field)


@transaction.atomic
def add(manager: Manager, name: str, namespace_id: int | None = None) -> Circle:
    """Return the circle of this name, which is created if need be."""
    require_manager(manager, namespace_id)
    circle, created = Circle.objects.get_or_create(name=checked_name(name, max_length=100), namespace_id=namespace_id)
    if created:
        emit(CircleAdded(manager, circle=circle.name))
    return circle


@transaction.atomic
def change(
    manager: Manager,
    circle: Circle,
    *,
    add_members: Collection[Person] = (),
    remove_members: Collection[Person] = (),
    add_contains: Collection[Circle] = (),
    remove_contains: Collection[Circle] = (),
) -> AccessChange:
    require_manager(manager, circle.namespace_id)
    if circle.is_everyone and add_contains:
        raise Invalid(f"Everyone is in `{EVERYONE}`, so it may contain no other circle.", "contains")
    added: list[Person | Circle] = [*add_members, *add_contains]
    if any(other.namespace_id != circle.namespace_id for other in added):
        raise Invalid("A circle holds only people and circles of its own namespace.", "members")

    affected = nesting.inside([circle.pk, *(inner.pk for inner in add_contains)])
    # A change of members concerns those people alone; a change of nesting, everyone who reads this circle.
    people = None if add_contains or remove_contains else [*add_members, *remove_members]
    before = readers(affected, people)
    circle.members.add(*add_members)
    circle.members.remove(*remove_members)
    circle.contains.add(*add_contains)
    circle.contains.remove(*remove_contains)
    after = readers(affected, people)

    for membership, persons in ((CircleJoined, add_members), (CircleLeft, remove_members)):
        for person in persons:
            emit(membership(manager, person.pk, circle=circle.name))
    for containment, inners in ((CircleNested, add_contains), (CircleUnnested, remove_contains)):
        for inner in inners:
            emit(containment(manager, circle=circle.name, contains=inner.name))
    return AccessChange(by_circle(after - before), by_circle(before - after))


@transaction.atomic
def delete(manager: Manager, circle: Circle) -> None:
    """What was shared with the circle stays with its owners. Ids are never reused, so no later circle inherits it."""
    require_manager(manager, circle.namespace_id)
    if circle.is_everyone:
        raise Invalid(f"New accounts join `{EVERYONE}`, so it cannot be deleted.", "name")
    emit(CircleDeleted(manager, circle=circle.name))
    circle.delete()


def readers(circles: Collection[int], among: Collection[Person] | None = None) -> set[tuple[str, str]]:
    """Pairs of a circle's name and the name of someone who can read it."""
    pairs: set[tuple[str, str]] = set()
    people = Person.objects.filter(erased_at=None)
    people = people if among is None else people.filter(pk__in=[one.pk for one in among])
    for circle in Circle.objects.filter(pk__in=circles):
        pairs |= {(circle.name, one.name) for one in people.filter(circles__in=nesting.around([circle.pk]))}
    return pairs


def by_circle(pairs: set[tuple[str, str]]) -> dict[str, list[str]]:
    grouped = defaultdict(list)
    for circle, person in sorted(pairs):
        grouped[circle].append(person)
    return dict(grouped)
