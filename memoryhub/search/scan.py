"""The SQL of a search. Every statement reads from the reader's queryset, and answers in a form packed for NumPy."""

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
from memoryhub.search.models import Turn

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
    def __init__(self, rows: QuerySet[Any], meaning: Meaning | None) -> None:
        self.table = rows.model._meta.db_table
        self.connection = connections[rows.db]
        self.meaning = meaning
        self.comparable, self.params, cosine = "false", {}, "'NaN'"
        if meaning:
            self.comparable = f"vector_model = {meaning.model_id} AND length(sketch) = {len(meaning.vector)}"
            self.params = {"vector": meaning.vector_literal(), "sketch": meaning.sketch_literal()}
            cosine = f"CASE WHEN {self.comparable} THEN -(vector <#> %(vector)s::halfvec) ELSE 'NaN' END"
        turns = issubclass(rows.model, Turn)
        self.columns = [*_ROW, *(_TURN if turns else _FACT), ("cosine", ">f8", f"float8send({cosine})")]
        own = ("session_id", "seq", "part", "at", "role") if turns else ("valid_from", "reinforced")
        self.rows = self._sql(rows.order_by().values("id", "terms", "vector_model", "sketch", "vector", *own))

    def _sql(self, rows: QuerySet[Any, Any]) -> str:
        try:
            sql, params = rows.query.get_compiler(rows.db).as_sql()
        except EmptyResultSet:
            sql, params = f"SELECT * FROM {self.table} WHERE false", ()
        return f"({self.connection.ops.compose_sql(sql, params).replace('%', '%%')}) rows"  # type: ignore[attr-defined]

    def read(self, *narrowings: str, **params: object) -> Candidates:
        """The rows that each of these clauses picks, one lot after another."""
        lots = " UNION ALL ".join(f"(SELECT rows.* FROM {self.rows} {narrowing})" for narrowing in narrowings)
        record = " || ".join(sql for _, _, sql in self.columns)
        [(packed, terms)] = self.fetch(
            f"SELECT string_agg({record}, ''), string_agg(terms, E' \\n ') FROM ({lots}) rows", **params
        )
        records = np.frombuffer(packed or b"", [(name, layout) for name, layout, _ in self.columns])
        return Candidates(records, b"" if terms is None else f" {terms} \n".encode())

    def word_sketches(self, ids: Sequence[UUID]) -> list[bytes]:
        """`ids` must come from `read`. A row that has gone since has no words."""
        found = self.fetch(
            f"SELECT (SELECT word_sketches FROM {self.table} WHERE id = wanted AND {self.comparable})"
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
            cursor.execute(sql, self.params | params)
            return list(cursor.fetchall())
