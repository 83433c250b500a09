"""REST for what is built from facts: recall, a session's context, the profile. And for handing in a finished run."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from facts import profile, receipts
from facts.ingest import episodes
from facts.recall import context, recall
from facts.recall.turn import Item
from facts.remembering import episode_id
from memoryhub.accounts.models import Scope
from memoryhub.api.doors import Door, calling_from
from memoryhub.api.inputs import Input, Many, Name, Text, limit_field, session_field
from memoryhub.errors import Invalid
from sessions_app import shapes
from sessions_app.api.sessions import AnyObject, LabelInput, budget_field, label_from, messages_field
from sessions_app.context import vendors
from sessions_app.models import Passage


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


class RecallReply(serializers.Serializer[Any]):
    snapshot = serializers.CharField(allow_blank=True, help_text="Give it once, at the start of a conversation.")
    snapshot_fact_ids = serializers.ListField(child=serializers.UUIDField())
    text = serializers.CharField(allow_blank=True, help_text="The turn block. Empty if nothing is relevant.")
    items = RecalledItem(many=True)
    degraded = serializers.ListField(child=serializers.CharField())


class ContextInput(Input):
    style = serializers.ChoiceField(list(vendors.STYLES))  # type: ignore[assignment]
    system = Text(required=False, allow_blank=True, help_text="By default, the session's latest system message.")
    tools = Many(AnyObject(), max_length=500, help_text="All tools, in either vendor's shape. By default, MemoryHub's.")
    budget_tokens = budget_field(default=32_000)
    cache = serializers.BooleanField(default=True, help_text="Put cache marks into Anthropic's form.")
    memory = serializers.BooleanField(default=True, help_text="Add the guidance, the snapshot and the turn block.")


class ContextReply(serializers.Serializer[Any]):
    request = serializers.DictField(help_text="Arguments for the vendor's SDK. Add the model.")
    tokens = serializers.IntegerField(help_text="Estimated.")
    epoch = serializers.IntegerField()
    compaction_pending = serializers.BooleanField()


class ProfileLine(serializers.Serializer[Any]):
    section = serializers.ChoiceField(list(profile.SECTIONS))
    text = serializers.CharField()
    fact_ids = serializers.ListField(child=serializers.UUIDField())


class ProfileReply(serializers.Serializer[Any]):
    results = ProfileLine(many=True)
    next = serializers.URLField(allow_null=True, help_text="A profile always fits one page.")


class RunInput(LabelInput):
    messages = messages_field()
    id = serializers.CharField(max_length=200, required=False, help_text="Sent again, it returns the first reply.")
    session = session_field()


class RunReply(serializers.Serializer[Any]):
    episode = serializers.UUIDField()
    session = serializers.CharField(help_text="The key under which the run is stored.")
    job = serializers.UUIDField(allow_null=True, help_text="Null without a chat model.")
    redacted = serializers.IntegerField()


def show_item(item: Item) -> dict[str, Any]:
    row = item.hit.row
    pk = row.message_id if isinstance(row, Passage) else row.pk
    return {"id": pk, "kind": item.kind, "line": item.line, "score": round(item.hit.score, 4)}


class Recall(Door):
    scopes = {"POST": Scope.READ}

    @extend_schema(request=RecallInput, responses=RecallReply)
    def post(self, request: Request) -> Response:
        """Memory for one prompt, as fenced text."""
        data = RecallInput.read(request.data)
        recalled = recall.recall(calling_from(self.actor, data.pop("session", None), data.get("project", "")), **data)
        snapshot = {"snapshot": recalled.snapshot.text, "snapshot_fact_ids": recalled.snapshot.fact_ids}
        items = list(map(show_item, recalled.items))
        return Response({**snapshot, "text": recalled.text, "items": items, "degraded": recalled.degraded})


class Context(Door):
    scopes = {"POST": Scope.READ}

    @extend_schema(request=ContextInput, responses=ContextReply)
    def post(self, request: Request, session: str) -> Response:
        """The next model call: tools, system prompt, summary, recent messages and memory, within a budget."""
        data = ContextInput.read(request.data)
        render, cache = vendors.STYLES[data.pop("style")], data.pop("cache")
        built = context.for_session(self.actor, session, **data)
        state = {"tokens": built.tokens, "epoch": built.epoch, "compaction_pending": built.compaction_pending}
        return Response({"request": render(built.context, cache), **state})


class Profile(Door):
    @extend_schema(responses=ProfileReply)
    def get(self, request: Request) -> Response:
        """Who the person is and what is going on, each line with the facts behind it."""
        lines = profile.lines(self.actor)
        receipts.leave(self.actor, "profile", (UUID(pk) for line in lines for pk in line.fact_ids))
        return Response({"results": list(map(asdict, lines)), "next": None})


class Episodes(Door):
    @extend_schema(request=RunInput, responses={202: RunReply})
    def post(self, request: Request) -> Response:
        """Hand in a finished run, to be searched and learnt from. Called from a session, it takes that one's label."""
        data = RunInput.read(request.data)
        messages = shapes.read_messages(data["messages"])
        if not messages:
            raise Invalid("A run has at least one message.", "messages")
        actor = calling_from(self.actor, data.get("session"))
        label = label_from(actor, data)
        if actor.session_label:
            if data.keys() & {"circle", "rank", "classes"} and label != actor.session_label:
                raise Invalid("A run sent from a session takes that session's label. Leave this out.", "circle")
            label = actor.session_label
        details = {"project": data.get("project", actor.session_project), "title": data.get("title", "")}
        return Response(
            episodes.submit_run(actor, episode_id(actor, data.get("id", ""), "run"), label, messages, **details), 202
        )
