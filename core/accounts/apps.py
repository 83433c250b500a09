from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "core.accounts"

    def ready(self) -> None:
        from core.accounts import audit  # noqa: F401
