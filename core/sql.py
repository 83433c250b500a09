"""For the statements that every request makes, where the ORM and the planner would take longer than the work."""

from collections.abc import Mapping, Sequence
from typing import Any

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper
from pgvector import HalfVector
from pgvector.psycopg.halfvec import HalfVectorBinaryDumper


def fetch(
    sql: str, params: Mapping[str, Any] | Sequence[Any], *, using: str = DEFAULT_DB_ALIAS, prepare: bool = False
) -> list[tuple[Any, ...]]:
    """`prepare` is for a statement whose text is always the same, and whose best plan is too."""
    connection = connections[using]
    with binary_cursor(connection) as cursor:
        # Registering copies the driver's tables of adapters, so statements without a vector skip it.
        if HalfVector in map(type, params.values() if isinstance(params, Mapping) else params):
            cursor.adapters.register_dumper(HalfVector, HalfVectorBinaryDumper)
        # Left on, the driver would keep the text of the ORM's last hundred statements, values and all.
        connection.connection.prepare_threshold = 0 if prepare else None
        try:
            cursor.execute(sql, params)
            return list(cursor.fetchall())
        finally:
            connection.connection.prepare_threshold = None


def binary_cursor(connection: BaseDatabaseWrapper) -> CursorWrapper:
    """Django's own cursor reads results as text, which doubles the size of packed bytes."""
    # These may replace the driver's connection, so they come before its factory is swapped.
    connection.close_if_health_check_failed()
    if connection.connection is None:
        connection.ensure_connection()
    raw = connection.connection
    usual, raw.cursor_factory = raw.cursor_factory, psycopg.Cursor
    try:
        wrapper = connection.cursor()
    finally:
        raw.cursor_factory = usual
    wrapper.cursor.format = psycopg.pq.Format.BINARY
    return wrapper
