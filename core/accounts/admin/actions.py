from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from core.accounts.admin.base import ReadOnlyModelAdmin, moderator
from core.accounts.admin.steps import ActionForm, Outcome, Step

MAX_ROWS = 500


def action(
    title: str, form: type[ActionForm] | None = None, explanation: str = "", *, max_rows: int = MAX_ROWS
) -> Callable[[Callable[..., Outcome]], Any]:
    """Make an admin action of a function that takes the actor, the chosen rows and the form's fields."""

    def decorate(write: Callable[..., Outcome]) -> Any:
        step = Step(title, write, form, explanation)

        @admin.action(description=title)
        @wraps(write)  # Django names an action after its function
        def run(pages: ReadOnlyModelAdmin, request: HttpRequest, chosen: QuerySet[Any]) -> HttpResponse | None:
            rows = list(chosen[: max_rows + 1])
            if 0 < len(rows) <= max_rows:
                return step.respond(pages, request, moderator(request), rows)
            limit = "one row" if max_rows == 1 else f"up to {max_rows} rows"
            messages.error(
                request, f"Nothing was changed. Choose {limit} for this." if rows else "Those rows are gone."
            )
            return None

        return run

    return decorate


def counted(rows: list[Any], one: str, many: str = "") -> str:
    return f"1 {one}" if len(rows) == 1 else f"{len(rows)} {many or one + 's'}"
