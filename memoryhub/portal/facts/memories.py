"""The list of memories, with search and filters."""

from datetime import date, datetime, time
from typing import Any

from django import forms
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from core.accounts.actor import Actor
from core.accounts.labels import shared_with
from core.accounts.models import Circle
from core.search import engine
from facts import reading
from facts.models import Fact, FactQuerySet, Kind, Status
from memoryhub.portal import pagination
from memoryhub.portal.decorators import page
from memoryhub.portal.facts.cards import cards
from memoryhub.portal.forms import Form, day_field

PRIVATE = "private"
# No index serves these two, so they read only so many of the newest facts.
SUGGEST_FROM = 300
SCAN_FOR_FRAGMENTS = 1_000


class Filters(Form):
    q = forms.CharField(required=False)
    kind = forms.ChoiceField(required=False, choices=[("", "Any"), *Kind.choices])
    circle = forms.ChoiceField(required=False)
    whose = forms.ChoiceField(required=False, choices={"": "Anyone’s", "mine": "Mine", "shared": "Shared with me"})
    project = forms.CharField(required=False, widget=forms.TextInput({"list": "projects", "placeholder": "Any"}))
    tag = forms.CharField(required=False, widget=forms.TextInput({"list": "tags", "placeholder": "Any"}))
    state = forms.ChoiceField(
        required=False,
        choices={"": "Live", "past": "Replaced or expired", "deprecated": "Deprecated", "archived": "Archived"},
    )
    as_of = day_field(label="True on")

    def __init__(self, data: Any, actor: Actor) -> None:
        super().__init__(data)
        readable = Circle.objects.filter(pk__in=actor.readable_circles).order_by("name").values_list("pk", "name")
        self.fields["circle"].choices = [("", "Any"), (PRIVATE, "None (private)"), *readable]  # type: ignore[attr-defined]

    def clean(self) -> None:
        if self.cleaned_data.get("as_of") and self.cleaned_data.get("state"):
            raise forms.ValidationError("A date shows what was live then. Set the state to Live, or clear the date.")


@page
def memories(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = Filters(request.GET, actor)
    context = find(request, actor, form.cleaned_data) if form.is_valid() else {}
    if "HX-Request" not in request.headers:
        context |= suggestions(actor)
    return form.render_page(request, "facts/memories.html", **context)


def find(request: HttpRequest, actor: Actor, asked: dict[str, Any]) -> dict[str, Any]:
    facts = narrowed(actor, in_state(actor, asked["state"], asked["as_of"]), asked)
    context = {"asked": asked, "filtered": any(value for name, value in asked.items() if name != "q")}
    if not asked["q"]:
        found = pagination.paged(request, facts.order_by("-created_at", "-pk"))
        return context | {"page": found, "cards": cards(actor, found.rows)}
    results = engine.search(facts, asked["q"], limit=pagination.SIZE, zone=actor.person.zone)
    matches = [hit.row for hit in results.hits if is_match(hit)]
    if remaining := pagination.SIZE - len(matches):
        matches += holding(facts, asked["q"]).exclude(pk__in=[fact.pk for fact in matches])[:remaining]
    return context | {"cards": cards(actor, matches), "degraded": results.degraded}


def holding(facts: FactQuerySet, typed: str) -> FactQuerySet:
    """Search takes "port" for a whole word, but someone who is still typing may mean "Porto"."""
    newest = facts.order_by("-created_at").values("pk")[:SCAN_FOR_FRAGMENTS]
    return facts.filter(pk__in=newest, content__icontains=typed).order_by("-created_at")


def is_match(hit: engine.Hit[Fact]) -> bool:
    """Search always has a nearest row. A person expects to see only those that share a word or a meaning."""
    return hit.relevant or "keyword" in hit.signals or "trigram" in hit.signals


def in_state(actor: Actor, state: str, as_of: date | None) -> FactQuerySet:
    facts = Fact.objects.visible_to(actor)
    if state == "past":
        return facts.past()
    if state:
        return Fact.objects.viewable_by(actor).current().filter(status=Status(state))
    if not as_of:
        return facts.live()
    if as_of == timezone.localdate():
        return facts.in_effect()
    return facts.true_at(datetime.combine(as_of, time.max, actor.person.zone))


def narrowed(actor: Actor, facts: FactQuerySet, asked: dict[str, Any]) -> FactQuerySet:
    kinds, tags = ([asked[name]] if asked[name] else [] for name in ("kind", "tag"))
    facts = reading.narrowed(facts, kinds=kinds, tags=tags)
    if asked["project"]:
        facts = facts.filter(project=asked["project"])
    if circle := asked["circle"]:
        facts = facts.filter(Q(circles=[]) if circle == PRIVATE else shared_with([int(circle)]))
    if asked["whose"] == "shared":  # naming the circles lets their index find these among very many of my own
        return facts.exclude(owner=actor.person).filter(shared_with(actor.readable_circles))
    return facts.filter(owner=actor.person) if asked["whose"] else facts


def suggestions(actor: Actor) -> dict[str, list[str]]:
    newest = Fact.objects.visible_to(actor).live().order_by("-created_at").values_list("project", "tags")[:SUGGEST_FROM]
    return {
        "projects": sorted({project for project, _ in newest if project}),
        "tags": sorted({tag for _, tags in newest for tag in tags})[:SUGGEST_FROM],
    }
