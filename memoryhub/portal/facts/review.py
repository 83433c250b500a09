"""Drafts that wait for their owner."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from core.accounts.actor import Actor
from facts import editing, statements
from facts.models import Fact, FactQuerySet, Status
from memoryhub.portal.decorators import action, page
from memoryhub.portal.facts.cards import cards
from memoryhub.portal.pagination import paged

MAX_COUNTED = 99


def drafts(actor: Actor) -> FactQuerySet:
    return Fact.objects.visible_to(actor).current().filter(owner=actor.person, status=Status.DRAFT)


def waiting(actor: Actor) -> str:
    """The number beside Review in the navigation."""
    count = drafts(actor)[: MAX_COUNTED + 1].count()
    return f"{MAX_COUNTED}+" if count > MAX_COUNTED else str(count or "")


@page
def count(request: HttpRequest, actor: Actor) -> HttpResponse:
    return HttpResponse(waiting(actor))


@page
def review(request: HttpRequest, actor: Actor) -> HttpResponse:
    found = paged(request, drafts(actor).order_by("-created_at", "-pk"))
    replaced = editing.awaiting_approval(actor, found.rows)
    rows = [
        (card, statements.has_injection(card.fact), replaced.get(card.fact.pk)) for card in cards(actor, found.rows)
    ]
    return render(request, "facts/review.html", {"page": found, "rows": rows})


@action
def approve(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    editing.set_status(actor, id, Status.ACTIVE)
    messages.success(request, "Approved. Agents can now recall it.")
    return redirect("review")
