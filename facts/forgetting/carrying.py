"""When a backup overwrites the database, what was forgotten, erased or narrowed since is so again."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.dispatch import receiver

from facts import versions
from facts.forgetting import erase, forget
from facts.models import Fact, Forgetting, Status
from facts.transfer.models import Origin
from memoryhub.accounts.actor import Operator
from memoryhub.accounts.models import AuditEntry, Person, Tombstone
from memoryhub.runtime.backups.later import Later, overwriting
from sessions_app import lifecycle
from sessions_app.models import Message, Session

UNERASED = Q(forgotten_at=None) | Q(withheld__isnull=False)


@receiver(overwriting)
def take_note(later: Later, **kwargs: Any) -> Callable[[], None]:
    erased = later.buried - buried_but_stored()
    waiting = [(one, ids_of(one.facts), ids_of(one.messages)) for one in Forgetting.objects.order_by("created_at")]
    shared = [entry.details["fact"] for entry in later.entries if entry.action == "fact.share"]
    reshared = list(versions.all_facts().filter(pk__in=shared))
    labels = {fact.pk: fact.label for fact in [*reshared, *versions.before(reshared)]}
    # An import knows what was erased only through these.
    origins = list(Origin.objects.filter(target__in=Tombstone.objects.values("pk")))

    def carry_over() -> None:
        Origin.objects.bulk_create(origins, ignore_conflicts=True, batch_size=5000)
        for entry in later.entries:
            repeat(entry, later)
        erase_again(erased & buried_but_stored())
        for forgetting, facts, messages in waiting:
            forget_again(forgetting, facts, messages)
        if any(entry.action == "fact.share" for entry in later.entries):
            for fact in versions.all_facts().filter(pk__in=list(labels)):
                Fact.objects.filter(pk=fact.pk).update(**fact.label.narrowed_by(labels[fact.pk]).columns)

    return carry_over


def ids_of(rows: Any) -> set[UUID]:
    return set(rows.values_list("pk", flat=True))


def buried_but_stored() -> set[UUID]:
    stored = (Fact.objects.all(), Message.objects.filter(UNERASED), Session.objects.all())
    return {pk for rows in stored for pk in ids_of(rows.filter(pk__in=Tombstone.objects.values("pk")))}


def repeat(entry: AuditEntry, later: Later) -> None:
    """The erasures that also take what leaves no tombstone, such as notes, titles and receipts."""
    if entry.action == "person.hand_over" and entry.person_id:
        hand_over_again(entry.details["former_owner"], later.people[entry.person_id], later)
    elif person := later.same_people.get(entry.person_id or 0):
        if entry.action == "person.erase":
            erase.erase_owned(Operator(), person)
        elif entry.action == "session.erase":
            for session in Session.objects.filter(pk=entry.details["session"]):
                lifecycle.withdraw(Session.objects.filter(pk=session.pk), person.pk)


def hand_over_again(name: str, heir: Person, later: Later) -> None:
    former = [one for one in later.same_people.values() if (one.name, one.namespace_id) == (name, heir.namespace_id)]
    if former and heir.pk not in later.same_people:  # who joined after the backup
        heir.save(force_insert=True)
        later.same_people[heir.pk] = heir
    shared = Fact.objects.filter(owner__in=former, forgetting=None).exclude(circles=[]).exclude(status=Status.DRAFT)
    shared.update(owner=heir, session=None)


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
    messages = Message.objects.filter(UNERASED, pk__in=message_ids)
    if (facts or messages.exists()) and not Forgetting.objects.filter(pk=forgetting.pk).exists():
        forgetting.owner_id = facts[0].owner_id if facts else messages[0].owner_id
        forget.set_aside(forget.Reach(facts, messages), forgetting)
