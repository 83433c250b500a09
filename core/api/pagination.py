"""Cursor pages, newest first."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.core import signing
from django.db.models import Model, Q, QuerySet
from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from core.api.inputs import Input, limit_field
from core.errors import Invalid

M = TypeVar("M", bound=Model)


class PageInput(Input):
    cursor = serializers.CharField(required=False, help_text="From the previous page's `next`.")
    limit = limit_field(50)


def paginate(
    request: Request, rows: QuerySet[M], query: dict[str, Any], show: Callable[[list[M]], list[dict[str, Any]]]
) -> Response:
    """`rows` have a `created_at`, and `query` was read by a PageInput."""
    if "cursor" in query:
        try:
            created_at, pk = signing.loads(query["cursor"], salt=request.path)
        except signing.BadSignature:
            raise Invalid("This cursor did not come from this list. Start again without it.", "cursor") from None
        rows = rows.filter(Q(created_at__lt=created_at) | Q(pk__lt=pk), created_at__lte=created_at)
    found = list(rows.order_by("-created_at", "-pk")[: query["limit"] + 1])
    shown, following = found[: query["limit"]], None
    if len(found) > len(shown):
        last: Any = shown[-1]
        cursor = signing.dumps([last.created_at.isoformat(), str(last.pk)], salt=request.path)
        following = replace_query_param(request.build_absolute_uri(), "cursor", cursor)
    return Response({"results": show(shown), "next": following})


def page_of(item: type[serializers.Serializer[Any]]) -> serializers.Serializer[Any]:
    """Describes a page in the OpenAPI schema."""
    fields: dict[str, Any] = {"results": item(many=True), "next": serializers.URLField(allow_null=True)}
    return inline_serializer(f"{item.__name__}Page", fields)
