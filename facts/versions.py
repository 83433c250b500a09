"""The chain of a fact's versions. Each old one points to the one that superseded it.

A correction may be dated in the future. The old version then points to it already, but stays live until that date.
Such a correction may be followed by a later one in the same way, which makes it a step.
"""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime, time
from itertools import pairwise
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import F, Q
from django.utils import timezone

from core.search.models import INDEX_COLUMNS
from facts.models import SUPERSEDED, Fact, FactQuerySet, Kind, Status

# Both give the nearest version first. UNION drops what was seen already, so a cycle ends the walk.
OLDER = """
    WITH RECURSIVE older(id) AS (
        SELECT id FROM facts_fact WHERE superseded_by_id = ANY(%(start)s::uuid[]) AND superseded_at <= %(by)s
        UNION SELECT fact.id FROM facts_fact fact JOIN older ON fact.superseded_by_id = older.id
        WHERE fact.superseded_at <= %(by)s
    ) SELECT id FROM older
"""
NEWER = """
    WITH RECURSIVE newer(id, next) AS (
        SELECT id, superseded_by_id FROM facts_fact WHERE id = ANY(%(start)s::uuid[])
        UNION SELECT fact.id, fact.superseded_by_id FROM facts_fact fact JOIN newer ON fact.id = newer.next
    ) SELECT id FROM newer
"""
END_OF_TIME = datetime.max.replace(tzinfo=UTC)


def all_facts() -> FactQuerySet:
    return Fact.objects.defer(*INDEX_COLUMNS)


def supersede(new: Fact, older: Collection[Fact], since: datetime, steps: Collection[Fact] = ()) -> list[UUID]:
    """Return what became history. It goes by when things were said, so that may be `new` itself, arriving late.

    An older fact that has not begun is replaced at once, unless it is among `steps`.
    """
    retired = [old for old in older if old.stated_at <= new.stated_at]
    if retired:
        new.version = max(new.version, *(old.version + 1 for old in retired))
        Fact.objects.filter(pk=new.pk).update(version=new.version)
        take_over(new, retired, since, steps)
    if newer := [old for old in older if old not in retired]:
        enter_as_history(new, min(newer, key=lambda fact: fact.stated_at))
        retired.append(new)
    return [fact.pk for fact in retired]


def take_over(new: Fact, older: Collection[Fact], since: datetime, steps: Collection[Fact]) -> None:
    now = timezone.now()
    if since == new.valid_from and is_today(since):
        # It must not begin before the version of this morning, or that would follow it in history.
        starts = [old.valid_from for old in older if since < old.valid_from < min(now, new.valid_until or now)]
        since = new.valid_from = max(starts, default=since)
        Fact.objects.filter(pk=new.pk).update(valid_from=since)
    involved = {new.pk, *(old.pk for old in older)}
    planned = [(old.superseded_by, old.superseded_at) for old in older if old.superseded_by_id not in {None, *involved}]
    waiting = cut_short([old for old in older if old not in steps], since).exclude(pk__in=involved)
    for old in list(waiting):
        link(old, new, since)
    for old in older:
        link(old, new, since if old.has_begun or old in steps else min(since, now))
    later = [(plan, start) for plan, start in planned if start and start > since]
    if later and not new.superseded_at:  # a change leaves the one for a later date in place
        link(new, *later[0])


def is_today(moment: datetime) -> bool:
    """Whether it is what today's bare date is read as, in the caller's time zone."""
    return moment == datetime.combine(timezone.localdate(), time.min, timezone.get_current_timezone()).astimezone(UTC)


def waiting_for(facts: Collection[Fact]) -> FactQuerySet:
    """The versions that hold until one of these begins."""
    return all_facts().filter(superseded_by__in=facts, superseded_at__gt=timezone.now())


def cut_short(facts: Collection[Fact], since: datetime) -> FactQuerySet:
    """As `waiting_for`, with the versions before those that would still hold at this moment."""
    ahead = walk(OLDER, [fact.pk for fact in facts if not fact.has_begun])
    overlapping = all_facts().filter(pk__in=ahead, superseded_at__gte=since, superseded_at__gt=timezone.now())
    return waiting_for(facts) | overlapping


