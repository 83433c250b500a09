"""The base of every REST route: it finds who is calling, from which session, and checks the token's scope."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.http import HttpResponseBase
from django.utils import timezone
from django.utils.module_loading import import_string
from rest_framework.request import Request
from rest_framework.views import APIView

from memoryhub.accounts.actor import Actor
from memoryhub.accounts.authentication import authenticate, header_text
from memoryhub.accounts.models import Scope
from memoryhub.errors import Invalid
from memoryhub.text.secrets import redact

SESSION_HEADER = "Memoryhub-Session"
PROJECT_HEADER = "Memoryhub-Project"
LONGEST_PROJECT = 500


def caller(headers: Mapping[str, str], *, needs_person: bool = True) -> Actor:
    """Who is calling, and in which project if the host has fixed one."""
    actor = authenticate(headers, needs_person=needs_person)
    project = header_text(headers, PROJECT_HEADER).strip()
    if len(project) > LONGEST_PROJECT:
        raise Invalid(f"A project's name is {LONGEST_PROJECT} characters at most.", PROJECT_HEADER)
    project = project and redact(project)[0]  # as a `project` argument is, so that both name the same
    return replace(actor, fixed_project=project, session_project=project)


def calling_from(actor: Actor, session: str | None, project: str = "") -> Actor:
    """The actor inside a session. One that is already fixed, as by the header, stays."""
    if actor.session_id or session is None:
        return actor
    entered: Actor = import_string("sessions_app.access.enter")(actor, session, project)
    return entered


class Door(APIView):
    actor: Actor
    scopes: dict[str, Scope] = {}  # by method; GET needs `read` and the others `write` unless listed
    needs_person = True  # False where a service acts for its whole namespace

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with timezone.override(None):
            return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.actor = caller(request.headers, needs_person=self.needs_person)
        self.actor.require(self.scope_for(request.method or ""))
        timezone.activate(self.actor.person.zone)
        session = request.headers.get(SESSION_HEADER)
        if session is not None and not self.opens(session):
            self.actor = calling_from(self.actor, session)

    def scope_for(self, method: str) -> Scope:
        return self.scopes.get(method, Scope.READ if method in ("GET", "HEAD", "OPTIONS") else Scope.WRITE)

    def opens(self, session: str) -> bool:
        """Whether this very request may open the calling session, and concerns no other."""
        return False
