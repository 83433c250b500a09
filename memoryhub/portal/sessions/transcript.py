"""Reading one session, and erasing it."""

from collections import defaultdict
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from core.accounts.actor import Actor
from core.accounts.labels import circle_names
from core.errors import NotFound
from memoryhub.portal.decorators import page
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
    if request.method == "POST":
        lifecycle.erase(actor, str(id))
        messages.success(
            request, "Your part of the session is erased." if session.circles else "The session is erased."
        )
        return redirect("sessions")
    context = {"session": session, "mine": session.messages.filter(owner=actor.person).count()}
    return render(request, "sessions/erase.html", context)
