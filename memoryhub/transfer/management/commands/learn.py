import sys
from argparse import ArgumentParser
from typing import Any

from core.accounts import people
from core.accounts.actor import Actor
from core.commands import ProductCommand
from memoryhub.transfer import learning
from memoryhub.transfer.report import amounts


class Command(ProductCommand):
    help = "Have the chat model learn facts from a person's imported history, after an estimate of the tokens."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--person", required=True, metavar="NAME")
        either = parser.add_mutually_exclusive_group()
        either.add_argument("--yes", action="store_true", help="start without asking")
        either.add_argument("--stop", action="store_true", help="send no more of it")

    def handle(self, *args: Any, person: str, yes: bool, stop: bool, **options: Any) -> None:
        actor = Actor(people.named(person))
        if stop:
            learning.stop(actor)
            return self.stdout.write("Stopped. The model finishes the conversations that it has begun.")
        if not (estimate := learning.estimate(actor)):
            return self.stdout.write("No imported history is waiting.")
        self.stdout.write(f"Learning from {amounts({'sessions': estimate.sessions})} takes {estimate}.")
        if not (yes or (sys.stdin.isatty() and input("Start? [y/N] ").strip().lower() in ("y", "yes"))):
            return self.stdout.write("Nothing was sent. Add --yes to start.")
        learning.request(actor, estimate.through)
        return self.stdout.write("Queued. The workers of `memoryhub serve` do it in the background.")
