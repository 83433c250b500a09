"""The circles around a person, drawn as boxes within boxes."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.accounts import nesting
from core.accounts.actor import Actor
from core.accounts.models import Circle
from memoryhub.portal.decorators import page

MAX_DEPTH = 4  # boxes get too narrow for a phone beyond this, so a deeper circle starts a picture of its own


@dataclass
class Box:
    circle: Circle
    access: str
    elsewhere: bool = False  # drawn in full in another place
    inside: list["Box"] = field(default_factory=list)


@page
def circles(request: HttpRequest, actor: Actor) -> HttpResponse:
    # Those who can read what I share belong in the picture, even if I cannot read theirs.
    wanted = Q(pk__in=Circle.objects.visible_to(actor)) | Q(pk__in=nesting.around(actor.direct_circles))
    names = ArrayAgg("members__username", filter=Q(members__is_active=True), order_by="members__username", default=[])
    found = Circle.objects.filter(wanted).annotate(names=names).order_by("name")
    picture = Picture(actor, {circle.pk: circle for circle in found})
    return render(request, "portal/circles.html", {"boxes": picture.draw(), "relations": picture.relations()})


class Picture:
    """Each circle is drawn once, though it may be inside several others, or in a cycle."""

    def __init__(self, actor: Actor, circles: dict[int, Circle]) -> None:
        self.actor, self.circles = actor, circles
        self.drawn: set[int] = set()
        self.contents: dict[int, list[int]] = defaultdict(list)
        edges = Circle.contains.through.objects.filter(from_circle__in=circles, to_circle__in=circles)
        for outer, inner in edges.order_by("to_circle__name").values_list("from_circle", "to_circle"):
            self.contents[outer].append(inner)

    def draw(self) -> list[Box]:
        contained = {inner for inners in self.contents.values() for inner in inners}
        outermost_first = sorted(self.circles, key=lambda pk: (pk in contained, not self.contents[pk]))
        return [self.box(pk, 0) for pk in outermost_first if pk not in self.drawn]

    def box(self, pk: int, depth: int) -> Box:
        if pk in self.drawn or depth == MAX_DEPTH:
            return Box(self.circles[pk], self.access(pk), elsewhere=True)
        self.drawn.add(pk)
        return Box(self.circles[pk], self.access(pk), inside=[self.box(one, depth + 1) for one in self.contents[pk]])

    def access(self, pk: int) -> str:
        return "write" if pk in self.actor.direct_circles else "read" if pk in self.actor.readable_circles else "none"

    def relations(self) -> list[tuple[Circle, list[Circle]]]:
        pairs = [(circle, self.contents[pk]) for pk, circle in self.circles.items()]
        return [(outer, [self.circles[pk] for pk in inners]) for outer, inners in pairs if inners]
