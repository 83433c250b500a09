"""Changing a stored fact: its text, its audience, its status, or a supersede that was wrong."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils import timezone

from core.accounts.actor import Actor
from core.accounts.labels import Label, circles_named, require_writable
from core.accounts.people import checked_classes
from core.errors import Conflict, Forbidden, Invalid
from core.events import emit
from core.jobs.queue import enqueue
from core.locks import lock_person
from core.search.models import INDEX_COLUMNS
from core.text.injection import looks_like_injection
from facts import citations, held_edits, profile, reading, signals, statements, superseding, versions
from facts.events import EditHeld, FactEdited, FactShared, StatusSet, SupersedeUndone, audience_of
from facts.models import Episode, Fact, Kind, Status

DETAILS = ("kind", "tags", "subject", "project", "valid_until")


def writable(actor: Actor, facts: QuerySet[Fact], fact_id: UUID) -> Fact:
    fact = reading.one_of(facts, fact_id)
    if not actor.moderating:
        require_writable(actor, fact.label)
    return fact


def lock_owners(actor: Actor, facts: Iterable[Fact]) -> None:
    """A change to a teammate's fact is a write to their memory too."""
    for person_id in sorted({actor.person.pk, *(fact.owner_id for fact in facts)}):
        lock_person(person_id)


def locked(actor: Actor, fact_id: UUID) -> Fact:
    """A current fact that the actor may change. The owners of all that it may replace are locked too."""
    facts = Fact.objects.viewable_by(actor).current()
    fact = writable(actor, facts, fact_id)
    lock_owners(actor, [fact, *targets(actor, [fact])[fact]])
    return writable(actor, facts.select_for_update(no_key=True), fact_id)


def edit(actor: Actor, fact_id: UUID, **changes: Any) -> Fact:
    """New text makes a new version, which keeps the owner and records the editor. Other changes are made in place."""
    old = writable(actor, Fact.objects.viewable_by(actor).current(), fact_id)
    content = changes.pop("content", old.content)
    if "project" in changes and actor.project_for(changes["project"]) != changes["project"]:
        del changes["project"]  # the host has fixed another one
    reworded = statements.digest(content) != old.digest

    def changed(fact: Fact, embed: bool) -> Fact:
        details = {name: getattr(fact, name) for name in DETAILS}
        details["valid_from"] = None if reworded and fact.has_begun else fact.valid_from
        details |= changes | {"stated_at": timezone.now(), "embed": embed}
        return statements.prepare(actor.person.pk, fact.label, content, **details)[0]

    embedded = changed(old, embed=reworded)
    with transaction.atomic():
        # Once more from the locked row, or this would undo what another call has changed since it was read.
        old = locked(actor, fact_id)
        new = changed(old, embed=False)
        vars(new).update({name: getattr(embedded, name) for name in (*INDEX_COLUMNS, "vector_model")})
        if not reworded:
            return amend(actor, old, new)
        if new.status == Status.ACTIVE:
            new.status = old.status
        if new.status == old.status:  # a held edit stays the editor's, to be reviewed, until they approve it
            new.owner_id = old.owner_id
        new.editor, new.will_supersede = actor.person, old.will_supersede
        stored = statements.store(actor, new, repeats=None).fact
        if stored.owner_id == actor.person.pk:  # an agent edits a fact when the person has just corrected it
            Episode.objects.create(owner=actor.person, fact=stored, **citations.place_of(actor))
        if stored.status == old.status:
            edited_id = old.edit_of_id if is_held_edit(old) else None
            replace(actor, old, stored)
        else:
            edited_id = old.pk
        if edited_id:  # the edit is held for review, and the old text stands meanwhile
            Fact.objects.filter(pk=stored.pk).update(edit_of=edited_id)
            emit(EditHeld(actor, fact=edited_id, version=stored.pk))
        return stored


def replace(actor: Actor, old: Fact, new: Fact) -> None:
    require_start_before_successor(old, new.valid_from)
    versions.supersede(new, [old], since=new.valid_from)
    held_edits.pass_on(new, held_edits.details_of(old))
    profile.refresh_for(new)
    emit(FactEdited(actor, old.owner_id, fact=old.pk, version=new.pk, audience=audience_of(old, new)))


def require_start_before_successor(fact: Fact, valid_from: datetime) -> None:
    if fact.superseded_at and valid_from >= fact.superseded_at:
        raise Invalid("This fact is due to be replaced by then. Edit its upcoming correction instead.", "valid_from")


