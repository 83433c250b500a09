import re
from collections.abc import Collection
from functools import cache
from zoneinfo import available_timezones

from django.db import transaction
from django.utils import timezone

from core import limits
from core.accounts.actor import Manager, require_manager
from core.accounts.events import ClearanceSet, PersonActivated, PersonAdded, PersonDeactivated, StaffSet, TimeZoneSet
from core.accounts.models import ERASED, EVERYONE, Circle, Person
from core.accounts.tokens import is_self
from core.accounts.tombstones import digest
from core.errors import Conflict, Invalid, NotFound
from core.events import emit
from core.text.cleaning import normal

time_zones = cache(available_timezones)


def checked_name(name: str, field: str = "name", max_length: int = 200) -> str:
    name = normal(name)
    if not name.strip(".") or len(name) > max_length or not name.isprintable():
        raise Invalid(f"A name is 1 to {max_length} printable characters.", field)
    return name


def username(name: str, namespace_id: int | None, field: str = "name") -> str:
    if namespace_id:
        return f"{namespace_id}/{checked_name(name, field)}"
    name = checked_name(Person.normalize_username(name), field)  # as the log-in form will
    if re.search(r"[/\s]", name):
        raise Invalid("An account's name holds no space or slash.", field)
    return name


def named(name: str, namespace_id: int | None = None, field: str = "person") -> Person:
    if person := Person.objects.filter(username=username(name, namespace_id, field)).first():
        return person
    raise NotFound(f"There is nobody called {name}.", field)


def end_user(service_id: int, name: str, field: str = "name") -> Person:
    """A service's end user, who is created on first use."""
    known_as = username(name, service_id, field)
    if person := Person.objects.filter(username=known_as).first():
        return person
    Person.objects.filter(username=nameless(known_as)).update(username=known_as, erased_at=None)
    return Person.objects.get_or_create(username=known_as, defaults={"namespace_id": service_id, "password": "!"})[0]


def nameless(known_as: str) -> str:
    """The username of an end user who was erased. It finds their row again, and with that their tombstones."""
    return f"{digest('person', known_as).hex}/{ERASED}"


@transaction.atomic
def add(manager: Manager, name: str, *, admin: bool = False, rank: int = 0, classes: Collection[str] = ()) -> Person:
    require_manager(manager, None)
    defaults = {"is_staff": admin, "password": "!", "rank": checked_rank(rank), "classes": checked_classes(classes)}
    person, created = Person.objects.get_or_create(username=username(name, None), defaults=defaults)
    if not created:
        raise Conflict(f"There is already somebody called {name}.", "name")
    Circle.objects.get_or_create(name=EVERYONE, namespace=None)[0].members.add(person)
    emit(PersonAdded(manager, person.pk, admin=admin, rank=rank, classes=person.classes))
    return person


@transaction.atomic
def set_clearance(manager: Manager, person: Person, rank: int, classes: Collection[str]) -> None:
    require_manager(manager, person.namespace_id)
    person.rank, person.classes = checked_rank(rank), checked_classes(classes)
    person.save(update_fields=["rank", "classes"])
    emit(ClearanceSet(manager, person.pk, rank=rank, classes=person.classes))


@transaction.atomic
def set_time_zone(manager: Manager, person: Person, time_zone: str) -> None:
    if not is_self(manager, person.pk):
        require_manager(manager, person.namespace_id)
    if time_zone not in time_zones():
        raise Invalid("Name a time zone such as Europe/Paris or Asia/Seoul.", "time_zone")
    person.time_zone = time_zone
    person.save(update_fields=["time_zone"])
    emit(TimeZoneSet(manager, person.pk, time_zone=time_zone))


@transaction.atomic
def set_active(manager: Manager, person: Person, active: bool) -> None:
    """Deactivating ends tokens and log-ins for good: they do not come back with the account."""
    require_manager(manager, person.namespace_id)
    person.is_active = active
    if not active:
        person.set_unusable_password()  # Django ends every log-in whose password has changed
        person.tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
    person.save(update_fields=["is_active", "password"])
    emit((PersonActivated if active else PersonDeactivated)(manager, person.pk))


@transaction.atomic
def set_staff(manager: Manager, person: Person, staff: bool) -> None:
    require_manager(manager, None)
    if staff and person.namespace_id:
        raise Invalid("A service's end user cannot be staff.", "person")
    person.is_staff = staff
    person.save(update_fields=["is_staff"])
    emit(StaffSet(manager, person.pk, admin=staff))


def checked_rank(rank: int) -> int:
    if not 0 <= rank <= limits.RANK:
        raise Invalid(f"A rank is a whole number from 0 to {limits.RANK}.", "rank")
    return rank


def checked_classes(classes: Collection[str]) -> list[str]:
    return sorted({checked_name(name, "classes", 100) for name in classes})
