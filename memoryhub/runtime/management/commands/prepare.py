from typing import Any

from django.core.management.base import BaseCommand

from memoryhub.providers.embedder import get_embedder
from memoryhub.providers.errors import ProviderError
from memoryhub.runtime.errors import StartError


class Command(BaseCommand):
    help = "Do the slow steps of a first start, and exit: set up the database and fetch the embedding model."

    def handle(self, *args: Any, **options: Any) -> None:
        # The database is set up and migrated before any command runs.
        try:
            get_embedder().prepare()
        except ProviderError as error:
            raise StartError(str(error)) from None
