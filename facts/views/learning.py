"""REST for handing in a finished run, and for the profile."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.accounts import tombstones
from core.accounts.views.base import BaseAPIView
from core.api.inputs import session_field
from core.errors import Invalid
from facts import profile, receipts
from facts.ingest import episodes
from facts.remembering import episode_id
from sessions_app import shapes
from sessions_app.access import calling_from
from sessions_app.views.sessions import LabelInput, label_from, messages_field


class ProfileLine(serializers.Serializer[Any]):
    section = serializers.ChoiceField(list(profile.SECTIONS))
    text = serializers.CharField()
    fact_ids = serializers.ListField(child=serializers.UUIDField())


class ProfileResponse(serializers.Serializer[Any]):
    results = ProfileLine(many=True)
    next = serializers.URLField(allow_null=True, help_text="A profile always fits one page.")


class RunInput(LabelInput):
    messages = messages_field()
    id = serializers.CharField(max_length=200, required=False, help_text="Sent again, it returns the first reply.")
    session = session_field()


class RunResponse(serializers.Serializer[Any]):
    episode = serializers.UUIDField()
    session = serializers.CharField(help_text="The key under which the run is stored.")
    job = serializers.UUIDField(allow_null=True, help_text="Null without a chat model.")
    redacted = serializers.IntegerField()


class Profile(BaseAPIView):
    @extend_schema(responses=ProfileResponse)
    def get(self, request: Request) -> Response:
        """Who the person is and what is going on, each line with the facts behind it."""
        lines = profile.lines(self.actor)
        receipts.leave(self.actor, "profile", (UUID(pk) for line in lines for pk in line.fact_ids))
        return Response({"results": list(map(asdict, lines)), "next": None})


class Episodes(BaseAPIView):
    @extend_schema(request=RunInput, responses={202: RunResponse})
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
        details = {"project": actor.project_for(data.get("project")), "title": data.get("title", "")}
        digest = tombstones.digest("run", [part.content for message in messages for part in message.parts])
        pk = episode_id(actor, data.get("id", ""), "run", digest)
        return Response(
            episodes.submit_run(actor, pk, digest if "id" in data else None, label, messages, **details), 202
        )
