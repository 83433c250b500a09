"""Erasure: the text, its terms and its vectors leave every table. Only ids remain, as tombstones."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import Signal, receiver
from django.utils import timezone

from facts import versions
from facts.forgetting import forget
from facts.models import RESTORE_WINDOW, Fact, Forgetting, Profile, Receipt, Snapshot, Status
from memoryhub.accounts import audit
from memoryhub.accounts.actor import Actor, Manager, Operator, require_manager
from memoryhub.accounts.models import Person, Scope
from memoryhub.errors import Conflict, Forbidden
from memoryhub.jobs.chores import housekeeping
from memoryhub.jobs.models import UNFINISHED, Job
from memoryhub.locks import lock_person
from sessions_app import blanking, lifecycle

# With `person`, inside the transaction that erases what they own.
person_erased = Signal()


@transaction.atomic
def erase_now(actor: Actor, forgetting: Forgetting) -> None:
    actor.require(Scope.ERASE)
    if forgetting.owner_id != actor.person.pk:
        raise Forbidden("Only its owner can erase a fact at once. Staff can forget it.", "erase")
    erase(actor, forgetting)


def erase(manager: Manager, forgetting: Forgetting) -> None:
    lock_person(forgetting.owner_id)
    facts = list(versions.all_facts().filter(forgetting=forgetting))
    ids = [fact.pk for fact in facts]
    # Older versions that were forgotten by themselves must not outlast this one.
    earlier = Forgetting.objects.filter(owner=forgetting.owner_id, facts__in=list(forgetting.relinked))
    for older in list(earlier.exclude(pk=forgetting.pk).distinct()):
        erase(manager, older)
    # Once more, for copies that were stored while it waited.
    forget.remove_copies(forgetting.owner_id, ids, [fact.content for fact in facts])
    blanking.erase(forgetting.messages.all())
    if Forgetting.objects.filter(pk=forgetting.pk).delete()[0]:
        audit.record(manager, "fact.erase", forgetting.owner_id, facts=list(map(str, ids)))


@receiver(housekeeping)
def erase_what_is_due(**kwargs: Any) -> None:
    for forgetting in Forgetting.objects.filter(created_at__lte=timezone.now() - RESTORE_WINDOW):
        with transaction.atomic():
            erase(Operator(), forgetting)


@transaction.atomic
def erase_me(actor: Actor) -> None:
    """Erase all that the person owns. Their account, circles and tokens stay."""
    actor.require(Scope.ERASE)
    actor.require_privacy()
    erase_owned(actor, actor.person)


@transaction.atomic
def offboard(manager: Manager, person: Person, *, heir: Person | None) -> None:
    """Erase what a deactivated person owns. With an heir, their shared facts are handed over instead."""
    require_manager(manager, person.namespace_id)
    if person.is_active:
        raise Conflict("Deactivate them first.", "person")
    lock_person(person.pk)
    if heir:
        hand_over(manager, person, heir)
    erase_owned(manager, person)


def hand_over(manager: Manager, person: Person, heir: Person) -> None:
    if not heir.is_active or heir.namespace_id != person.namespace_id:
        raise Conflict("Hand over to an active person of the same namespace.", "heir")
    shared = Fact.objects.filter(owner=person, forgetting=None).exclude(circles=[]).exclude(status=Status.DRAFT)
    # An owner reads whatever the label says, so handing over must not be a way round it.
    if unreadable := shared.exclude(pk__in=Fact.objects.visible_to(Actor(heir)).values("pk")).count():
        raise Conflict(f"{heir.name} cannot read {unreadable} of these facts. Choose someone who can.", "heir")
    handed = shared.update(owner=heir, session=None)
    audit.record(manager, "person.hand_over", heir.pk, former_owner=person.name, facts=handed)


def erase_owned(manager: Manager, person: Person) -> None:
    lock_person(person.pk)
    facts: QuerySet[Fact] = Fact.objects.filter(owner=person)
    going = list(facts.only("superseded_by"))
    versions.close_gaps(going)
    lifecycle.withdraw_everywhere(person.pk)
    forget.remove_copies(person.pk, [fact.pk for fact in going])
    facts.only("pk").delete()
    Forgetting.objects.filter(owner=person).delete()
    for model in (Profile, Snapshot, Receipt):
        model.objects.filter(person=person).delete()
    Job.objects.filter(~Q(state__in=UNFINISHED), owner=person).delete()
    person_erased.send(None, person=person)
    audit.record(manager, "person.erase", person.pk, facts=len(going))
