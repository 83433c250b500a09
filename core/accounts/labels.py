"""The access rule. Every read of a fact, session or message goes through `readable`; every write through
`require_writable`.

A label is circles, a rank and classes. The owner always reads. Anyone else needs a readable circle among the
label's, a rank at least the label's, and every class it requires. An actor that is in a project
reads no other project's rows.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q, Value

from core.accounts.actor import Actor
from core.accounts.models import Circle
from core.errors import Forbidden
from core.text.cleaning import normal

# The indexes on `circles` hold only these rows. Otherwise a reader of many circles would be given a scan of all rows.
SHARED = ~Q(circles=[])


@dataclass(frozen=True)
class Label:
    circles: frozenset[int] = frozenset()
    rank: int = 0
    classes: frozenset[str] = frozenset()

    @classmethod
    def of(cls, circles: Iterable[int] = (), rank: int = 0, classes: Iterable[str] = ()) -> Self:
        return cls(frozenset(circles), rank, frozenset(classes))

    @property
    def columns(self) -> dict[str, Any]:
        """Sorted, so that equal labels are equal in SQL."""
        return {"circles": sorted(self.circles), "rank": self.rank, "classes": sorted(self.classes)}

    def is_met_by(self, rank: int, classes: Iterable[str]) -> bool:
        """Whether this clearance is enough. `within` asks the same of many rows, in SQL."""
        return rank >= self.rank and self.classes <= set(classes)

    def narrowed_by(self, other: "Label") -> "Label":
        """A label that lets in nobody whom either keeps out."""
        return Label(self.circles & other.circles, max(self.rank, other.rank), self.classes | other.classes)


class Labelled(models.Model):
    """A row with a label. The concrete model also has an `owner`."""

    circles = ArrayField(models.BigIntegerField(), default=list, blank=True)
    rank = models.PositiveSmallIntegerField(default=0)
    classes = ArrayField(models.TextField(), default=list, blank=True)

    class Meta:
        abstract = True

    @property
    def label(self) -> Label:
        return Label.of(self.circles, self.rank, self.classes)


def shared_with(circles: Collection[int]) -> Q:
    # As one Value, or Django would compile an expression for each circle.
    return SHARED & Q(circles__overlap=Value(sorted(circles)))


def within(circles: Collection[int], rank: int, classes: Iterable[str]) -> Q:
    """Rows that are shared with one of these circles, and ask no more than this clearance."""
    if not circles:
        return Q(pk__in=[])
    return shared_with(circles) & Q(rank__lte=rank, classes__contained_by=sorted(classes))


def readable(actor: Actor, project_field: str = "project") -> Q:
    person = actor.person
    rows = Q(owner=person.pk) | within(actor.readable_circles, person.rank, person.classes)
    if actor.shared_label:
        # Everyone in a group chat sees the answer, so it holds only what the chat's own label covers.
        rows &= within(actor.shared_circles, actor.shared_label.rank, actor.shared_label.classes)
    return rows & in_project(actor.project, project_field)


def in_project(project: str | None, field: str = "project") -> Q:
    """Rows of this project, and rows of none. None stands for every project."""
    return Q() if project is None else Q(**{f"{field}__in": ["", project]})


def is_cleared(actor: Actor, label: Label) -> bool:
    """Whether the actor reads what other people put under this label."""
    person = actor.person
    in_reach = bool(label.circles & actor.readable_circles) if label.circles else False
    return in_reach and label.is_met_by(person.rank, person.classes)


def may_write(actor: Actor, label: Label) -> bool:
    return not label.circles or label.circles <= actor.direct_circles


def owned_or_writable(actor: Actor) -> Q:
    return Q(owner=actor.person.pk) | Q(circles__contained_by=sorted(actor.direct_circles))


def require_writable(actor: Actor, label: Label, field: str = "circles") -> None:
    if not may_write(actor, label):
        names = Circle.objects.filter(pk__in=label.circles - actor.direct_circles).values_list("name", flat=True)
        raise not_a_member(", ".join(sorted(names)) or "a circle that was deleted", field)


def circles_named(actor: Actor, names: Collection[str], field: str = "circles") -> frozenset[int]:
    """The circles to write to. One that does not exist is refused just as one that the actor is not in."""
    if not names:
        return frozenset()
    names = set(map(normal, names))
    found = dict(actor.person.circles.filter(name__in=names).values_list("name", "pk"))
    if missing := sorted(names - set(found)):
        raise not_a_member(", ".join(missing), field)
    return frozenset(found.values())


def not_a_member(names: str, field: str) -> Forbidden:
    return Forbidden(f"Writing there needs direct membership of {names}. Ask to join, or keep it private.", field)


def circle_names(rows: Iterable[Labelled]) -> dict[int, str]:
    ids = {pk for row in rows for pk in row.circles}
    return dict(Circle.objects.filter(pk__in=ids).values_list("pk", "name")) if ids else {}
