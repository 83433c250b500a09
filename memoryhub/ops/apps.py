from django.apps import AppConfig


class OpsConfig(AppConfig):
    name = "memoryhub.ops"

    def ready(self) -> None:
        from memoryhub.ops import jobs  # noqa: F401
