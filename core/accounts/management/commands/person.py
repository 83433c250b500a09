from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from core.accounts import people
from core.accounts.actor import Operator
from core.accounts.models import Person
from core.commands import ProductCommand


class Command(ProductCommand):
    help = "Add, change, deactivate and list people."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="add a person")
        add.add_argument("--admin", action="store_true", help="make them staff")
        change = actions.add_parser("set", help="change a person's clearance or time zone")
        change.add_argument("--no-classes", action="store_const", const=[], dest="classes")
        for action in (add, change):
            action.add_argument("name")
            action.add_argument("--rank", type=int)
            action.add_argument("--class", action="append", dest="classes", metavar="CLASS")
            action.add_argument("--time-zone")
        actions.add_parser("deactivate", help="end a person's tokens and log-ins").add_argument("name")
        actions.add_parser("activate", help="let a deactivated person back in").add_argument("name")
        actions.add_parser("list", help="list portal accounts")

    @transaction.atomic
    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if action == "list":
            for person in Person.objects.filter(namespace=None).order_by("username"):
                self.stdout.write(describe(person))
            return
        rank, classes = options.get("rank"), options.get("classes")
        if action == "add":
            name, admin = options["name"], options["admin"]
            person = people.add(Operator(), name, admin=admin, rank=rank or 0, classes=classes or ())
        else:
            person = people.named(options["name"])
        if action == "set" and (rank is not None or classes is not None):
            rank = person.rank if rank is None else rank
            people.set_clearance(Operator(), person, rank, person.classes if classes is None else classes)
        if action in ("activate", "deactivate"):
            people.set_active(Operator(), person, action == "activate")
        if options.get("time_zone"):
            people.set_time_zone(Operator(), person, options["time_zone"])
        self.stdout.write(describe(person))


def describe(person: Person) -> str:
    traits = [f"rank {person.rank}", *(f"class {name}" for name in person.classes), person.time_zone]
    traits += ["staff"] * person.is_staff + ["deactivated"] * (not person.is_active)
    return f"{person.name}: {', '.join(traits)}"
