"""What every route has in common in the OpenAPI schema."""

from typing import Any, cast

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers

from core.accounts.views.base import BaseAPIView
from core.api import problems


class ProblemDocument(serializers.Serializer[Any]):
    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    detail = serializers.CharField(help_text="What is wrong and how to mend it.")
    field = serializers.CharField(required=False)


class Schema(AutoSchema):
    def get_auth(self) -> list[dict[str, Any]]:
        return [{"token": []}]

    def get_override_parameters(self) -> list[Any]:
        return [
            OpenApiParameter("Memoryhub-Person", str, "header", description="With a service token: the end user."),
            OpenApiParameter("Memoryhub-Session", str, "header", description="Fixes the calling session."),
            OpenApiParameter("Memoryhub-Circle", str, "header", description="In a group chat: who sees the answer."),
            OpenApiParameter("Memoryhub-Project", str, "header", description="Fixes the project."),
        ]

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            content = {problems.CONTENT_TYPE: {"schema": self.resolve_serializer(ProblemDocument, "response").ref}}
            operation["responses"]["default"] = {"description": "A problem document.", "content": content}
            scope = cast(BaseAPIView, self.view).scope_for(self.method)
            operation["description"] = f"{operation.get('description', '')}\n\nNeeds the `{scope}` scope.".strip()
        return operation
