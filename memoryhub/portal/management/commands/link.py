from argparse import ArgumentParser
from typing import Any

from core.accounts import links, people
from core.accounts.actor import Operator
from core.commands import ProductCommand


class Command(ProductCommand):
    help = "Print a one-time link with which a person sets their password for the portal."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("person")
        parser.add_argument(
            "--url", default="http://127.0.0.1:8000", help="the server, if MEMORYHUB_PUBLIC_URL is not set"
        )

    def handle(self, *args: Any, person: str, url: str, **options: Any) -> None:
        link = links.reset(Operator(), people.named(person))
        self.stdout.write(links.absolute(link, url))
