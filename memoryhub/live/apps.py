from importlib import import_module

from django.apps import AppConfig


class LiveConfig(AppConfig):
    name = "memoryhub.live"

    def ready(self) -> None:
        import_module("memoryhub.live.sources")
