from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from memoryhub.moderation.pages import Pages, moderator
from memoryhub.moderation.steps import Outcome, Questions, Step

MOST_ROWS = 500


def action(
    title: str, form: type[Questions] | None = None, explanation: str = "", *, most: int = MOST_ROWS
) -> Callable[[Callable[..., Outcome]], Any]:
    """Make an admin action of a function that takes the actor, the chosen rows and the form's fields."""

    def decorate(write: Callable[..., Outcome]) -> Any:
        step = Step(title, write, form, explanation)

        @admin.action(description=title)
        def run(pages: Pages, request: HttpRequest, chosen: QuerySet[Any]) -> HttpResponse | None:
            rows = list(chosen[: most + 1])
            if 0 < len(rows) <= most:
                return step.respond(pages, request, moderator(request), rows)
            limit = "one row" if most == 1 else f"up to {most} rows"
            messages.error(
                request, f"Nothing was changed. Choose {limit} for this." if rows else "Those rows are gone."
            )
            return None

        run.__name__ = write.__name__
        return run

    return decorate


def counted(rows: list[Any], one: str, many: str = "") -> str:
    return f"1 {one}" if len(rows) == 1 else f"{len(rows)} {many or one + 's'}"
