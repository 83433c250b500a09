from typing import Any

from django.urls import URLPattern, path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.accounts.models import Scope
from core.accounts.views.base import BaseAPIView
from core.tools import schemas
from core.tools.registry import Tool, offered_to
from memoryhub.gateway.calls import call_tool
from memoryhub.recall.guidance import GUIDANCE, READING
from sessions_app.access import inside_if_open
from sessions_app.authentication import SESSION_HEADER


class ToolsResponse(serializers.Serializer[Any]):
    openai = serializers.ListField(child=serializers.DictField())
    anthropic = serializers.ListField(child=serializers.DictField())
    mcp = serializers.ListField(child=serializers.DictField())
    guidance = serializers.CharField(help_text="For the system prompt: how to use the memory.")


class Tools(BaseAPIView):
    needs_person = False

    def opens(self, session: str) -> bool:
        return True  # so that asking for the tools neither opens the session nor needs it open

    @extend_schema(responses=ToolsResponse)
    def get(self, request: Request) -> Response:
        """The tools that this token may call, in OpenAI's, Anthropic's and MCP's form."""
        forms = {"openai": schemas.for_openai, "anthropic": schemas.for_anthropic, "mcp": schemas.for_mcp}
        offered = offered_to(inside_if_open(self.actor, request.headers.get(SESSION_HEADER)))
        listed = {name: list(map(form, offered)) for name, form in forms.items()}
        return Response({**listed, "guidance": GUIDANCE if self.actor.has(Scope.WRITE) else READING})


def route(tool: Tool) -> URLPattern:
    class Call(BaseAPIView):
        scopes = {"POST": tool.scope}

        @extend_schema(operation_id=tool.name, description=tool.description, request=tool.input, responses=tool.output)
        def post(self, request: Request) -> Response:
            return Response(call_tool(self.actor, tool, request.data))

    return path(f"tools/{tool.name}", Call.as_view())