def reschedule(fact: Fact, valid_from: datetime) -> None:
    """What it replaced ends when it begins. So that is live again if the new date is in the future."""
    # One that never held is a plan that was changed, or a repeat that was merged.
    held = Q(superseded_at__gt=fact.valid_from) & Q(superseded_at__gt=F("valid_from"))
    replaced = all_facts().filter(held | Q(superseded_at=fact.valid_from), superseded_by=fact)
    waiting = list(cut_short([fact], valid_from))
    replaced.filter(status=Status.ACTIVE).exclude(kind=Kind.EVENT).update(superseded_at=valid_from)
    for old in waiting:
        link(old, fact, valid_from)
    fact.valid_from = valid_from
    fact.save(update_fields=["valid_from"])


def enter_as_history(late: Fact, successor: Fact) -> None:
    others = all_facts().exclude(pk=late.pk)
    while between := others.filter(superseded_by=successor, stated_at__gt=late.stated_at).first():
        successor = between
    for old in others.filter(superseded_by=successor):
        link(old, late, min(late.valid_from, successor.valid_from))
    link(late, successor, successor.valid_from)


def link(old: Fact, new: Fact | None, since: datetime | None) -> None:
    if new and new.superseded_by_id and old.pk in walk(NEWER, [new.pk]):
        link(new, None, None)  # it replaces the very fact that was due to replace it
    old.superseded_by, old.superseded_at = new, since and end_of(old, since)
    Fact.objects.filter(pk=old.pk).update(superseded_by=new, superseded_at=old.superseded_at)


def end_of(old: Fact, since: datetime) -> datetime:
    """What is so today holds until its successor begins. An event or a plan that is corrected is wrong at once."""
    is_step = old.version > 1 and old.valid_from < since
    holds = (old.has_begun or is_step) and old.kind != Kind.EVENT and old.state not in (SUPERSEDED, Status.DRAFT)
    return since if holds else min(since, timezone.now())


def before(facts: Iterable[Fact]) -> list[Fact]:
    """Every version that these superseded, directly or not, whoever may read it. Nearest first.

    A version that is only due to be superseded is no history yet, so it is left out, with its own.
    """
    ids = walk(OLDER, [fact.pk for fact in facts], by=timezone.now())
    found = all_facts().in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


def newest(fact: Fact) -> Fact:
    """The version that stands in its place today."""
    if fact.state != SUPERSEDED or not fact.superseded_by_id:
        return fact
    ids = walk(NEWER, [fact.pk])
    found = all_facts().in_bulk(ids)
    chain = [found[pk] for pk in ids if pk in found] or [fact]
    return next((version for version in chain if version.state != SUPERSEDED), chain[-1])


def newest_among(facts: Collection[Fact]) -> list[Fact]:
    """Less those that another of them superseded."""
    ids = {fact.pk for fact in facts}
    return [fact for fact in facts if fact.superseded_by_id not in ids]


def as_edited(fact: Fact) -> Fact:
    """The fact as teammates have reworded it since. Its owner may well know it only by the id that it had before."""
    while fact.state == SUPERSEDED and fact.superseded_by_id:
        edited = all_facts().filter(pk=fact.superseded_by_id).first()
        if not (edited and is_teammates_edit_of(fact, edited)):
            break
        fact = edited
    return fact


def is_teammates_edit_of(fact: Fact, later: Fact) -> bool:
    """It is not if they only reworded a correction that the owner had made for a later date."""
    if not later.is_teammates_edit or later.owner_id != fact.owner_id:
        return False
    if later.forgetting_id or later.status == Status.DRAFT:
        return False
    own = {fact, *before([fact])}
    plans = [old for old in before([later]) if old not in own and old.was_replaced_before_it_began]
    if plans:
        return all(plan.is_teammates_edit for plan in plans)
    return later.version == fact.version + 1 or later.valid_from > later.created_at


