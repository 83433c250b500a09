"""One-time links that set a password: for the first admin, for an invitation, and for a reset.

A link is signed, not stored. It carries a stamp of the state that using it changes, which is why it works only once.
It is a whole URL if MEMORYHUB_PUBLIC_URL is set, and otherwise a path.
"""

import secrets
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core import signing
from django.db import transaction
from django.db.models import Max
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from core.accounts import people
from core.accounts.actor import Actor, Manager, Operator, require_manager
from core.accounts.events import Activity, FirstAdminMade, PasswordSet, PersonInvited, ResetLinkMade
from core.accounts.models import Person
from core.errors import Conflict, Invalid, NotFound
from core.events import emit
from core.locks import lock, lock_person

LIFETIME = timedelta(days=3)


@transaction.atomic
def invite(manager: Manager, name: str, *, admin: bool = False, rank: int = 0, classes: Collection[str] = ()) -> str:
    """Add a person, and return the link with which they choose their password."""
    return link_for(manager, people.add(manager, name, admin=admin, rank=rank, classes=classes), PersonInvited)


@transaction.atomic
def reset(manager: Manager, person: Person) -> str:
    """Return a link that sets this person's password. It ends their earlier links, and shows in their activity log."""
    require_manager(manager, None)
    if person.namespace_id or not person.is_active:
        raise Invalid("Only an active portal account can log in.", "person")
    return link_for(manager, person, ResetLinkMade)


def link_for(manager: Manager, person: Person, event: type[Activity]) -> str:
    Person.objects.filter(pk=person.pk).update(link_nonce=secrets.token_hex(8))
    person.refresh_from_db()
    emit(event(manager, person.pk))
    return signed("join", [person.pk, stamp(person)])


def stamp(person: Person) -> str:
    return salted_hmac("links", f"{person.password} {person.link_nonce}", algorithm="sha256").hexdigest()[:24]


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
    emit(PasswordSet(actor))


def needs_admin() -> bool:
    return not Person.objects.filter(is_staff=True, is_active=True).exclude(password__startswith="!").exists()


def first_run_stamp() -> float:
    """It changes when a link is used, so that link stays spent even if the installation loses its admins."""
    latest = Person.objects.aggregate(at=Max("first_admin_at"))["at"]
    return latest.timestamp() if latest else 0


def first_run() -> str | None:
    """The link that makes the first admin, unless an admin can log in already."""
    return signed("first-run", first_run_stamp()) if needs_admin() else None


def check_first_run(code: str) -> None:
    if unsigned("first-run", code) != first_run_stamp() or not needs_admin():
        raise spent()


@transaction.atomic
def make_first_admin(code: str, name: str, password: str) -> Person:
    """The name may be one that `person add` made, as long as nobody logs in with it."""
    lock("first admin")
    check_first_run(code)
    person = Person.objects.filter(username=people.username(name, None)).first() or people.add(Operator(), name)
    if person.has_usable_password() or not person.is_active:
        raise Conflict(f"There is already somebody called {person.name}.", "name")
    person.is_staff, person.first_admin_at = True, timezone.now()
    person.save(update_fields=["is_staff", "first_admin_at"])
    emit(FirstAdminMade(Operator(), person.pk))
    set_password(Actor(person), password)
    return person


def absolute(link: str, server_url: str) -> str:
    return link if settings.PUBLIC_URL else server_url.rstrip("/") + link


def signed(page: str, value: Any) -> str:
    # A terminal or a chat leaves a final "-" or "_" out of a link, so the code is not the last part of the path.
    return settings.PUBLIC_URL + reverse(settings.LINK_URLS[page], args=[signing.dumps(value, salt=page)])


def unsigned(page: str, code: str) -> Any:
    try:
        return signing.loads(code, salt=page, max_age=LIFETIME)
    except signing.BadSignature:
        raise spent() from None


def spent() -> NotFound:
    return NotFound(f"This link has been used, was replaced, or is over {LIFETIME.days} days old. Ask for a new one.")
