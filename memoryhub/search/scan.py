"""Read a reader's rows in one statement, packed for NumPy."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

import numpy as np
import psycopg
from django.core.exceptions import EmptyResultSet
from django.db import connections
from django.db.models import QuerySet

from memoryhub.search.candidates import Candidates
from memoryhub.search.embedding import Meaning
from memoryhub.search.models import Indexed, Turn

# For each column: its name, its layout, and the SQL that packs it. Times are microseconds since 2000.
_ROW = [("id", "V16", "uuid_send(id)")]
_FACT = [("at", ">i8", "timestamptz_send(valid_from)"), ("reinforced", ">i4", "int4send(reinforced::int)")]
_TURN = [
    ("session", "S16", "uuid_send(session_id)"),
    ("seq", ">i4", "int4send(seq)"),
    ("part", ">i4", "int4send(part::int)"),
    ("at", ">i8", "timestamptz_send(at)"),
    ("by_user", "?", "boolsend(role = 'user')"),
]


class Scan:
    """The statements of one search. Each reads from `rows` alone."""

    def __init__(self, rows: QuerySet[Any], meaning: Meaning | None) -> None:
        self.model: type[Indexed] = rows.model
        self.connection = connections[rows.db]
        self.meaning = meaning
        turns = issubclass(self.model, Turn)
        self.columns = _ROW + (_TURN if turns else _FACT)
        own = ("session_id", "seq", "part", "at", "role") if turns else ("valid_from", "reinforced")
        wanted = rows.order_by().values("id", "terms", "vector_model", "sketch", "vector", *own)
        try:
            sql, params = wanted.query.get_compiler(rows.db).as_sql()
            self.rows = self.connection.ops.compose_sql(sql, params).replace("%", "%%")  # type: ignore[attr-defined]
        except EmptyResultSet:
            self.rows = f"SELECT * FROM {self.model._meta.db_table} WHERE false"

    @property
    def comparable(self) -> str:
        """SQL for whether a row's vector can be compared with the query's."""
        if self.meaning is None:
            return "false"
        return f"vector_model = {self.meaning.model_id} AND length(sketch) = {len(self.meaning.vector)}"

    def read(self, narrowing: str, **params: object) -> Candidates:
        cosine = "'NaN'"
        if self.meaning:
            params["vector"] = self.meaning.vector_literal()
            cosine = f"CASE WHEN {self.comparable} THEN -(vector <#> %(vector)s::halfvec) ELSE 'NaN' END"
        columns = [*self.columns, ("cosine", ">f8", f"float8send({cosine})")]
        [(packed, terms)] = self.fetch(
            f"SELECT string_agg({' || '.join(sql for _, _, sql in columns)}, ''), string_agg(terms, E' \\n ')"
            f" FROM (SELECT * FROM ({self.rows}) rows {narrowing}) rows",
            **params,
        )
        records = np.frombuffer(packed or b"", [(name, layout) for name, layout, _ in columns])
        return Candidates(records, f" {terms or ''} ".encode(), len(records))

    def word_sketches(self, ids: Sequence[UUID]) -> list[bytes]:
        """`ids` must come from `read`. A row that has gone since has no words."""
        found = self.fetch(
            f"SELECT (SELECT word_sketches FROM {self.model._meta.db_table} WHERE id = wanted AND {self.comparable})"
            " FROM unnest(%(ids)s::uuid[]) wanted",
            ids="{" + ",".join(id.hex for id in ids) + "}",
        )
        return [sketches or b"" for (sketches,) in found]

    def fetch(self, sql: str, **params: object) -> list[tuple[Any, ...]]:
        # Django's own cursor reads results as text, which doubles the size of packed bytes.
        self.connection.ensure_connection()
        binary = psycopg.Cursor(self.connection.connection)
        binary.format = psycopg.pq.Format.BINARY
        with self.connection._prepare_cursor(binary) as cursor:  # type: ignore[attr-defined]
            cursor.execute(sql, params)
            return list(cursor.fetchall())
