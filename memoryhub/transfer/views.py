"""The export as a download."""

import tempfile

from django.http import FileResponse
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from core.accounts.actor import Actor
from core.accounts.views.base import BaseAPIView
from core.api.inputs import Input
from memoryhub.transfer import export


class ExportQuery(Input):
    style = serializers.ChoiceField(  # type: ignore[assignment]
        list(export.STYLES), default="jsonl", help_text="Markdown lists live facts only."
    )


def download(actor: Actor, style: str) -> FileResponse:
    # By way of a nameless file, so that a slow reader holds no transaction open and a failure is no short download.
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    export.write(actor, file, style)
    file.seek(0)
    name = f"memoryhub-{timezone.localdate(timezone=actor.person.zone)}.{'md' if style == 'markdown' else style}"
    response = FileResponse(file, as_attachment=True, filename=name, content_type=export.STYLES[style])
    response.block_size = 256 * 1024
    response["Cache-Control"] = "no-store"
    return response


class Export(BaseAPIView):
    @extend_schema(
        parameters=[ExportQuery],
        responses={(200, "application/x-ndjson"): OpenApiTypes.BINARY, (200, "text/markdown"): OpenApiTypes.STR},
    )
    def get(self, request: Request) -> FileResponse:
        """All that the person owns, as versioned JSON Lines."""
        return download(self.actor, ExportQuery.read(request.query_params)["style"])
