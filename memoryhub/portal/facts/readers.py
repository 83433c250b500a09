"""Who can read what is put under a label, and through which circle."""

from dataclasses import dataclass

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
        circle__in=nesting.around(label.circles), person__is_active=True
    )
    members = memberships.exclude(person=owner_id).order_by("person__username")
    found: dict[int, Readers] = {}
    for pk, circle, name, rank, classes in members.values_list(
        "circle", "circle__name", "person__username", "person__rank", "person__classes"
    ):
        if label.is_met_by(rank, classes):
            found.setdefault(pk, Readers(circle, pk in label.circles, [])).names.append(name)
    return sorted(found.values(), key=lambda group: (not group.direct, group.circle))
