"""When a backup overwrites the database, what was forgotten, erased or narrowed since is so again."""

from typing import Any
from uuid import UUID

from core.accounts import end_users
from core.accounts.actor import Actor, Operator
from core.accounts.events import EndUserErased
from core.accounts.models import AuditEntry, Person, Tombstone
from facts import versions
from facts.events import FactsHandedOver, FactShared, PersonErased
from facts.forgetting import erase, forget
from facts.forgetting.reach import Reach
from facts.models import Fact, Forgetting, Trace
from memoryhub.ops.backups.reconcile_access import AccessChanges
from memoryhub.transfer.models import Origin
from sessions_app import lifecycle
from sessions_app.events import SessionErased
from sessions_app.models import Message, Session
from sessions_app.reconciling import Taken


class MemoryChanges:
    """Made before the tables are replaced."""

    def __init__(self, access: AccessChanges) -> None:
        self.access = access
        self.erased = access.tombstones - tombstoned_but_stored()
        forgettings = Forgetting.objects.order_by("created_at")
        self.waiting = [(one, forget.what_went(one)) for one in forgettings]
        self.traces = list(Trace.objects.all())
        self.taken = Taken()
        shared = [entry.details["fact"] for entry in access.entries if entry.action == FactShared.action]
        reshared = list(versions.all_facts().filter(pk__in=shared))
        wordings = [one for fact in reshared for one in versions.wordings([fact], fact.owner_id)]
        self.labels = {fact.pk: fact.label for fact in [*reshared, *versions.before(reshared), *wordings]}
        # An import knows what was erased only through these.
        self.origins = list(Origin.objects.filter(target__in=Tombstone.objects.values("pk")))

    def reapply(self) -> None:
        Origin.objects.bulk_create(self.origins, ignore_conflicts=True, batch_size=5000)
        for entry in self.access.entries:
            repeat(entry, self.access)
        erase_again(self.erased & tombstoned_but_stored())
        self.taken.take_copies()
        for forgetting, reach in self.waiting:
            forget_again(forgetting, reach)
        self.taken.take_the_rest(ids_of(Forgetting.objects.all()))
        trace_again(self.traces, self.access)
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
        hand_over_again(entry.details, access.people[entry.person_id], access)
    elif person := access.same_people.get(entry.person_id or 0):
        if entry.action == PersonErased.action:
            erase.erase_owned(Operator(), person)
        elif entry.action == EndUserErased.action:
            end_users.erase(Operator(), person)
        elif entry.action == SessionErased.action:
            for session in Session.objects.filter(pk=entry.details["session"]):
                lifecycle.withdraw(Session.objects.filter(pk=session.pk), person.pk)


def hand_over_again(details: dict[str, Any], heir: Person, access: AccessChanges) -> None:
    peers = [one for one in access.same_people.values() if one.namespace_id == heir.namespace_id]
    if "former_owner_id" in details:  # Their name was erased.
        former = [one for one in peers if one.pk == details["former_owner_id"]]
    else:
        former = [one for one in peers if one.name == details["former_owner"]]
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
        reach = Reach(Actor(forgetting.owner), messages=dict.fromkeys(messages.filter(owner=owner_id)))
        reach.add(versions.all_facts().filter(pk__in=ids, owner=owner_id))
        forget.set_aside(reach, forgetting)
        erase.erase(Operator(), forgetting)


def forget_again(forgetting: Forgetting, before: Reach) -> None:
    """It keeps its date, so it can be restored for just as long as before."""
    facts = list(versions.all_facts().filter(pk__in=before.fact_ids, forgetting=None))
    own = [fact for fact in facts if fact.pk not in before.held_edits]
    stored = Message.objects.unerased().exclude(forgettings=forgetting.pk).in_bulk([one.pk for one in before.messages])
    # The places of sentences hold only in the same text.
    parts = {
        stored[one.pk]: part if stored[one.pk].original == one.original else None
        for one, part in before.messages.items()
        if one.pk in stored
    }
    if kept := Forgetting.objects.filter(pk=forgetting.pk).first():
        forget.take_too(kept.owner_id, kept, parts)
    elif own or parts:
        forgetting.owner = own[0].owner if own else next(iter(parts)).owner
        reach = Reach(Actor(forgetting.owner), forgetting.by_staff, messages=parts)
        reach.add(facts)
        forget.set_aside(reach, forgetting)


def trace_again(traces: list[Trace], access: AccessChanges) -> None:
    known = set(Trace.objects.values_list("created_at", "digest"))
    forgettings = ids_of(Forgetting.objects.all())
    new = [one for one in traces if one.owner_id in access.same_people and (one.created_at, one.digest) not in known]
    for trace in new:
        trace.pk, trace.forgetting_id = None, trace.forgetting_id if trace.forgetting_id in forgettings else None
    Trace.objects.bulk_create(new, batch_size=2000)
