import argparse
import os
from typing import Any

from django.core.management.base import CommandParser

from core.accounts import links
from core.commands import ProductCommand
from core.errors import StartError
from core.providers.embedder import get_embedder
from core.providers.errors import ProviderError
from memoryhub.ops import demo, installation


class Command(ProductCommand):
    help = "Do the slow steps of a first start, and exit: set up the database and fetch the embedding model."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--demo", action="store_true", help="load a small made-up team")
        parser.add_argument("--url", default="http://127.0.0.1:8000", help="the server, for the first admin's link")
        parser.add_argument("--welcome", type=int, help=argparse.SUPPRESS)  # The descriptor that `serve` reads.

    def handle(self, *args: Any, url: str, welcome: int | None, **options: Any) -> None:
        # The database is set up and migrated before any command runs.
        try:
            get_embedder().prepare()
        except ProviderError as error:
            raise StartError(str(error)) from None
        text = load_demo() if options["demo"] else ""
        if link := links.first_run():
            text += f"To create the first admin, open this link. It works once:\n  {links.absolute(link, url)}\n"
        if welcome is None:
            self.stdout.write(text, ending="")
        else:
            os.write(welcome, text.encode())


def load_demo() -> str:
    name, password = demo.load()
    return f"Log in as {name} with the password {password}\nThe demo's MEMORYHUB_HOME is {installation.home()}\n"
