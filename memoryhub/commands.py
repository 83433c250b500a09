from typing import Any

from django.core.management.base import BaseCommand, CommandError

from memoryhub.errors import Problem


class ProductCommand(BaseCommand):
    """A command that shows a refusal as one sentence."""

    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except Problem as problem:
            raise CommandError(problem.detail) from None
