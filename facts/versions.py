"""The chain of a fact's versions. Each old one points to the one that superseded it."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import connection

from core.search.models import INDEX_COLUMNS
from facts.models import Fact, FactQuerySet

# Both give the nearest version first. UNION drops what was seen already, so a cycle ends the walk.
OLDER = """
    WITH RECURSIVE older(id) AS (
        SELECT id FROM facts_fact WHERE superseded_by_id = ANY(%s::uuid[])
        UNION SELECT fact.id FROM facts_fact fact JOIN older ON fact.superseded_by_id = older.id
    ) SELECT id FROM older
"""
NEWER = """
    WITH RECURSIVE newer(id, next) AS (
        SELECT id, superseded_by_id FROM facts_fact WHERE id = ANY(%s::uuid[])
        UNION SELECT fact.id, fact.superseded_by_id FROM facts_fact fact JOIN newer ON fact.id = newer.next
    ) SELECT id FROM newer
"""


def all_facts() -> FactQuerySet:
    return Fact.objects.defer(*INDEX_COLUMNS)


def supersede(new: Fact, older: Collection[Fact], since: datetime) -> list[UUID]:
    """Return what became history. It goes by when things were said, so that may be `new` itself, arriving late."""
    retired = [old for old in older if old.stated_at <= new.stated_at]
    for old in retired:
        link(old, new, since)
    if retired:
        new.version = max(new.version, *(old.version + 1 for old in retired))
        Fact.objects.filter(pk=new.pk).update(version=new.version)
    if newer := [old for old in older if old not in retired]:
        enter_as_history(new, min(newer, key=lambda fact: fact.stated_at))
        retired.append(new)
    return [fact.pk for fact in retired]


def enter_as_history(late: Fact, successor: Fact) -> None:
    while between := all_facts().filter(superseded_by=successor, stated_at__gt=late.stated_at).first():
        successor = between
    for old in all_facts().filter(superseded_by=successor):
        link(old, late, late.valid_from)
    link(late, successor, successor.valid_from)


def link(old: Fact, new: Fact | None, since: datetime | None) -> None:
    old.superseded_by, old.superseded_at = new, since
    Fact.objects.filter(pk=old.pk).update(superseded_by=new, superseded_at=since)


def before(facts: Iterable[Fact]) -> list[Fact]:
    """Every version that these superseded, directly or not, whoever may read it. Nearest first."""
    ids = walk(OLDER, [fact.pk for fact in facts])
    found = all_facts().in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


def newest(fact: Fact) -> Fact:
    return all_facts().get(pk=walk(NEWER, [fact.pk])[-1]) if fact.superseded_by_id else fact


def walk(statement: str, start: list[UUID]) -> list[UUID]:
    with connection.cursor() as cursor:
        cursor.execute(statement, [start])
        return [pk for (pk,) in cursor.fetchall()]


def family(fact: Fact) -> list[UUID]:
    head = newest(fact)
    return [head.pk, *walk(OLDER, [head.pk])]


def close_gaps(going: Collection[Fact]) -> dict[str, list[str | None]]:
    """Point each version that one of these superseded at the next that stays. With none, it is live again.

    Returns what `reopen_gaps` needs to undo it.
    """
    successors = {fact.pk: fact.superseded_by_id for fact in going}
    undo: dict[str, list[str | None]] = {}
    for stays in all_facts().filter(superseded_by__in=successors).exclude(pk__in=successors):
        successor = stays.superseded_by_id
        while successor in successors:
            successor = successors[successor]
        stand_in = str(successor) if successor else None
        undo[str(stays.pk)] = [str(stays.superseded_by_id), str(stays.superseded_at), stand_in]
        since = stays.superseded_at if successor else None
        Fact.objects.filter(pk=stays.pk).update(superseded_by=successor, superseded_at=since)
    return undo


def reopen_gaps(undo: dict[str, list[Any]]) -> None:
    for pk, (successor, since, stand_in) in undo.items():
        Fact.objects.filter(pk=pk, superseded_by=stand_in).update(superseded_by=successor, superseded_at=since)
