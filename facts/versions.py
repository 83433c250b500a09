"""The chain of a fact's versions. Each old one points to the one that superseded it.

A correction may be dated in the future. The old version then points to it already, but stays live until that date.
"""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime, time
from typing import Any
from uuid import UUID

from django.db import connection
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


def supersede(new: Fact, older: Collection[Fact], since: datetime) -> list[UUID]:
    """Return what became history. It goes by when things were said, so that may be `new` itself, arriving late."""
    retired = [old for old in older if old.stated_at <= new.stated_at]
    if retired:
        take_over(new, retired, since)
        new.version = max(new.version, *(old.version + 1 for old in retired))
        Fact.objects.filter(pk=new.pk).update(version=new.version)
    if newer := [old for old in older if old not in retired]:
        enter_as_history(new, min(newer, key=lambda fact: fact.stated_at))
        retired.append(new)
    return [fact.pk for fact in retired]


def take_over(new: Fact, older: Collection[Fact], since: datetime) -> None:
    now = timezone.now()
    if since == new.valid_from and is_today(since):
        # It must not begin before the version of this morning, or that would follow it in history.
        starts = [old.valid_from for old in older if since < old.valid_from < min(now, new.valid_until or now)]
        since = new.valid_from = max(starts, default=since)
        Fact.objects.filter(pk=new.pk).update(valid_from=since)
    involved = {new.pk, *(old.pk for old in older)}
    planned = [(old.superseded_by, old.superseded_at) for old in older if old.superseded_by_id not in {None, *involved}]
    for old in [*older, *waiting_for(older).exclude(pk__in=involved)]:
        link(old, new, since)
    if planned and since <= now and not new.superseded_at:  # a change for today leaves the one for later in place
        link(new, *planned[0])


def is_today(moment: datetime) -> bool:
    """Whether it is what today's bare date is read as, in the caller's time zone."""
    return moment == datetime.combine(timezone.localdate(), time.min, timezone.get_current_timezone()).astimezone(UTC)


def waiting_for(facts: Collection[Fact]) -> FactQuerySet:
    """The versions that hold until one of these begins."""
    return all_facts().filter(superseded_by__in=facts, superseded_at__gt=timezone.now())


def reschedule(fact: Fact, valid_from: datetime) -> None:
    fact.valid_from = valid_from
    fact.save(update_fields=["valid_from"])
    waiting_for([fact]).update(superseded_at=valid_from)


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
    holds = old.has_begun and old.kind != Kind.EVENT and old.state != SUPERSEDED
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


def as_edited(fact: Fact) -> Fact:
    """The fact as teammates have reworded it since. Its owner may well know it only by the id that it had before."""
    while fact.state == SUPERSEDED and fact.superseded_by_id:
        same = {"owner": fact.owner_id, "version": fact.version + 1, "forgetting": None}
        edited = all_facts().filter(pk=fact.superseded_by_id, **same).exclude(status=Status.DRAFT).first()
        if not (edited and edited.is_teammates_edit):
            break
        fact = edited
    return fact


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


def reopen_gaps(undo: dict[str, list[Any]]) -> None:
    for pk, (successor, since, stand_in) in undo.items():
        Fact.objects.filter(pk=pk, superseded_by=stand_in).update(superseded_by=successor, superseded_at=since)
