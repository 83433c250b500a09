"""One fact: where it came from, its versions, who can read it, and which agents were shown it."""

from dataclasses import dataclass
from uuid import UUID

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from facts import reading, receipts, versions
from facts.models import Fact, Receipt, Status
from facts.pages.finding import cards, viewable
from memoryhub.accounts import nesting
from memoryhub.accounts.actor import Actor
from memoryhub.accounts.labels import may_write
from memoryhub.accounts.models import Circle
from memoryhub.portal.pages import page

MOST_SOURCES = 20
MOST_VERSIONS = 50
MOST_RECEIPTS = 10


@dataclass
class Readers:
    circle: str
    direct: bool  # the fact is shared with this circle, not with one that it contains
    names: list[str]


@page
def fact(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    fact = reading.one_of(viewable(actor), id)
    family = viewable(actor).filter(pk__in=versions.family(fact)).order_by("-valid_from", "-version")
    card, *history = cards(actor, [fact, *family[:MOST_VERSIONS]])
    shown = Receipt.objects.visible_to(actor).filter(fact_ids__contains=[fact.pk])
    context = {
        "card": card,
        "fact": fact,
        "is_current": card.state not in ("replaced", "expired") and not fact.superseded_at,
        "may_write": may_write(actor, fact.label),
        "versions": [(one, one.state == "replaced" and may_write(actor, one.fact.label)) for one in history],
        "sources": reading.sources(actor, fact)[:MOST_SOURCES],
        "readers": readers(fact),
        "receipts": shown.select_related("token").order_by("-created_at")[:MOST_RECEIPTS],
        "agents": shown.values("token", "token__name")
        .annotate(times=Count("pk"), last=Max("created_at"))
        .order_by("-last"),
        "receipt_days": receipts.KEEP.days,
    }
    return render(request, "facts/fact.html", context)


def readers(fact: Fact) -> list[Readers]:
    """Everyone but the owner who passes the label, by the circle that lets them in."""
    if not fact.circles or fact.status == Status.DRAFT:
        return []
    memberships = Circle.members.through.objects.filter(
        circle__in=nesting.around(fact.circles),
        person__is_active=True,
        person__rank__gte=fact.rank,
        person__classes__contains=fact.classes,
    ).exclude(person=fact.owner_id)
    names = ArrayAgg("person__username", order_by="person__username")
    rows = memberships.values_list("circle", "circle__name").annotate(names=names)
    found = [Readers(name, pk in fact.circles, people) for pk, name, people in rows]
    return sorted(found, key=lambda group: (not group.direct, group.circle))
