"""Forgetting, with a look at what goes first; what can still be restored; and erasing everything."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from core import limits
from core.accounts.actor import Actor
from core.errors import Invalid
from facts import reading, versions
from facts.evidence.wording import names
from facts.forgetting import erase, forget, offers, restore, sorting
from facts.forgetting.reach import Reach, reach_of
from facts.models import RESTORE_WINDOW, Fact, Status
from memoryhub.portal.decorators import action, page
from memoryhub.portal.facts.cards import cards
from memoryhub.portal.facts.going import Going
from memoryhub.portal.facts.topic import TopicForm
from memoryhub.portal.forms import Form
from memoryhub.portal.pagination import paged
from sessions_app.models import Message, Session

CAN_RESTORE = f"For {RESTORE_WINDOW.days} days you can restore from Recently forgotten."


def ids_in(data: QueryDict, name: str) -> set[UUID]:
    try:
        return set(map(UUID, data.getlist(name)))
    except ValueError:
        raise reading.no_fact() from None


def own_facts(actor: Actor, ids: set[UUID]) -> list[Fact]:
    """Staff forget other people's facts in the admin: this page would show them the owner's private sources."""
    if len(ids) > limits.RESULTS:
        raise Invalid(f"Forget up to {limits.RESULTS} at a time.")
    facts = list(Fact.objects.visible_to(actor).filter(owner=actor.person, pk__in=ids).order_by("-created_at"))
    if len(facts) < len(ids):
        raise reading.no_fact()
    return list(dict.fromkeys(map(versions.as_edited, facts)))


@page
def forget_facts(request: HttpRequest, actor: Actor) -> HttpResponse:
    facts = own_facts(actor, ids_in(request.POST if request.method == "POST" else request.GET, "id"))
    ticked = own_messages(actor, ids_in(request.POST, "message"))
    topic = TopicForm(request.POST)
    named = topic.cleaned_data["topic"] if topic.is_valid() else ""
    if not facts and not ticked and not names(named, named):
        messages.warning(request, "Tick the memories to forget first.")
        return redirect("memories")
    if request.method != "POST":
        return preview(request, actor, facts)
    [reach] = forget.forget(actor, [fact.pk for fact in facts], message_ids=ticked, topic=named).values()
    messages.success(request, f"Forgot {counted(reach)}. {CAN_RESTORE}")
    is_review = facts and all(fact.status == Status.DRAFT for fact in facts)
    return redirect("review" if is_review else "memories")


def own_messages(actor: Actor, ids: set[UUID]) -> list[UUID]:
    """Less those that were forgotten or erased since the page was shown."""
    found = Message.objects.visible_to(actor).unforgotten().filter(owner=actor.person, pk__in=ids)
    return list(found.values_list("pk", flat=True))


def counted(reach: Reach) -> str:
    facts, said = len(versions.newest_among(reach.facts)), len(reach.messages)
    counts = [f"{facts} {pluralize(facts, 'memory,memories')}"] * bool(facts)
    return " and ".join(counts + [f"{said} message{pluralize(said)}"] * bool(said)) or "the titles and notes"


def preview(request: HttpRequest, actor: Actor, facts: list[Fact]) -> HttpResponse:
    reach = reach_of(actor, facts)
    offered = offers.offers(reach, actor, sorting.MAX_MESSAGES)
    context = {
        "cards": cards(actor, facts),
        "going": Going(reach, facts),
        "similar": reach.similar[: limits.RESULTS - len(facts)],
        "mentions": offered,
        "ticked": sorting.revealing(list(reach.facts), offered),
        "days": RESTORE_WINDOW.days,
    }
    return render(request, "facts/forget.html", context)


@action
def forget_message(request: HttpRequest, actor: Actor, id: UUID, seq: int) -> HttpResponse:
    forget.forget_message(actor, str(id), seq)
    messages.success(request, f"Forgot the message. Facts that came from it stay. {CAN_RESTORE}")
    return redirect("message-in-session", id, seq)


@page
def forgotten(request: HttpRequest, actor: Actor) -> HttpResponse:
    rows = restore.restorable(actor).prefetch_related(
        Prefetch("facts", versions.all_facts().filter(owner=actor.person).order_by("-version", "-created_at")),
        Prefetch("messages", Message.objects.order_by("at", "seq")),
    )
    context = {"page": paged(request, rows.order_by("-created_at")), "days": RESTORE_WINDOW.days}
    return render(request, "facts/forgotten.html", context)


@action
def bring_back(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    restore.restore(actor, pk=id)
    messages.success(request, "Restored.")
    return redirect("forgotten")


@action
def erase_now(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    erase.erase_now(actor, restore.find(actor, pk=id))
    messages.success(request, "Erased what that entry held. Other messages and memories are as they were.")
    return redirect("forgotten")


class Confirmation(Form):
    name = forms.CharField(label="Type your name to confirm", widget=forms.TextInput({"autocomplete": "off"}))

    def clean_name(self) -> Any:
        if self.cleaned_data["name"] != self.initial["expected"]:
            raise forms.ValidationError(f"Type {self.initial['expected']}. Nothing was erased.")


@page
def erase_everything(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = Confirmation.posted(request, initial={"expected": actor.person.name})
    if form.is_valid():
        erase.erase_me(actor)
        messages.success(request, "Everything that you owned is erased.")
        return redirect("profile")
    counts = {
        "facts": Fact.objects.filter(owner=actor.person).count(),
        "sessions": Session.objects.filter(owner=actor.person).count(),
    }
    return form.render_page(request, "facts/erase_everything.html", **counts)
