"""When a backup overwrites the database, what was forgotten, erased or narrowed since is so again."""

from typing import Any
from uuid import UUID

from core.accounts.actor import Operator
from core.accounts.models import AuditEntry, Person, Tombstone
from facts import versions
from facts.events import FactsHandedOver, FactShared, PersonErased
from facts.forgetting import erase, forget
from facts.models import Fact, Forgetting
from memoryhub.ops.backups.reconcile_access import AccessChanges
from memoryhub.transfer.models import Origin
from sessions_app import lifecycle
from sessions_app.events import SessionErased
from sessions_app.models import Message, Session


class MemoryChanges:
    """Made before the tables are replaced."""

    def __init__(self, access: AccessChanges) -> None:
        self.access = access
        self.erased = access.tombstones - tombstoned_but_stored()
        forgettings = Forgetting.objects.order_by("created_at")
        self.waiting = [(one, ids_of(one.facts), ids_of(one.messages)) for one in forgettings]
        shared = [entry.details["fact"] for entry in access.entries if entry.action == FactShared.action]
        reshared = list(versions.all_facts().filter(pk__in=shared))
        self.labels = {fact.pk: fact.label for fact in [*reshared, *versions.before(reshared)]}
        # An import knows what was erased only through these.
        self.origins = list(Origin.objects.filter(target__in=Tombstone.objects.values("pk")))

    def reapply(self) -> None:
        Origin.objects.bulk_create(self.origins, ignore_conflicts=True, batch_size=5000)
        for entry in self.access.entries:
            repeat(entry, self.access)
        erase_again(self.erased & tombstoned_but_stored())
        for forgetting, facts, messages in self.waiting:
            forget_again(forgetting, facts, messages)
        if any(entry.action == FactShared.action for entry in self.access.entries):
            for fact in versions.all_facts().filter(pk__in=list(self.labels)):
                Fact.objects.filter(pk=fact.pk).update(**fact.label.narrowed_by(self.labels[fact.pk]).columns)


def ids_of(rows: Any) -> set[UUID]:
    return set(rows.values_list("pk", flat=True))


def tombstoned_but_stored() -> set[UUID]:
    stored = (Fact.objects.all(), Message.objects.unerased(), Session.objects.all())
    return {pk for rows in stored for pk in ids_of(rows.filter(pk__in=Tombstone.objects.values("pk")))}


def repeat(entry: AuditEntry, access: AccessChanges) -> None:
    """The erasures that also take what leaves no tombstone, such as notes, titles and receipts."""
    if entry.action == FactsHandedOver.action and entry.person_id:
        hand_over_again(entry.details["former_owner"], access.people[entry.person_id], access)
    elif person := access.same_people.get(entry.person_id or 0):
        if entry.action == PersonErased.action:
            erase.erase_owned(Operator(), person)
        elif entry.action == SessionErased.action:
            for session in Session.objects.filter(pk=entry.details["session"]):
                lifecycle.withdraw(Session.objects.filter(pk=session.pk), person.pk)


def hand_over_again(name: str, heir: Person, access: AccessChanges) -> None:
    former = [one for one in access.same_people.values() if (one.name, one.namespace_id) == (name, heir.namespace_id)]
    if former and heir.pk not in access.same_people:  # who joined after the backup
        heir.save(force_insert=True)
        access.same_people[heir.pk] = heir
    erase.inheritable(former).update(owner=heir, session=None)


def erase_again(ids: set[UUID]) -> None:
    for session in Session.objects.filter(pk__in=ids):
        lifecycle.delete([session.pk], session.owner_id)
    facts, messages = Fact.objects.filter(pk__in=ids), Message.objects.filter(pk__in=ids)
    for forgetting in Forgetting.objects.filter(facts__in=facts).distinct():
        erase.erase(Operator(), forgetting)
    for owner_id in {*facts.values_list("owner", flat=True), *messages.values_list("owner", flat=True)}:
        forgetting = Forgetting(owner_id=owner_id)
        owned = list(versions.all_facts().filter(pk__in=ids, owner=owner_id))
        forget.set_aside(forget.Reach(owned, messages.filter(owner=owner_id)), forgetting)
        erase.erase(Operator(), forgetting)


def forget_again(forgetting: Forgetting, fact_ids: set[UUID], message_ids: set[UUID]) -> None:
    """It keeps its date, so it can be restored for just as long as before."""
    facts = list(versions.all_facts().filter(pk__in=fact_ids, forgetting=None))
    messages = Message.objects.unerased().filter(pk__in=message_ids)
    if (facts or messages.exists()) and not Forgetting.objects.filter(pk=forgetting.pk).exists():
        forgetting.owner_id = facts[0].owner_id if facts else messages[0].owner_id
        forget.set_aside(forget.Reach(facts, messages), forgetting)
