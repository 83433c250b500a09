"""Reading one session, and erasing it."""

from collections import defaultdict
from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse

from core import limits
from core.accounts.actor import Actor
from core.accounts.labels import circle_names
from core.errors import NotFound
from facts import reading
from facts.forgetting import forget
from facts.forgetting.erase import erase_now
from memoryhub.portal.decorators import page
from memoryhub.portal.facts.forgetting import ids_in
from memoryhub.portal.pagination import number_in
from sessions_app import access, lifecycle
from sessions_app.models import Message, Session, Summary

SIZE = 50


@page
def session(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    session, number = access.find(actor, str(id)), number_in(request, "page")
    first, last = (number - 1) * SIZE + 1, min(number * SIZE, session.last_seq)
    if number > 1 and first > last:
        raise NotFound("There is no such page.")
    said = Message.objects.visible_to(actor).filter(session=session, seq__range=(first, last)).defer("withheld")
    summaries = summaries_by_seq(actor, session, first, last)
    context = {
        "session": session,
        "circles": circle_names([session]).values(),
        "rows": [(message, summaries[message.seq]) for message in said.order_by("seq")],
        "first": first,
        "last": last,
        "number": number,
        "pages": -(-session.last_seq // SIZE),
        "may_erase": session.owner_id == actor.person.pk or session.messages.filter(owner=actor.person).exists(),
    }
    return render(request, "sessions/session.html", context)


def summaries_by_seq(actor: Actor, session: Session, first: int, last: int) -> dict[int, list[Summary]]:
    found = defaultdict(list)
    if access.reads_whole(actor, session):
        for summary in session.summaries.filter(through_seq__range=(first, last)).order_by("epoch"):
            found[summary.through_seq].append(summary)
    return found


@page
def go_to(request: HttpRequest, actor: Actor, id: UUID, seq: int) -> HttpResponse:
    return redirect(f"{reverse('session', args=[id])}?page={(seq - 1) // SIZE + 1}#m{seq}")


@page
def whole_message(request: HttpRequest, actor: Actor, id: UUID, seq: int) -> HttpResponse:
    session = access.find(actor, str(id))
    if not (message := Message.objects.visible_to(actor).filter(session=session, seq=seq).first()):
        raise NotFound("There is no such message.")
    return render(request, "sessions/message.html", {"session": session, "message": message})


@page
def erase(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    session = access.find(actor, str(id))
    learnt = reading.said_in(actor, session).filter(owner=actor.person).order_by("-created_at")
    if request.method == "POST":
        with transaction.atomic():
            ids = list(learnt.filter(pk__in=ids_in(request.POST, "id")).values_list("pk", flat=True))
            for forgetting in forget.forget(actor, ids):
                erase_now(actor, forgetting)
            staying = learnt.count()
            lifecycle.erase(actor, str(id))
        done = "Your part of the session is erased" if session.circles else "The session is erased"
        done += f", with {len(ids)} {pluralize(len(ids), 'memory,memories')}." if ids else "."
        rest = f" {staying} {pluralize(staying, 'memory that came from it stays,memories that came from it stay')}."
        messages.success(request, done + rest * bool(staying))
        return redirect("sessions")
    facts = list(learnt[: limits.RESULTS])
    context = {
        "session": session,
        "mine": session.messages.filter(owner=actor.person).count(),
        "facts": facts,
        "unlisted": learnt.count() - len(facts),
    }
    return render(request, "sessions/erase.html", context)
