from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from memoryhub.ops import serve


class Command(BaseCommand):
    """Lists `serve` among Django's commands. The command line reaches it directly, without loading Django."""

    help = serve.DESCRIPTION

    def add_arguments(self, parser: CommandParser) -> None:
        serve.add_arguments(parser)

    def handle(self, *args: Any, host: str, port: int, demo: bool, **options: Any) -> None:
        serve.serve(host, port, demo)
