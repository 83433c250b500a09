from importlib import import_module

from django.apps import AppConfig


class FactsConfig(AppConfig):
    name = "facts"

    def ready(self) -> None:
        for receivers in ("citations", "receipts", "forgetting.erase", "forgetting.carrying", "ingest.episodes"):
            import_module(f"facts.{receivers}")
