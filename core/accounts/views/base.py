"""The base of every REST route: it finds who is calling, and checks the token's scope."""

from typing import Any, cast

from django.http import HttpResponseBase
from django.utils import timezone
from rest_framework.request import Request
from rest_framework.views import APIView

from core.accounts.actor import Actor
from core.accounts.models import Scope


class BaseAPIView(APIView):
    actor: Actor
    scopes: dict[str, Scope] = {}  # by method; GET needs `read` and the others `write` unless listed
    needs_person = True  # False where a service acts for its whole namespace

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with timezone.override(None):
            return super().dispatch(request, *args, **kwargs)

    def perform_authentication(self, request: Request) -> None:
        self.actor = cast(Actor, request.auth)
        timezone.activate(self.actor.person.zone)

    def scope_for(self, method: str) -> Scope:
        return self.scopes.get(method, Scope.READ if method in ("GET", "HEAD", "OPTIONS") else Scope.WRITE)
