"""Changing a stored fact: its text, its audience, its status, or a supersede that was wrong."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from facts import profile, reading, statements, versions
from facts.models import Fact, Status
from memoryhub.accounts import audit
from memoryhub.accounts.actor import Actor
from memoryhub.accounts.labels import Label, circles_named, may_write, require_writable
from memoryhub.errors import Conflict, Forbidden
from memoryhub.locks import lock_person

DETAILS = ("kind", "tags", "subject", "project", "valid_until")


def writable(actor: Actor, facts: QuerySet[Fact], fact_id: UUID) -> Fact:
    fact = reading.one_of(facts, fact_id)
    if not actor.moderating:
        if fact.status != Status.ACTIVE and fact.owner_id != actor.person.pk and not may_write(actor, fact.label):
            raise reading.no_fact()
        require_writable(actor, fact.label)
    return fact


def held(actor: Actor) -> QuerySet[Fact]:
    lock_person(actor.person.pk)
    return Fact.objects.visible_to(actor).current().select_for_update(no_key=True)


def edit(actor: Actor, fact_id: UUID, **changes: Any) -> Fact:
    """New text makes a new version, which belongs to the editor. Other changes are made in place."""
    old = writable(actor, Fact.objects.visible_to(actor).current(), fact_id)
    content = changes.pop("content", old.content)
    reworded = statements.digest(content) != old.digest
    details = {name: getattr(old, name) for name in DETAILS}
    details["valid_from"] = None if reworded else old.valid_from
    new, _ = statements.prepare(actor.person.pk, old.label, content, **details | changes, stated_at=timezone.now())

    with transaction.atomic():
        old = writable(actor, held(actor), fact_id)
        if not reworded:
            return amend(actor, old, new)
        if new.status == Status.ACTIVE:
            new.status = old.status
        stored = statements.store(new, repeats=None).fact
        if stored.status == old.status:  # else it is held for review, and the old text stands meanwhile
            versions.supersede(stored, [old], since=stored.valid_from)
        profile.refresh_for(stored)
        audit.record(actor, "fact.edit", old.owner_id, fact=str(old.pk), version=str(stored.pk))
        return stored


def amend(actor: Actor, fact: Fact, changed: Fact) -> Fact:
    if statements.is_order(changed) and not statements.is_order(fact):
        fact.status = Status.DRAFT
    for name in (*DETAILS, "valid_from"):
        setattr(fact, name, getattr(changed, name))
    fact.save(update_fields=[*DETAILS, "valid_from", "status"])
    profile.refresh_for(fact)
    audit.record(actor, "fact.edit", fact.owner_id, fact=str(fact.pk))
    return fact


@transaction.atomic
def share(
    actor: Actor,
    fact_id: UUID,
    circles: Collection[str],
    rank: int | None = None,
    classes: Collection[str] | None = None,
) -> Fact:
    """Give a fact a new label. Widening reveals this version alone; narrowing covers the older ones too."""
    fact = reading.one_of(held(actor), fact_id)
    if fact.owner_id != actor.person.pk:
        raise Forbidden("Only its owner can change who reads a fact.", "id")
    was = fact.label
    label = Label.of(
        circles_named(actor, circles), was.rank if rank is None else rank, was.classes if classes is None else classes
    )
    for version, its_label in [
        (fact, label),
        *((old, old.label.narrowed_by(label)) for old in versions.before([fact])),
    ]:
        vars(version).update(its_label.columns)
        version.save(update_fields=its_label.columns)
    audit.record(actor, "fact.share", fact=str(fact.pk), **label.columns)
    return fact


@transaction.atomic
def set_status(actor: Actor, fact_id: UUID, status: str) -> Fact:
    fact = writable(actor, held(actor), fact_id)
    if status == Status.DRAFT and fact.owner_id != actor.person.pk:
        raise Forbidden("Only its owner can take a fact back as a draft.", "status")
    if fact.status == Status.DRAFT and status not in (Status.DRAFT, Status.ACTIVE) and fact.circles:
        raise Conflict("Others would see it unreviewed. Make a shared draft active, or forget it.", "status")
    fact.status = status
    fact.save(update_fields=["status"])
    profile.refresh_for(fact)
    audit.record(actor, "fact.status", fact.owner_id, fact=str(fact.pk), status=status)
    return fact


@transaction.atomic
def undo_supersede(actor: Actor, fact_id: UUID) -> Fact:
    """Make an old version live again, beside the fact that wrongly replaced it."""
    lock_person(actor.person.pk)
    fact = writable(actor, Fact.objects.visible_to(actor).with_history().select_for_update(no_key=True), fact_id)
    if not fact.superseded_at:
        raise Conflict("This fact is not superseded.", "id")
    versions.link(fact, None, None)
    profile.refresh_for(fact)
    audit.record(actor, "fact.undo_supersede", fact.owner_id, fact=str(fact.pk))
    return fact
