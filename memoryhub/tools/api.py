from typing import Any

from django.urls import URLPattern, path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memoryhub.accounts.models import Scope
from memoryhub.api.doors import Door
from memoryhub.tools import schemas
from memoryhub.tools.registry import Tool, guidance, offered_to, tools


class ToolsReply(serializers.Serializer[Any]):
    openai = serializers.ListField(child=serializers.DictField())
    anthropic = serializers.ListField(child=serializers.DictField())
    mcp = serializers.ListField(child=serializers.DictField())
    guidance = serializers.CharField(help_text="For the system prompt: how to use the memory.")


class Tools(Door):
    needs_person = False

    @extend_schema(responses=ToolsReply)
    def get(self, request: Request) -> Response:
        """The tools that this token may call, in OpenAI's, Anthropic's and MCP's form."""
        forms = {"openai": schemas.for_openai, "anthropic": schemas.for_anthropic, "mcp": schemas.for_mcp}
        listed = {name: list(map(form, offered_to(self.actor))) for name, form in forms.items()}
        return Response({**listed, "guidance": guidance(writing=self.actor.has(Scope.WRITE))})


def route(tool: Tool) -> URLPattern:
    class Call(Door):
        scopes = {"POST": tool.scope}

        @extend_schema(operation_id=tool.name, description=tool.description, request=tool.input, responses=tool.output)
        def post(self, request: Request) -> Response:
            return Response(tool.call(self.actor, request.data))

    return path(f"tools/{tool.name}", Call.as_view())


urlpatterns = [path("tools", Tools.as_view()), *map(route, tools.values())]