def pending_edits(fact: Fact) -> list[Fact]:
    """Teammates' edits that are due to replace it, or would be if they were active, with their earlier wordings."""
    if fact.state == SUPERSEDED:
        return []
    named = [fact.pk, *walk(OLDER, [fact.pk])]
    withdrawn = all_facts().filter(owner=fact.owner_id, will_supersede__overlap=named).exclude(status=Status.ACTIVE)
    edits = [later for later in withdrawn if is_teammates_edit_of(fact, later)]
    chain = walk(NEWER, [fact.pk]) if fact.superseded_by_id else []
    found = all_facts().in_bulk(chain)
    for old, later in pairwise(found[pk] for pk in chain if pk in found):
        if not is_teammates_edit_of(old, later):
            break
        edits.append(later)
    return [*edits, *before(edits)] if edits else []


def held_edits_of(facts: Collection[Fact]) -> FactQuerySet:
    return all_facts().filter(edit_of__in=facts, status=Status.DRAFT)


def wordings(facts: Collection[Fact], owner_id: int) -> list[Fact]:
    """All that is forgotten as these facts: the owner's older versions, and anyone's edits that are yet to apply."""
    found = [*facts, *before(facts), *(edit for fact in facts for edit in pending_edits(fact))]
    owned = [one for one in found if one.owner_id == owner_id]
    return [one for one in [*owned, *held_edits_of(owned)] if not one.forgetting_id]


def last_id(fact: Fact) -> UUID:
    """The end of its chain, which may be upcoming."""
    return walk(NEWER, [fact.pk])[-1] if fact.superseded_by_id else fact.pk


def walk(statement: str, start: list[UUID], by: datetime = END_OF_TIME) -> list[UUID]:
    with connection.cursor() as cursor:
        cursor.execute(statement, {"start": start, "by": by})
        return [pk for (pk,) in cursor.fetchall()]


def family(fact: Fact) -> list[UUID]:
    head = last_id(fact)
    return [head, *walk(OLDER, [head])]


def close_gaps(going: Collection[Fact]) -> dict[str, list[str | None]]:
    """Point each version that one of these superseded at the next that stays. With none, it is live again.

    Returns what `reopen_gaps` needs to undo it.
    """
    by_id = {fact.pk: fact for fact in going}
    undo: dict[str, list[str | None]] = {}
    for stays in all_facts().filter(superseded_by__in=by_id).exclude(pk__in=by_id):
        successor, since = stays.superseded_by_id, stays.superseded_at
        while successor in by_id:
            gone = by_id[successor]
            successor = gone.superseded_by_id
            if successor and gone.state != SUPERSEDED:  # so the one that stays holds until that successor begins
                since = gone.superseded_at
        stand_in = str(successor) if successor else None
        undo[str(stays.pk)] = [str(stays.superseded_by_id), str(stays.superseded_at), stand_in]
        since = since if successor else None
        Fact.objects.filter(pk=stays.pk).update(superseded_by=successor, superseded_at=since)
    return undo


def reopen_gaps(undo: dict[str, list[Any]], forgotten_at: datetime) -> None:
    for pk, (successor, since, stand_in) in undo.items():
        unchanged = Fact.objects.filter(pk=pk, superseded_by=stand_in)
        if not unchanged.update(superseded_by=successor, superseded_at=since) and is_after(since, forgotten_at):
            put_back(UUID(successor), after=UUID(pk))


def put_back(plan_id: UUID, after: UUID) -> None:
    """Fit an upcoming correction in by its date, among the versions that its fact has gained while it was away."""
    chain, own = walk(NEWER, [after]), walk(NEWER, [plan_id])
    found = all_facts().in_bulk([*chain, *own])
    if not chain or not own or plan_id in chain:
        return
    plan = found[plan_id]
    earlier = [found[pk] for pk in chain if pk not in own]
    holding = next((old for old in earlier if (old.superseded_at or END_OF_TIME) >= plan.valid_from), None)
    if not holding:
        return
    if holding.superseded_by_id not in (None, *own):
        link(found[own[-1]], holding.superseded_by, holding.superseded_at)
    link(holding, plan, plan.valid_from)


def were_history(undo: dict[str, list[Any]], forgotten_at: datetime) -> list[UUID]:
    """Of the versions that `close_gaps` relinked, those that had ended. The others were only due to."""
    return [UUID(pk) for pk, (_, since, _) in undo.items() if not is_after(since, forgotten_at)]


def is_after(since: str, moment: datetime) -> bool:
    return since != str(None) and datetime.fromisoformat(since) > moment
