from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from core.accounts import circles, people
from core.accounts.actor import Operator
from core.accounts.models import Circle
from core.commands import ProductCommand


class Command(ProductCommand):
    help = "Manage circles. The members of a circle can read every circle that it contains."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        for name, does in (("add", "create a circle, or add to it"), ("remove", "take members or circles out of it")):
            action = actions.add_parser(name, help=does)
            action.add_argument("name")
            action.add_argument("--member", action="append", default=[], metavar="PERSON")
            action.add_argument("--contains", action="append", default=[], metavar="CIRCLE")
        actions.add_parser("delete", help="delete a circle; its facts stay with their owners").add_argument("name")
        actions.add_parser("list", help="list circles")

    @transaction.atomic
    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if action == "list":
            for circle in Circle.objects.filter(namespace=None).order_by("name"):
                self.describe(circle)
            return
        name = options["name"]
        circle = circles.add(Operator(), name) if action == "add" else circles.named(name)
        if action == "delete":
            circles.delete(Operator(), circle)
            self.stdout.write(f"Deleted {name}.")
            return
        changes: dict[str, Any] = {
            f"{action}_members": [people.named(member) for member in options["member"]],
            f"{action}_contains": [circles.named(inner) for inner in options["contains"]],
        }
        change = circles.change(Operator(), circle, **changes)
        self.describe(circle)
        for verb, who in (("can now read", change.gained), ("can no longer read", change.lost)):
            for inner, names in who.items():
                self.stdout.write(f"{', '.join(names)} {verb} {inner}.")

    def describe(self, circle: Circle) -> None:
        members = ", ".join(sorted(person.name for person in circle.members.all()))
        self.stdout.write(f"{circle}: {members or 'no members'}")
        for inner in circle.contains.order_by("name"):
            self.stdout.write(f"{circle}'s members can read {inner}.")
