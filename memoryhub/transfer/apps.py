from django.apps import AppConfig


class TransferConfig(AppConfig):
    name = "memoryhub.transfer"

    def ready(self) -> None:
        from memoryhub.transfer import jobs  # noqa: F401