def awaiting_approval(actor: Actor, facts: Collection[Fact]) -> dict[UUID, list[Fact]]:
    """For each of these that is a held edit or correction, the versions that making it active would replace."""
    pairs = {fact: [old for old in olds if not is_late(fact, old)] for fact, olds in targets(actor, facts).items()}
    return {fact.pk: olds for fact, olds in pairs.items() if olds}


def targets(actor: Actor, facts: Collection[Fact]) -> dict[Fact, list[Fact]]:
    named = {fact: named_by(fact) for fact in facts}
    older = versions.all_facts().filter(pk__in=[pk for ids in named.values() for pk in ids])
    newest = {old.pk: versions.newest(old).pk for old in older}
    current = Fact.objects.visible_to(actor.across_projects()).current().in_bulk(newest.values())
    found = {}
    for fact, ids in named.items():
        standing = [current[pk] for pk in sorted({newest[pk] for pk in ids if pk in newest} & current.keys())]
        found[fact] = [old for old in standing if old != fact and may_replace(actor, fact, old)]
    return found


def named_by(fact: Fact) -> list[UUID]:
    if not fact.is_current:
        return []
    return [fact.edit_of_id] if fact.edit_of_id and is_held_edit(fact) else fact.will_supersede


def is_held_edit(fact: Fact) -> bool:
    return fact.status == Status.DRAFT and bool(fact.edit_of_id)


def others_fact_edited_by(held: Fact) -> Fact | None:
    """Such a draft may hold someone else's words. So it may replace their fact, but never stand by itself."""
    if not (held.edit_of_id and is_held_edit(held)):
        return None
    return versions.all_facts().filter(pk=held.edit_of_id).exclude(owner=held.owner_id).first()


def may_replace(actor: Actor, held: Fact, old: Fact) -> bool:
    return old.label == held.label if is_held_edit(held) else superseding.allows(actor, held, old)


def is_late(held: Fact, old: Fact) -> bool:
    """It was the older statement from the start, so it will go into history."""
    return held.stated_at < old.stated_at <= held.created_at and not is_held_edit(held)


def activate(actor: Actor, fact: Fact) -> None:
    # Staff may revive a correction in a circle that they cannot write to.
    writer = Actor(fact.owner) if actor.moderating else actor
    named = versions.all_facts().filter(pk__in=[old.pk for old in targets(writer, [fact])[fact]])
    older = list(named.current().filter(**fact.label.columns).order_by("pk").select_for_update(no_key=True))
    if (edited := others_fact_edited_by(fact)) and (not older or edited.forgetting_id or edited.label != fact.label):
        raise Conflict("The fact that this edits has gone, or has other readers now. Forget this draft.", "status")
    if any(old.stated_at > fact.stated_at and not is_late(fact, old) for old in older):
        fact.stated_at = timezone.now()  # it changed while this one waited, and approving is the later word
        if fact.kind != Kind.EVENT:
            fact.valid_from = max(fact.valid_from, fact.stated_at)
    is_edit = is_held_edit(fact)
    fact.status, fact.will_supersede = Status.ACTIVE, []
    if older:
        fact.edit_of = None
    fact.save(update_fields=["status", "will_supersede", "edit_of", "stated_at", "valid_from"])
    if is_edit and older:
        give_to_owner(fact, older[0].owner_id)
        replace(actor, older[0], fact)
    elif older:
        superseding.supersede(writer, fact, older, statement=fact, kind=fact.kind)


def give_to_owner(approved: Fact, owner_id: int) -> None:
    """With its earlier drafts, or forgetting the fact would put the last of those back in the editor's review."""
    drafts = [old for old in versions.before([approved]) if old.status == Status.DRAFT and old.label == approved.label]
    wordings = Fact.objects.filter(pk__in=[approved.pk, *(old.pk for old in drafts)], forgetting=None)
    wordings.filter(owner=approved.owner_id).update(owner=owner_id)
    approved.owner_id = owner_id
    if not approved.vector_model:
        enqueue("index", owner_id, owner_id)


@receiver(signals.person_erased)
def delete_held_edits(person_id: int, **kwargs: Any) -> None:
    """Teammates' drafts of the person's facts. This is connected first, so those facts are still there."""
    Fact.objects.filter(edit_of__owner=person_id, status=Status.DRAFT).exclude(owner=person_id).delete()


@receiver(signals.person_erased)
def remove_editor(person_id: int, **kwargs: Any) -> None:
    """Their edits are other people's facts, so they stay, without the name."""
    Fact.objects.filter(editor=person_id).exclude(owner=person_id).update(editor=None)


