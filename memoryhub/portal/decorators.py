"""What every page stands on: who is looking, in which time zone, and what a refusal looks like."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from core.accounts.actor import Actor
from core.accounts.models import Person
from core.api import problems
from core.errors import Problem
from memoryhub.portal import errors

View = Callable[..., HttpResponseBase]


def open_page(view: View) -> View:
    """A page that needs no log-in. It is never cached, and a refusal becomes a page that gives the reason."""

    @wraps(view)
    def refusing(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        try:
            return view(request, **arguments)
        except Problem as problem:
            return errors.refusal(request, problem.status, problem.detail)
        except Exception as error:
            if expected := problems.describe(error):
                return errors.refusal(request, expected["status"], expected["detail"])
            raise

    return never_cache(refusing)


def page(view: View) -> View:
    """Calls `view(request, actor, ...)` for someone who is logged in, in their time zone."""

    @wraps(view)
    def logged_in(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not isinstance(request.user, Person):
            return to_login(request)
        with timezone.override(request.user.zone):
            return view(request, Actor(request.user), **arguments)

    return open_page(logged_in)


def action(view: View) -> View:
    """A page that only takes a form."""
    return require_POST(page(view))


def to_login(request: HttpRequest) -> HttpResponse:
    if "HX-Request" in request.headers:  # htmx would follow a redirect, and put the log-in form inside the page
        return HttpResponse(status=401, headers={"HX-Refresh": "true"})
    return redirect_to_login(request.get_full_path() if request.method == "GET" else reverse("profile"))
