"""One-time links that set a password: for the first admin, for an invitation, and for a reset.

A link is signed, not stored. It carries a stamp of the state that using it changes, which is why it works only once.
It is a whole URL if MEMORYHUB_PUBLIC_URL is set, and otherwise a path.
"""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core import signing
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import salted_hmac

from memoryhub.accounts import audit, people
from memoryhub.accounts.actor import Actor, Manager, Operator, require_manager
from memoryhub.accounts.models import AuditEntry, Person
from memoryhub.errors import Conflict, Invalid, NotFound
from memoryhub.locks import lock, lock_person

LIFETIME = timedelta(days=3)


@transaction.atomic
def invite(manager: Manager, name: str, *, admin: bool = False, rank: int = 0, classes: Collection[str] = ()) -> str:
    """Add a person, and return the link with which they choose their password."""
    return link_for(manager, people.add(manager, name, admin=admin, rank=rank, classes=classes), "person.invite")


@transaction.atomic
def reset(manager: Manager, person: Person) -> str:
    """Return a link that sets this person's password. It ends their earlier links, and shows in their activity log."""
    require_manager(manager, None)
    if person.namespace_id or not person.is_active:
        raise Invalid("Only an active portal account can log in.", "person")
    return link_for(manager, person, "person.reset_link")


def link_for(manager: Manager, person: Person, action: str) -> str:
    audit.record(manager, action, person.pk)
    person.refresh_from_db()
    return signed("join", [person.pk, stamp(person)])


def stamp(person: Person) -> str:
    newest = newest_entry(person=person, action__in=["person.invite", "person.reset_link"])
    return salted_hmac("links", f"{person.password} {newest}", algorithm="sha256").hexdigest()[:24]


def holder(code: str) -> Person:
    """The person whose password this link sets."""
    pk, stamped = unsigned("join", code)
    person = Person.objects.filter(pk=pk, is_active=True).first()
    if not person or stamp(person) != stamped:
        raise spent()
    return person


@transaction.atomic
def redeem(code: str, password: str) -> Person:
    lock_person(holder(code).pk)
    person = holder(code)
    set_password(Actor(person), password)
    return person


@transaction.atomic
def set_password(actor: Actor, password: str) -> None:
    """This also ends the person's log-ins."""
    actor.person.set_password(password)
    actor.person.save(update_fields=["password"])
    audit.record(actor, "person.password")


def needs_admin() -> bool:
    return not Person.objects.filter(is_staff=True, is_active=True).exclude(password__startswith="!").exists()


def first_run() -> str | None:
    """The link that makes the first admin, unless an admin can log in already."""
    return signed("first-run", newest_entry(action="person.first_admin")) if needs_admin() else None


def check_first_run(code: str) -> None:
    if unsigned("first-run", code) != newest_entry(action="person.first_admin") or not needs_admin():
        raise spent()


@transaction.atomic
def make_first_admin(code: str, name: str, password: str) -> Person:
    """The name may be one that `person add` made, as long as nobody logs in with it."""
    lock("first admin")
    check_first_run(code)
    person = Person.objects.filter(username=people.username(name, None)).first() or people.add(Operator(), name)
    if person.has_usable_password() or not person.is_active:
        raise Conflict(f"There is already somebody called {person.name}.", "name")
    person.is_staff = True
    person.save(update_fields=["is_staff"])
    audit.record(Operator(), "person.first_admin", person.pk)
    set_password(Actor(person), password)
    return person


def newest_entry(**which: Any) -> int:
    return AuditEntry.objects.filter(**which).order_by("-pk").values_list("pk", flat=True).first() or 0


def absolute(link: str, server_url: str) -> str:
    return link if settings.PUBLIC_URL else server_url.rstrip("/") + link


def signed(page: str, value: Any) -> str:
    # A terminal or a chat leaves a final "-" or "_" out of a link, so the code is not the last part of the path.
    return settings.PUBLIC_URL + reverse(page, args=[signing.dumps(value, salt=page)])


def unsigned(page: str, code: str) -> Any:
    try:
        return signing.loads(code, salt=page, max_age=LIFETIME)
    except signing.BadSignature:
        raise spent() from None


def spent() -> NotFound:
    return NotFound(f"This link has been used, was replaced, or is over {LIFETIME.days} days old. Ask for a new one.")
