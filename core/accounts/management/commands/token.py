from argparse import ArgumentParser
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from core.accounts import people, tokens
from core.accounts.actor import Operator
from core.accounts.models import Scope, Token
from core.commands import ProductCommand
from core.errors import Invalid, NotFound


class Command(ProductCommand):
    help = "Make, list and revoke tokens."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="print a new token, once")
        add.add_argument("person")
        add.add_argument("--service", action="store_true", help="a token that serves many end users")
        add.add_argument("--scope", action="append", choices=Scope.values, help="default: read, write and forget")
        add.add_argument("--name", default="", help="what the token is for")
        add.add_argument("--days", type=int, help="expire after this many days")
        actions.add_parser("list", help="list a person's usable tokens").add_argument("person")
        actions.add_parser("revoke", help="end a token").add_argument("id", type=UUID)

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if action == "add":
            self.add(**options)
        elif action == "list":
            for token in tokens.usable(people.named(options["person"])):
                kind = "service" if token.is_service else "personal"
                self.stdout.write(f"{token.pk}  {kind}  {','.join(token.scopes)}  {token.name}")
        elif found := Token.objects.filter(pk=options["id"]).first():
            tokens.revoke(Operator(), found)
            self.stdout.write(f"Revoked {found}.")
        else:
            raise NotFound("There is no such token. `memoryhub token list PERSON` shows their ids.")

    def add(self, person: str, name: str, service: bool, scope: list[str] | None, days: int | None, **_: Any) -> None:
        if days is not None and not 1 <= days <= 36_500:
            raise Invalid("--days is a number from 1 to 36500.")
        secret = tokens.issue(
            Operator(),
            people.named(person),
            name=name,
            service=service,
            scopes=scope or tokens.DEFAULT_SCOPES,
            expires_at=timezone.now() + timedelta(days=days) if days else None,
        )
        self.stdout.write(secret)
