"""For the statements that every request makes, where the ORM and the planner would take longer than the work."""

from collections.abc import Mapping, Sequence
from typing import Any

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from pgvector import HalfVector
from pgvector.psycopg.halfvec import HalfVectorBinaryDumper


def fetch(
    sql: str, params: Mapping[str, Any] | Sequence[Any], *, using: str = DEFAULT_DB_ALIAS, prepare: bool = False
) -> list[tuple[Any, ...]]:
    """`prepare` is for a statement whose text is always the same, and whose best plan is too."""
    connection = connections[using]
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    # Django's own cursor reads results as text, which doubles the size of packed bytes.
    binary = psycopg.Cursor(connection.connection)
    binary.format = psycopg.pq.Format.BINARY
    binary.adapters.register_dumper(HalfVector, HalfVectorBinaryDumper)
    # Left on, the driver would keep the text of the ORM's last hundred statements, values and all.
    connection.connection.prepare_threshold = 0 if prepare else None
    try:
        with connection._prepare_cursor(binary) as cursor:  # type: ignore[attr-defined]
            cursor.execute(sql, params)
            return list(cursor.fetchall())
    finally:
        connection.connection.prepare_threshold = None
