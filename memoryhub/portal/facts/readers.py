"""Who can read what is put under a label, and through which circle."""

from dataclasses import dataclass

from django.contrib.postgres.aggregates import ArrayAgg

from core.accounts import nesting
from core.accounts.labels import Label
from core.accounts.models import Circle


@dataclass
class Readers:
    circle: str
    direct: bool  # the label names this circle, not one that it contains
    names: list[str]


def readers(label: Label, owner_id: int) -> list[Readers]:
    """Everyone but the owner."""
    if not label.circles:
        return []
    memberships = Circle.members.through.objects.filter(
        circle__in=nesting.around(label.circles),
        person__is_active=True,
        person__rank__gte=label.rank,
        person__classes__contains=sorted(label.classes),
    ).exclude(person=owner_id)
    names = ArrayAgg("person__username", order_by="person__username")
    rows = memberships.values_list("circle", "circle__name").annotate(names=names)
    found = [Readers(name, pk in label.circles, people) for pk, name, people in rows]
    return sorted(found, key=lambda group: (not group.direct, group.circle))
