"""From a request's headers to an Actor, for every interface that takes a token."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from django.db import connection
from django.db.models import Field
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from core import limits
from core.accounts import people, tokens
from core.accounts.actor import Actor
from core.accounts.labels import Label
from core.accounts.models import Circle, Person, Token
from core.errors import Forbidden, Invalid, TooFast, Unauthenticated
from core.sql import fetch
from core.text.cleaning import normal
from core.text.secrets import redact

PERSON_HEADER = "Memoryhub-Person"
PROJECT_HEADER = "Memoryhub-Project"
CIRCLE_HEADER = "Memoryhub-Circle"
MAX_PROJECT_LENGTH = 500
TOKEN_COLUMNS, PERSON_COLUMNS = (
    [field.attname for field in model._meta.get_fields() if isinstance(field, Field) and not field.many_to_many]
    for model in (Token, Person)
)
# Every request makes it, and the ORM would take several times as long to compile it as PostgreSQL takes to run it.
TOKEN_AND_PERSON = f"""
    SELECT token.{", token.".join(TOKEN_COLUMNS)}, person.{", person.".join(PERSON_COLUMNS)}
    FROM accounts_token token JOIN accounts_person person ON person.id = token.person_id WHERE token.digest = %s
"""


def authenticate(headers: Mapping[str, str], *, needs_person: bool = True) -> Actor:
    """`headers` ignore case, and hold Latin-1 as HTTP servers deliver it."""
    scheme, _, secret = headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not secret:
        raise Unauthenticated("Send `Bearer TOKEN`. `memoryhub token add NAME` makes a token.", "Authorization")
    token = usable_token(tokens.digest(secret.strip()))
    person = acted_for(token, header_text(headers, PERSON_HEADER), needs_person)
    throttle(person)
    project = fixed_project(header_text(headers, PROJECT_HEADER).strip())
    return before_circle(Actor(person, token, project=project), normal(header_text(headers, CIRCLE_HEADER)))


def before_circle(actor: Actor, name: str) -> Actor:
    """The whole circle sees the answer, so even a call from no session is held to what its members may read."""
    if not name:
        return actor
    if circle := Circle.objects.visible_to(actor).filter(name=people.checked_name(name, CIRCLE_HEADER, 100)).first():
        return replace(actor, circle_id=circle.pk, session_label=Label.of([circle.pk]))
    raise Forbidden(f"The caller is in no circle called {name}. Add them to it first.", CIRCLE_HEADER)


def fixed_project(name: str) -> str | None:
    if len(name) > MAX_PROJECT_LENGTH:
        raise Invalid(f"A project's name is {MAX_PROJECT_LENGTH} characters at most.", PROJECT_HEADER)
    # As a `project` argument is, so that both name the same.
    return redact(name)[0][:MAX_PROJECT_LENGTH] if name else None


def usable_token(digest: str) -> Token:
    for row in fetch(TOKEN_AND_PERSON, [digest], prepare=True):
        token = Token.from_db(connection.alias, TOKEN_COLUMNS, row[: len(TOKEN_COLUMNS)])
        token.person = Person.from_db(connection.alias, PERSON_COLUMNS, row[len(TOKEN_COLUMNS) :])
        if token.is_usable:
            return token
    raise Unauthenticated("This token is unknown, revoked or expired. Make a new one.", "Authorization")


def acted_for(token: Token, name: str, needs_person: bool) -> Person:
    if not token.is_service:
        # Ignoring the header would put every end user's memories into one account.
        if name and name != token.person.name:
            raise Forbidden("A personal token acts for its own person alone. Use a service token.", PERSON_HEADER)
        return token.person
    if not name:
        if needs_person:
            raise Invalid("A service token must name the end user that it acts for.", PERSON_HEADER)
        return token.person
    person = people.end_user(token.person_id, name, PERSON_HEADER)
    if not person.is_active:
        raise Forbidden("This person was deactivated.", PERSON_HEADER)
    return person


def header_text(headers: Mapping[str, str], name: str) -> str:
    try:
        return headers.get(name, "").encode("latin-1").decode()
    except UnicodeError:
        raise Invalid("Send the name in UTF-8.", name) from None


@lru_cache(maxsize=1)
def requests_in(second: int) -> Counter[int]:
    return Counter()


def throttle(person: Person) -> None:
    """Counts within this web process."""
    counts = requests_in(int(time.monotonic()))
    counts[person.pk] += 1
    if counts[person.pk] > limits.REQUESTS_PER_SECOND:
        raise TooFast(f"The limit is {limits.REQUESTS_PER_SECOND:,} requests a second for one person. Slow down.")


class TokenAuthentication(BaseAuthentication):
    """For a BaseAPIView. The settings name a subclass, which also puts the actor into the calling session."""

    def authenticate(self, request: Request) -> tuple[Person, Actor]:
        view = (request.parser_context or {})["view"]
        actor = authenticate(request.headers, needs_person=view.needs_person)
        actor.require(view.scope_for(request.method or ""))
        return actor.person, actor
