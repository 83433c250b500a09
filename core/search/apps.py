from django.apps import AppConfig
from django.conf import settings
from django.core.signals import request_finished
from django.db.models.signals import post_migrate

from core.errors import StartError


class SearchConfig(AppConfig):
    name = "core.search"

    def ready(self) -> None:
        from core.search import embedding, jobs, layout, schema

        check_settings()
        for model in jobs.indexed_models():
            layout.layout_of(model)  # so that a wrong declaration stops the start, not the first search
        post_migrate.connect(schema.adopt_pgvector, sender=self)
        request_finished.connect(embedding.forget_last)


def check_settings() -> None:
    from core.search.ranking import WEIGHTS

    if settings.SEARCH_FUSION not in ("score", "rrf"):
        raise StartError("MEMORYHUB_SEARCH_FUSION must be score or rrf.")
    if settings.SEARCH_FULL_SCAN < 1:
        raise StartError("MEMORYHUB_SEARCH_FULL_SCAN must be at least 1.")
    given = settings.SEARCH_WEIGHTS
    if not isinstance(given, dict) or not all(
        name in WEIGHTS and isinstance(weight, int | float) and 0 <= weight <= 1000 for name, weight in given.items()
    ):
        names = ", ".join(WEIGHTS)
        raise StartError(
            f"MEMORYHUB_SEARCH_WEIGHTS must be a JSON object of numbers from 0 to 1000, for any of: {names}."
        )
