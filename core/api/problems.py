"""Turns every failure into an RFC 9457 problem document."""

from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from psycopg import errors
from rest_framework.exceptions import APIException, ValidationError

from core.errors import DiskFull, Problem

CONTENT_TYPE = "application/problem+json"
MAX_ERRORS = 20


def document(status: int, detail: str, field: str = "") -> dict[str, Any]:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    if field:
        body |= {"detail": f"{field}: {detail}", "field": field}
    return body


def describe(error: Exception) -> dict[str, Any] | None:
    """The problem document for an expected failure, or None for a fault of ours."""
    if isinstance(error, Problem):
        return document(error.status, error.detail, error.field)
    if isinstance(error, ValidationError):
        found = [{"field": field or "body", "detail": detail} for field, detail in flatten(error.detail)]
        return document(400, found[0]["detail"], found[0]["field"]) | {"errors": found[:MAX_ERRORS]}
    if isinstance(error, APIException):
        return document(error.status_code, str(error.detail))
    if isinstance(error.__cause__, errors.DiskFull):
        return describe(DiskFull())
    if isinstance(error, OperationalError | InterfaceError):
        return document(503, "The database could not take this request. Send it again in a moment.")
    return None


def flatten(detail: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, str):
        yield path.lstrip("."), str(detail)
        return
    for key, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        if isinstance(key, int):
            yield from flatten(inner, path if isinstance(inner, str) else f"{path}[{key}]")
        else:
            yield from flatten(inner, path if key == "non_field_errors" else f"{path}.{key}")


def respond(body: dict[str, Any]) -> HttpResponse:
    response = JsonResponse(body, status=body["status"], content_type=CONTENT_TYPE)
    if body["status"] == 401:
        response["WWW-Authenticate"] = "Bearer"
    if body["status"] in (429, 503):
        response["Retry-After"] = "1"
    return response


def handle(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    body = describe(error)
    return respond(body) if body else None


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = "The request is malformed, or is for a host name that is not the one in MEMORYHUB_PUBLIC_URL."
    return respond(document(400, detail))


def no_route(request: HttpRequest, exception: Exception) -> HttpResponse:
    return respond(document(404, "There is no such route. Paths have no trailing slash; /api/v1/docs lists them."))


def server_error(request: HttpRequest) -> HttpResponse:
    return respond(document(500, "MemoryHub failed. The server's log says where."))