def amend(actor: Actor, fact: Fact, changed: Fact) -> Fact:
    audience, was = audience_of(fact), held_edits.details_of(fact)
    if any(map(looks_like_injection, {changed.subject, *changed.tags} - {fact.subject, *fact.tags})):
        if fact.owner_id != actor.person.pk:
            raise Forbidden("That tag or subject reads like an order to an agent, so only the fact's owner can add it.")
        fact.status = Status.DRAFT
    if changed.valid_from != fact.valid_from:
        require_start_before_successor(fact, changed.valid_from)
        versions.reschedule(fact, changed.valid_from)
    if fact.status != Status.ACTIVE:
        superseding.withdraw(fact)
    for name in DETAILS:
        setattr(fact, name, getattr(changed, name))
    fact.save(update_fields=[*DETAILS, "status"])
    held_edits.pass_on(fact, was)
    profile.refresh_for(fact)
    emit(FactEdited(actor, fact.owner_id, fact=fact.pk, audience=audience))
    return fact


def shareable(actor: Actor, facts: QuerySet[Fact], fact_id: UUID) -> Fact:
    fact = reading.one_of(facts, versions.as_edited(reading.one_of(facts, fact_id)).pk)
    if not is_owners_last(fact):
        raise reading.no_fact()
    if fact.owner_id != actor.person.pk:
        raise Forbidden("Only its owner can change who reads a fact.", "id")
    if others_fact_edited_by(fact):
        raise Forbidden("This draft edits someone else's fact, so only they can change who reads it.", "id")
    return fact


def is_owners_last(fact: Fact) -> bool:
    """It is current, or a teammate's own fact superseded it. The owner then has no later version to unshare it by."""
    return fact.is_current or Fact.objects.filter(supersedes=fact).exclude(owner=fact.owner_id).exists()


@transaction.atomic
def share(
    actor: Actor,
    fact_id: UUID,
    circles: Collection[str] | None = None,
    rank: int | None = None,
    classes: Collection[str] | None = None,
) -> Fact:
    """Give a fact a new label. Widening reveals this version alone; narrowing covers its other wordings too."""
    lock_person(actor.person.pk)
    fact = shareable(actor, Fact.objects.viewable_by(actor).select_for_update(no_key=True), fact_id)
    was = fact.label
    classes = was.classes if classes is None else checked_classes(classes)
    circle_ids = was.circles if circles is None else circles_named(actor, circles)
    label = Label.of(circle_ids, was.rank if rank is None else rank, classes)
    require_writable(actor, label)
    others = [*versions.before([fact]), *versions.pending_edits(fact)]
    others += versions.held_edits_of([fact, *others]).filter(owner=fact.owner_id)
    audience = audience_of(fact, *others)
    for version, its_label in [(fact, label), *((one, one.label.narrowed_by(label)) for one in others)]:
        vars(version).update(its_label.columns)
        version.save(update_fields=its_label.columns)
    emit(FactShared(actor, fact=fact.pk, audience=audience | audience_of(fact), **label.columns))
    return fact


@transaction.atomic
def set_status(actor: Actor, fact_id: UUID, status: str) -> Fact:
    fact = locked(actor, fact_id)
    if status == Status.DRAFT and fact.owner_id != actor.person.pk:
        raise Forbidden("Only its owner can take a fact back as a draft.", "status")
    if fact.status == Status.DRAFT and status not in (Status.DRAFT, Status.ACTIVE) and fact.circles:
        raise Conflict("Others would see it unreviewed. Make a shared draft active, or forget it.", "status")
    audience = audience_of(fact)
    if status == Status.ACTIVE:
        activate(actor, fact)
    else:
        superseding.withdraw(fact)
        fact.status = status
        fact.save(update_fields=["status"])
    profile.refresh_for(fact)
    emit(StatusSet(actor, fact.owner_id, fact=fact.pk, status=status, audience=audience | audience_of(fact)))
    return fact


@transaction.atomic
def undo_supersede(actor: Actor, fact_id: UUID) -> Fact:
    """Make an old version live again, beside the fact that wrongly replaced it."""
    facts = Fact.objects.visible_to(actor).with_history()
    lock_owners(actor, [writable(actor, facts, fact_id)])
    fact = writable(actor, facts.select_for_update(no_key=True), fact_id)
    if not fact.superseded_at:
        raise Conflict("This fact is not superseded.", "id")
    successor = fact.superseded_by
    versions.link(fact, None, None)
    superseding.return_to_project(successor)
    profile.refresh_for(fact)
    emit(SupersedeUndone(actor, fact.owner_id, fact=fact.pk, audience=audience_of(fact)))
    return fact
