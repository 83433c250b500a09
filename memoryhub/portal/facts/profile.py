"""The first page: who the agents take a person to be, and what they learnt last."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.accounts.actor import Actor
from facts import profile
from facts.models import Fact
from memoryhub.portal.decorators import page
from memoryhub.portal.facts.cards import cards

HEADINGS = {"identity": "Who you are", "current": "What is going on"}
NEWEST = 5


@page
def home(request: HttpRequest, actor: Actor) -> HttpResponse:
    lines = profile.lines(actor)
    newest = Fact.objects.visible_to(actor).live().order_by("-created_at", "-pk")[:NEWEST]
    context = {
        "sections": [(heading, [one for one in lines if one.section == name]) for name, heading in HEADINGS.items()],
        "has_profile": bool(lines),
        "cards": cards(actor, newest),
    }
    return render(request, "facts/profile.html", context)
