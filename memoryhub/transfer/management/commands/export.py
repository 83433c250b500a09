import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from core.accounts import people
from core.accounts.actor import Actor
from core.commands import ProductCommand
from core.errors import Invalid
from memoryhub.client.files import replacing
from memoryhub.transfer import export
from memoryhub.transfer.report import amounts


class Command(ProductCommand):
    help = "Write all that a person owns as JSON Lines, or their live facts as Markdown."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--person", required=True, metavar="NAME")
        parser.add_argument("--output", required=True, metavar="FILE", help="- for standard output")
        parser.add_argument("--style", choices=export.STYLES, help="default: markdown for a .md file, else jsonl")

    def handle(self, *args: Any, person: str, output: str, style: str | None, **options: Any) -> None:
        actor = Actor(people.named(person))
        style = style or ("markdown" if output.lower().endswith((".md", ".markdown")) else "jsonl")
        try:
            with destination(output) as file:
                counts = export.write(actor, file, style)
        except OSError as error:
            raise Invalid(f"Cannot write {output}: {error.strerror}.") from None
        written = amounts({f"{name}s": counts[name] for name in ("fact", "session", "message")})
        self.stderr.write(f"Exported {written or 'nothing'}.", str)


@contextmanager
def destination(output: str) -> Iterator[IO[bytes]]:
    """A file that only its owner reads, and that replaces an earlier export only once it is whole."""
    if output == "-":
        yield sys.stdout.buffer
    elif Path(output).exists() and not Path(output).is_file():  # a pipe or a device
        with Path(output).open("wb") as stream:
            yield stream
    else:
        with replacing(Path(output).resolve(), flush=True) as file:
            yield file
