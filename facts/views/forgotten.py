"""REST for forgetting messages, for what waits to be erased, and for erasing everything."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Prefetch
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.accounts.models import Scope
from core.accounts.serializers import PersonResponse, show_person
from core.accounts.views.base import BaseAPIView
from core.api.pagination import PageInput, page_of, paginate
from facts import versions
from facts.forgetting import erase, forget, restore
from facts.models import Forgetting
from facts.views.facts import EraseQuery, ForgettingView
from sessions_app.models import Message


class ForgettingResponse(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    fact_ids = serializers.ListField(child=serializers.UUIDField())
    messages = serializers.IntegerField()
    by_staff = serializers.BooleanField()
    forgotten_at = serializers.DateTimeField()
    erased_at = serializers.DateTimeField()


def show(forgetting: Forgetting) -> dict[str, Any]:
    """Without the text, which an agent is not to see again."""
    return {
        "id": forgetting.pk,
        "fact_ids": [fact.pk for fact in forgetting.facts.all()],
        "messages": len(forgetting.messages.all()),
        "by_staff": forgetting.by_staff,
        "forgotten_at": forgetting.created_at,
        "erased_at": forgetting.erased_at,
    }


class MessageDetail(ForgettingView):
    @extend_schema(parameters=[EraseQuery], responses={200: ForgettingResponse, 204: None})
    @transaction.atomic
    def delete(self, request: Request, session: str, seq: int) -> Response:
        """Forget one of the caller's messages. It is blanked in place and keeps its seq."""
        forgetting = forget.forget_message(self.actor, session, seq)
        if not self.erases:
            return Response(show(forgetting))
        erase.erase_now(self.actor, forgetting)
        return Response(status=204)


class ForgottenList(BaseAPIView):
    @extend_schema(operation_id="forgotten_list", parameters=[PageInput], responses=page_of(ForgettingResponse))
    def get(self, request: Request) -> Response:
        """What the caller can still restore."""
        rows = restore.restorable(self.actor).prefetch_related(
            Prefetch("facts", versions.all_facts()), Prefetch("messages", Message.objects.only("pk"))
        )
        return paginate(request, rows, PageInput.read(request.query_params), lambda found: list(map(show, found)))


class ForgottenDetail(BaseAPIView):
    scopes = {"DELETE": Scope.ERASE}

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Erase now what was forgotten."""
        erase.erase_now(self.actor, restore.find(self.actor, pk=id))
        return Response(status=204)


class RestoreForgotten(BaseAPIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, id: UUID) -> Response:
        """Bring back what was forgotten."""
        restore.restore(self.actor, pk=id)
        return Response(status=204)


class Me(BaseAPIView):
    scopes = {"DELETE": Scope.ERASE}

    @extend_schema(responses=PersonResponse)
    def get(self, request: Request) -> Response:
        """Whom the token acts for."""
        return Response(show_person(self.actor.person))

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Erase all that the person owns. Their account, circles and tokens stay, but not an end user's name."""
        erase.erase_me(self.actor)
        return Response(status=204)
