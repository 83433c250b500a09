"""Walks the graph of circles. UNION drops what was seen already, so a cycle ends the walk."""

from collections.abc import Iterable

from core.sql import fetch

WALK = """
    WITH RECURSIVE reach(id) AS (
        {start} UNION SELECT edge.{to} FROM accounts_circle_contains edge JOIN reach ON edge.{origin} = reach.id
    ) SELECT id FROM reach
"""
GIVEN = "SELECT unnest(%s::bigint[])"
JOINED = "SELECT circle_id FROM accounts_circle_members WHERE person_id = %s"


def readable_by(person_id: int) -> frozenset[int]:
    return walk(WALK.format(start=JOINED, origin="from_circle_id", to="to_circle_id"), person_id)


def inside(circles: Iterable[int]) -> frozenset[int]:
    """These circles and all that they contain."""
    return walk(WALK.format(start=GIVEN, origin="from_circle_id", to="to_circle_id"), list(circles))


def around(circles: Iterable[int]) -> frozenset[int]:
    """These circles and all that contain them: the ones whose members read them."""
    return walk(WALK.format(start=GIVEN, origin="to_circle_id", to="from_circle_id"), list(circles))


def walk(statement: str, start: int | list[int]) -> frozenset[int]:
    return frozenset(pk for (pk,) in fetch(statement, [start], prepare=True))
