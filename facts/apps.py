from django.apps import AppConfig


class FactsConfig(AppConfig):
    name = "facts"

    def ready(self) -> None:
        from facts import citations, editing, jobs, receipts, tools  # noqa: F401
        from facts.forgetting import erase, late  # noqa: F401
        from facts.forgetting import tools as forgetting_tools  # noqa: F401
        from facts.ingest import episodes  # noqa: F401
