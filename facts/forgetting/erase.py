"""Erasure: the text, its terms and its vectors leave every table. Only ids remain, as tombstones."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from core.accounts import end_users
from core.accounts.actor import Actor, Manager, Operator, require_manager
from core.accounts.models import Person, Scope
from core.errors import Conflict, Forbidden
from core.events import emit
from core.jobs.housekeeping import every_minute
from core.locks import lock_person
from facts import signals, versions
from facts.events import FactsErased, FactsHandedOver, PersonErased
from facts.forgetting import forget
from facts.forgetting.reach import Reach
from facts.models import RESTORE_WINDOW, Fact, Forgetting, Trace
from sessions_app import message_erasure, withholding
from sessions_app.copies import Removed, remove_copies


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
    history = versions.were_history(forgetting.relinked, forgetting.created_at)
    earlier = Forgetting.objects.filter(owner=forgetting.owner_id, created_at__lt=forgetting.created_at)
    for older in list(earlier.filter(facts__in=history).distinct()):
        erase(manager, older)
    # Nor must a held edit that its editor had forgotten: they could restore and approve it.
    versions.held_edits_of(facts).exclude(owner=forgetting.owner_id).exclude(forgetting=forgetting).delete()
    make_final([forgetting.pk])
    remove_copies(stored_meanwhile(forgetting, facts))
    if Forgetting.objects.filter(pk=forgetting.pk).delete()[0]:
        emit(FactsErased(manager, forgetting.owner_id, facts=ids))


def stored_meanwhile(forgetting: Forgetting, facts: list[Fact]) -> Removed:
    """An agent that still has the fact in its context may have put it into a title, a note or a summary."""
    ids = [fact.pk for fact in facts]
    again = Fact.objects.filter(owner=forgetting.owner_id, digest__in=[fact.digest for fact in facts], forgetting=None)
    if forgetting.by_staff or again.exists():  # remembered afresh, it is new
        return Removed(forgetting.owner_id, ids)
    reach = Reach(Actor(forgetting.owner))
    reach.add(facts)
    copies = forget.removed_by(reach)
    # Elsewhere, the same words were said afresh.
    sessions = {fact.session_id for fact in facts} | set(forgetting.messages.values_list("session", flat=True))
    texts = [(fact.content, session_id) for fact in facts for session_id in sessions if session_id]
    return Removed(
        forgetting.owner_id, ids, texts, None, lambda text, pk: pk in sessions and copies.paraphrases(text, pk)
    )


def make_final(forgetting_ids: Collection[UUID]) -> None:
    message_erasure.make_final(forgetting_ids)
    withholding.make_final(forgetting_ids)


@every_minute
def erase_what_is_due() -> None:
    for forgetting in Forgetting.objects.filter(created_at__lte=timezone.now() - RESTORE_WINDOW):
        with transaction.atomic():
            erase(Operator(), forgetting)


@transaction.atomic
def erase_me(actor: Actor) -> None:
    """Erase all that the person owns. Their account, circles and tokens stay, but not an end user's name."""
    actor.require(Scope.ERASE)
    actor.require_privacy()
    if actor.person.namespace_id:
        end_users.erase(actor, actor.person)
    else:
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


def inheritable(owners: Collection[Person]) -> QuerySet[Fact]:
    return Fact.objects.shared().filter(owner__in=owners, forgetting=None)


def hand_over(manager: Manager, person: Person, heir: Person) -> None:
    if not heir.is_active or heir.namespace_id != person.namespace_id:
        raise Conflict("Hand over to an active person of the same namespace.", "heir")
    shared = inheritable([person])
    # An owner reads whatever the label says, so handing over must not be a way round it.
    if unreadable := shared.exclude(pk__in=Fact.objects.visible_to(Actor(heir)).values("pk")).count():
        raise Conflict(f"{heir.name} cannot read {unreadable} of these facts. Choose someone who can.", "heir")
    handed = shared.update(owner=heir, session=None)
    emit(FactsHandedOver(manager, heir.pk, former_owner=person.name, facts=handed))


def erase_owned(manager: Manager, person: Person) -> None:
    lock_person(person.pk)
    facts = Fact.objects.filter(owner=person).count()
    signals.person_erased.send(None, person_id=person.pk)
    emit(PersonErased(manager, person.pk, facts=facts))


def delete_forgettings(owner_id: int) -> None:
    forgettings = Forgetting.objects.filter(owner=owner_id)
    make_final(list(forgettings.values_list("pk", flat=True)))
    forgettings.delete()
    Trace.objects.filter(owner=owner_id).delete()


def delete_facts(owner_id: int) -> None:
    facts = Fact.objects.filter(owner=owner_id)
    going = list(facts.only("superseded_by"))
    versions.close_gaps(going)
    remove_copies(Removed(owner_id, [fact.pk for fact in going]))
    facts.only("pk").delete()
