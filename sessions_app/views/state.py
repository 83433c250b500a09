"""REST for what a session holds besides messages: summaries, the scratchpad and usage."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.accounts.views.base import BaseAPIView
from core.api.inputs import Input, Text, seq_field
from core.api.pagination import PageInput, page_of, paginate
from core.errors import Invalid
from sessions_app import access, scratchpad, usage
from sessions_app.compaction import compact
from sessions_app.serializers import SummaryResponse, UsageResponse, show_usage
from sessions_app.tools import ScratchpadResponse


class CompactInput(Input):
    summary = Text(required=False, help_text="The agent's own summary. Without one, a job writes it.")
    through_seq = seq_field(help_text="By default all messages for your own summary, and the older ones for ours.")
    expected_epoch = seq_field(0, help_text="With a summary: refuse with 409 if another has come since.")


class JobStarted(serializers.Serializer[Any]):
    job = serializers.UUIDField()


class RescueResponse(serializers.Serializer[Any]):
    rescued = serializers.IntegerField()


class Values(Input):
    values = serializers.DictField(help_text="Keys to set. Null removes one; those left out stay.")


class Compact(BaseAPIView):
    @extend_schema(request=CompactInput, responses={201: SummaryResponse, 202: JobStarted})
    def post(self, request: Request, session: str) -> Response:
        """Compact now."""
        data = CompactInput.read(request.data)
        if "summary" in data:
            return Response(SummaryResponse(compact.supply(self.actor, session, **data)).data, 201)
        return Response({"job": compact.request(self.actor, session, data.get("through_seq"))}, 202)


class Rescue(BaseAPIView):
    @extend_schema(request=None, responses=RescueResponse)
    def post(self, request: Request, session: str) -> Response:
        """For an agent that is about to compact by itself: learn from the unread messages now."""
        return Response({"rescued": compact.about_to_compact(self.actor, session)})


class Summaries(BaseAPIView):
    @extend_schema(parameters=[PageInput], responses=page_of(SummaryResponse))
    def get(self, request: Request, session: str) -> Response:
        """Each compaction, newest first, with what it rescued and how many tokens it saved."""
        found = access.find(self.actor, session)
        rows = found.summaries.all() if access.reads_whole(self.actor, found) else found.summaries.none()
        query = PageInput.read(request.query_params)
        return paginate(request, rows, query, lambda summaries: list(SummaryResponse(summaries, many=True).data))


class Scratchpad(BaseAPIView):
    @extend_schema(responses=ScratchpadResponse)
    def get(self, request: Request, session: str) -> Response:
        """The session's keys and values."""
        return Response({"values": scratchpad.read(self.actor, access.find(self.actor, session))})

    @extend_schema(request=Values, responses=ScratchpadResponse)
    def patch(self, request: Request, session: str) -> Response:
        """Set or remove keys."""
        values = Values.read(request.data)["values"]
        return Response(
            {"redacted": scratchpad.write(self.actor, access.find_to_continue(self.actor, session), values)}
        )


class Usage(BaseAPIView):
    @extend_schema(request=OpenApiTypes.OBJECT, responses=UsageResponse)
    def post(self, request: Request, session: str) -> Response:
        """Add one model call. Send the `usage` object of OpenAI's or Anthropic's reply, or the whole reply."""
        reported = request.data.get("usage", request.data) if isinstance(request.data, dict) else None
        if not isinstance(reported, dict):
            raise Invalid("Send a JSON object.", "usage")
        return Response(show_usage(usage.report(self.actor, session, reported)))
