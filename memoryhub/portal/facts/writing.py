"""Adding and changing a fact."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from core.accounts.actor import Actor
from core.accounts.labels import Label, circles_named
from core.errors import Conflict, Invalid
from core.text.secrets import redact_json
from facts import editing, remembering
from facts.models import Fact, Status
from memoryhub.portal.decorators import action, page
from memoryhub.portal.facts.cards import cards
from memoryhub.portal.facts.forms import AudienceForm, EditFactForm, NewFactForm
from memoryhub.portal.facts.readers import readers

HELD = "It reads like an order to an agent, so it waits as a draft until you approve it."
REDACTED = "Something in it looked like a secret, and was taken out."
OVERTAKEN = "This version has been replaced or has expired, so it cannot be edited."
STATUS_NEWS = {
    "active": "It is live. Agents can now recall it.",
    "deprecated": "Deprecated. Agents are no longer given it.",
}


@page
def add(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = NewFactForm.posted(request, actor=actor, initial={"kind": request.GET.get("kind")})
    if form.is_valid():
        with form.refusals():
            reply = remembering.remember(actor, **form.cleaned_data).reply
            if reply["redacted"]:
                messages.warning(request, REDACTED)
            if reply["status"] == Status.DRAFT:
                messages.warning(request, HELD)
            else:
                messages.success(request, "Remembered." if reply["created"] else "Already known, and now reinforced.")
            return redirect("fact", (reply["created"] or reply["reinforced"])[0])
    return form.render_page(request, "facts/edit.html")


@page
def edit(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    fact = editing.writable(actor, Fact.objects.viewable_by(actor), id)
    shown = {name: getattr(fact, name) for name in ("content", *editing.DETAILS)}
    if fact.valid_until:  # as the field shows it, or it would always count as changed
        shown["valid_until"] = timezone.localtime(fact.valid_until).replace(second=0, microsecond=0)
    form = EditFactForm.posted(request, initial=shown)
    if not fact.is_current:
        if not form.is_bound:
            raise Conflict(OVERTAKEN)
        form.add_error(None, f"{OVERTAKEN} Your words are below, to copy.")
    if form.is_valid():
        with form.refusals():
            saved = editing.edit(actor, id, **{name: form.cleaned_data[name] for name in form.changed_data})
            if redact_json([form.cleaned_data[name] for name in ("content", "subject", "tags")])[1]:
                messages.warning(request, REDACTED)
            if saved.status == Status.DRAFT != fact.status:
                messages.warning(request, HELD)
            else:
                messages.success(request, "Saved." if saved.pk == id else "Saved as a new version.")
            return redirect("fact", saved.pk)
    return form.render_page(request, "facts/edit.html", fact=fact)


@page
def share(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    [card] = cards(actor, [editing.shareable(actor, Fact.objects.viewable_by(actor), id)])
    label = card.fact.label
    form = AudienceForm.posted(request, actor=actor, initial=label.columns | {"circles": card.circles})
    if form.is_valid():
        with form.refusals():
            shared = editing.share(actor, id, **{name: form.cleaned_data[name] for name in form.changed_data})
            messages.success(request, "Shared. See below who can read it." if shared.circles else "It is private.")
            return redirect("fact", shared.pk)
    return form.render_page(request, "facts/share.html", card=card, has_left=label.circles - actor.direct_circles)


@page
def would_read(request: HttpRequest, actor: Actor) -> HttpResponse:
    """The share form asks this at each change, so that its owner sees who gains access before they save."""
    form = AudienceForm(request.GET, actor)
    if not form.is_valid():
        return HttpResponse(status=400)
    names, rank, classes = (form.cleaned_data[field] for field in ("circles", "rank", "classes"))
    found = readers(Label.of(circles_named(actor, names), rank, classes), actor.person.pk)
    return render(request, "facts/readers.html", {"owner": actor.person, "circles": names, "readers": found})


@action
def set_status(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    status = request.POST.get("status", "")
    if status not in STATUS_NEWS:
        raise Invalid("A fact can be made active or deprecated.")
    editing.set_status(actor, id, status)
    messages.success(request, STATUS_NEWS[status])
    return redirect("fact", id)


@action
def undo_supersede(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    editing.undo_supersede(actor, id)
    messages.success(request, "This is no longer replaced. It stands beside the fact that had replaced it.")
    return redirect("fact", id)
