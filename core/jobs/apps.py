from django.apps import AppConfig


class JobsConfig(AppConfig):
    name = "core.jobs"

    def ready(self) -> None:
        from core.jobs import housekeeping  # noqa: F401
