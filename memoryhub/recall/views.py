"""REST for recall, and for a session's context."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.accounts.models import Scope
from core.accounts.views.base import BaseAPIView
from core.api.inputs import BoundedList, Input, Name, Text, limit_field, session_field
from memoryhub.recall import context, recall
from memoryhub.recall.turn import Item
from sessions_app.access import calling_from
from sessions_app.context import vendors
from sessions_app.models import Passage
from sessions_app.views.sessions import AnyObject, budget_field


class RecallInput(Input):
    query = Text(allow_blank=True, help_text="The prompt. Leave it blank for the snapshot alone.")
    session = session_field()
    project = Name(500, required=False, allow_blank=True)
    budget_tokens = serializers.IntegerField(min_value=1, max_value=10**6, required=False, help_text="For `text`.")
    limit = limit_field(recall.LIMIT)


class RecalledItem(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="The fact's, or for a passage the message's.")
    kind = serializers.CharField()
    line = serializers.CharField()
    score = serializers.FloatField()


class RecallResponse(serializers.Serializer[Any]):
    snapshot = serializers.CharField(allow_blank=True, help_text="Give it once, at the start of a conversation.")
    snapshot_fact_ids = serializers.ListField(child=serializers.UUIDField())
    text = serializers.CharField(allow_blank=True, help_text="The turn block. Empty if nothing is relevant.")
    items = RecalledItem(many=True)
    degraded = serializers.ListField(child=serializers.CharField())


class ContextInput(Input):
    style = serializers.ChoiceField(list(vendors.STYLES))  # type: ignore[assignment]
    system = Text(required=False, allow_blank=True, help_text="By default, the session's latest system message.")
    tools = BoundedList(
        AnyObject(), max_length=500, help_text="All tools, in either vendor's shape. By default, MemoryHub's."
    )
    budget_tokens = budget_field(default=32_000)
    cache = serializers.BooleanField(default=True, help_text="Put cache marks into Anthropic's form.")
    memory = serializers.BooleanField(default=True, help_text="Add the guidance, the snapshot and the turn block.")


class ContextResponse(serializers.Serializer[Any]):
    request = serializers.DictField(help_text="Arguments for the vendor's SDK. Add the model.")
    tokens = serializers.IntegerField(help_text="Estimated.")
    epoch = serializers.IntegerField()
    compaction_pending = serializers.BooleanField()


def show_item(item: Item) -> dict[str, Any]:
    row = item.hit.row
    pk = row.message_id if isinstance(row, Passage) else row.pk
    return {"id": pk, "kind": item.kind, "line": item.line, "score": round(item.hit.score, 4)}


class Recall(BaseAPIView):
    scopes = {"POST": Scope.READ}

    @extend_schema(request=RecallInput, responses=RecallResponse)
    def post(self, request: Request) -> Response:
        """Memory for one prompt, as fenced text."""
        data = RecallInput.read(request.data)
        recalled = recall.recall(calling_from(self.actor, data.pop("session", None), data.get("project", "")), **data)
        snapshot = {"snapshot": recalled.snapshot.text, "snapshot_fact_ids": recalled.snapshot.fact_ids}
        items = list(map(show_item, recalled.items))
        return Response({**snapshot, "text": recalled.text, "items": items, "degraded": recalled.degraded})


class Context(BaseAPIView):
    scopes = {"POST": Scope.READ}

    @extend_schema(request=ContextInput, responses=ContextResponse)
    def post(self, request: Request, session: str) -> Response:
        """The next model call: tools, system prompt, summary, recent messages and memory, within a budget."""
        data = ContextInput.read(request.data)
        render, cache = vendors.STYLES[data.pop("style")], data.pop("cache")
        built = context.for_session(self.actor, session, **data)
        state = {"tokens": built.tokens, "epoch": built.epoch, "compaction_pending": built.compaction_pending}
        return Response({"request": render(built.context, cache), **state})
