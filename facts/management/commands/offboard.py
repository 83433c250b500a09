from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from core.accounts import people
from core.accounts.actor import Operator
from core.commands import ProductCommand
from facts.forgetting.erase import offboard


class Command(ProductCommand):
    help = "Erase what a deactivated person owns. This cannot be undone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("person")
        shared = parser.add_mutually_exclusive_group(required=True)
        shared.add_argument("--hand-over-to", metavar="PERSON", help="who owns their shared facts from now on")
        shared.add_argument("--erase-shared", action="store_true", help="erase their shared facts too")

    @transaction.atomic
    def handle(self, *args: Any, person: str, hand_over_to: str | None, **options: Any) -> None:
        offboard(Operator(), people.named(person), heir=people.named(hand_over_to) if hand_over_to else None)
        self.stdout.write(f"Erased what {person} owned.")
