from django.apps import AppConfig


class PortalConfig(AppConfig):
    name = "memoryhub.portal"

    def ready(self) -> None:
        from memoryhub.portal.live import receivers  # noqa: F401
