from typing import Any

from django.core.management.base import BaseCommand, CommandError
from rest_framework.exceptions import ValidationError

from core.api.problems import flatten
from core.errors import Problem
from core.providers.errors import ProviderError


class ProductCommand(BaseCommand):
    """A command that shows a refusal as one sentence."""

    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except (Problem, ProviderError) as problem:
            raise CommandError(str(problem)) from None
        except ValidationError as error:
            raise CommandError("{}: {}".format(*next(flatten(error.detail)))) from None
