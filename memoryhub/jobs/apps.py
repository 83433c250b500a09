from importlib import import_module

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class JobsConfig(AppConfig):
    name = "memoryhub.jobs"

    def ready(self) -> None:
        import_module("memoryhub.jobs.chores")
        autodiscover_modules("jobs")
