"""Erasing a service's end user, name and all.

Their row stays, with a keyed digest for a name. Tombstones are made from its id, so they hold if the service uses the
name again, and other people's messages stay in the sessions that they shared.
"""

from uuid import uuid4

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from core.accounts import circles, people
from core.accounts.actor import Actor, Manager, require_manager
from core.accounts.events import EndUserErased
from core.accounts.models import ERASED, AuditEntry, Person, Scope
from core.events import emit
from core.locks import lock_person

# With `manager` and the locked `person`, who may still have their name: erase what they own, and that name elsewhere.
erasing = Signal()


def find(service_id: int, name: str, field: str = "name") -> Person:
    """Also one whose name is erased, while they have access that would come back with it."""
    username = people.username(name, service_id, field)
    nameless = Person.objects.filter(username=people.nameless(username)).first()
    if nameless and (nameless.circles.exists() or nameless.rank or nameless.classes):
        return nameless
    return people.named(name, service_id, field)


@transaction.atomic
def delete(actor: Actor, person: Person) -> None:
    """If the name is used again, it starts with nothing."""
    actor.require(Scope.ERASE)
    require_manager(actor, person.namespace_id)
    erase(actor, person)
    for circle in person.circles.all():
        circles.change(actor, circle, remove_members=[person])
    people.set_clearance(actor, person, 0, [])
    Person.objects.filter(pk=person.pk).update(time_zone="UTC", is_active=True)


def erase(manager: Manager, person: Person) -> None:
    """Their circles and clearance stay, for when the name is used again."""
    lock_person(person.pk)
    person.refresh_from_db()
    erasing.send(None, manager=manager, person=person)
    if not person.erased_at:
        for entry in AuditEntry.objects.filter(details__by=person.username):  # as a restore may have noted
            entry.details["by"] = ERASED
            entry.save(update_fields=["details"])
        person.username, person.erased_at = people.nameless(person.username), timezone.now()
        # An earlier row has this digest if the name was used again while the secret key was another.
        Person.objects.filter(username=person.username).update(username=people.nameless(uuid4().hex))
        person.save(update_fields=["username", "erased_at"])
    emit(EndUserErased(manager, person.pk))
