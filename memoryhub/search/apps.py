from django.apps import AppConfig
from django.core.signals import request_finished
from django.db.models.signals import post_migrate


class SearchConfig(AppConfig):
    name = "memoryhub.search"

    def ready(self) -> None:
        from memoryhub.search import embedding, schema

        post_migrate.connect(schema.adopt_pgvector, sender=self)
        request_finished.connect(embedding.forget_last)
