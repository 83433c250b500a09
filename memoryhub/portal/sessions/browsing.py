"""The list of sessions, and search in their messages."""

from django import forms
from django.http import HttpRequest, HttpResponse

from core.accounts.actor import Actor
from core.accounts.labels import circle_names
from memoryhub.portal import pagination
from memoryhub.portal.decorators import page
from memoryhub.portal.forms import Form
from sessions_app import reading
from sessions_app.models import Session


class Search(Form):
    q = forms.CharField(required=False)


@page
def sessions(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = Search(request.GET)
    if form.is_valid() and (query := form.cleaned_data["q"]):
        results = reading.discover(actor, query, limit=pagination.SIZE)
        hits = [hit.row for hit in results.hits if hit.relevant or hit.signals.keys() & {"keyword", "trigram"}]
        return form.render_page(request, "sessions/list.html", query=query, hits=hits, degraded=results.degraded)
    found = pagination.paged(request, Session.objects.visible_to(actor).order_by("-last_message_at", "pk"))
    names = circle_names(found.rows)
    rows = [(session, [names[pk] for pk in session.circles if pk in names]) for session in found.rows]
    return form.render_page(request, "sessions/list.html", page=found, rows=rows)
