"""Failures as pages. A caller that is not a browser gets the API's problem documents."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.api import problems

TITLES = {403: "That is not allowed", 404: "Nothing here", 429: "Too many tries", 500: "Something went wrong"}


def refusal(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    context = {"title": TITLES.get(status, "That did not work"), "detail": detail}
    # A failure of ours may be the database's, so that page asks it nothing, not even who is logged in.
    inside = status < 500 and hasattr(request, "user") and request.user.is_authenticated
    context["layout"] = "base.html" if inside else "portal/outside.html"
    return render(request if status < 500 else None, "portal/error.html", context, status=status)


def from_browser(request: HttpRequest) -> bool:
    return "text/html" in request.headers.get("Accept", "") and not request.path.startswith("/api/")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if from_browser(request):
        return refusal(request, 404, "There is no page at this address.")
    return problems.no_route(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if from_browser(request):
        return refusal(request, 500, "MemoryHub failed. The server's log says where.")
    return problems.server_error(request)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    detail = "The form was out of date or came from another site, so nothing changed. Go back, reload, and try again."
    if reason.startswith("Origin"):
        detail += " If it happens again, ask an admin to set MEMORYHUB_PUBLIC_URL to this site's address."
    return refusal(request, 403, detail)


def locked_out(request: HttpRequest, *details: Any) -> HttpResponse:
    minutes = settings.AXES_COOLOFF_TIME.seconds // 60
    return refusal(request, 429, f"Wait {minutes} minutes and try again, or ask an admin for a reset link.")
