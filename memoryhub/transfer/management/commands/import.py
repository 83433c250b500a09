import shlex
from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.utils import timezone
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from core.accounts import people
from core.accounts.actor import Actor, Operator
from core.accounts.models import Person
from core.commands import ProductCommand
from core.providers import chat
from core.text.cleaning import clean
from core.text.secrets import redact
from memoryhub.transfer import importing, learning
from memoryhub.transfer.readers import files
from memoryhub.transfer.readers.formats import KNOWN
from memoryhub.transfer.readers.items import Options, Unfit
from memoryhub.transfer.report import Report


class Command(ProductCommand):
    help = f"Import a file, a zip or a folder: {KNOWN}."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, metavar="PATH")
        parser.add_argument("--person", required=True, metavar="NAME")
        parser.add_argument("--project", default="", help="the project of the facts in memory files and from mem0")
        parser.add_argument(
            "--mem0-user", default="", metavar="ID", help="whose memories, if the file has several users'"
        )

    def handle(self, *args: Any, path: Path, person: str, project: str, mem0_user: str, **options: Any) -> None:
        owner, report = people.named(person), Report()
        try:
            with timezone.override(owner.zone):
                run(owner, path, Options(owner.name, redact(clean(project))[0][:500], mem0_user), report)
        except (Unfit, OSError) as reason:
            raise CommandError(printable(f"{path}: {getattr(reason, 'strerror', reason)}")) from None
        except KeyboardInterrupt:
            self.stderr.write("Stopped. What was imported stays; run it again for the rest.", str)
            raise
        finally:
            self.show_problems(report)
            if report.facts or report.sessions or report.messages:
                importing.log(Operator(), owner, report)
        self.stdout.write("\n".join(map(printable, report.summary)))
        if report.damaged and not (
            report.facts or report.sessions or report.messages or report.known or report.forgotten
        ):
            raise CommandError("No record could be read.")
        if report.messages and chat.configured() and (estimate := learning.estimate(Actor(owner))):
            self.stdout.write(f"No chat model has read this history. Learning facts from it takes {estimate}:")
            self.stdout.write(f"  memoryhub learn --person {shlex.quote(owner.name)}")

    def show_problems(self, report: Report) -> None:
        for problem in [*report.problems, *[f"And {report.unlisted:,} more."] * bool(report.unlisted)]:
            self.stderr.write(printable(problem), str)


def run(person: Person, path: Path, options: Options, report: Report) -> None:
    console = Console(stderr=True)
    columns = ("Importing", BarColumn(), TaskProgressColumn(), DownloadColumn(), TimeRemainingColumn())
    with ExitStack() as stack, Progress(*columns, console=console, disable=not console.is_terminal) as progress:
        bar = progress.add_task("", total=None)
        for _ in importing.steps(person, files.at_path(path, stack), options, report):
            progress.update(bar, completed=report.done, total=report.total)


def printable(text: str) -> str:
    """A name in a zip may hold a terminal's control codes."""
    return "".join(character if character.isprintable() else "?" for character in text)
