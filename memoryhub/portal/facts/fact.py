"""One fact: where it came from, its versions, who can read it, and which agents were shown it."""

from uuid import UUID

from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.accounts.actor import Actor
from core.accounts.labels import may_write
from facts import editing, reading, receipts, statements, versions
from facts.models import Fact, Receipt, Status
from memoryhub.portal.decorators import page
from memoryhub.portal.facts.cards import cards
from memoryhub.portal.facts.readers import readers

MAX_SOURCES = 20
MAX_VERSIONS = 50
MAX_RECEIPTS = 10


@page
def fact(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    fact = reading.one_of(Fact.objects.viewable_by(actor), id)
    family = Fact.objects.viewable_by(actor).filter(pk__in=versions.family(fact)).order_by("-valid_from", "-version")
    card, *history = cards(actor, [fact, *family[:MAX_VERSIONS]])
    shown = Receipt.objects.visible_to(actor).filter(fact_ids__contains=[fact.pk])
    agents = shown.values("token", "token__name").annotate(times=Count("pk"), last=Max("created_at"))
    context = {
        "card": card,
        "fact": fact,
        "has_injection": fact.status == Status.DRAFT and statements.has_injection(fact),
        "replaces": editing.awaiting_approval(actor, [fact]).get(fact.pk),
        "may_write": may_write(actor, fact.label),
        "may_share": card.mine and editing.is_owners_last(fact),
        "versions": [(one, one.fact.can_undo_supersede and may_write(actor, one.fact.label)) for one in history],
        "sources": reading.sources(actor, fact)[:MAX_SOURCES],
        "readers": readers(fact.label, fact.owner_id) if fact.is_shared else [],
        "receipts": shown.select_related("token").order_by("-created_at")[:MAX_RECEIPTS],
        "agents": agents.order_by("-last"),
        "receipt_days": receipts.KEEP.days,
    }
    return render(request, "facts/fact.html", context)
