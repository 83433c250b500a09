"""The SQL of a search. Every statement reads through the reader's filter, and answers in a form packed for NumPy."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar
from uuid import UUID

import numpy as np
from django.db.models import QuerySet, prefetch_related_objects
from pgvector import HalfVector

from core.search import queries
from core.search.candidates import Candidates
from core.search.embedding import TextEmbedding
from core.search.layout import Column, layout_of
from core.search.models import INDEX_COLUMNS, Indexed
from core.sql import fetch

M = TypeVar("M", bound=Indexed)


class Scan(Generic[M]):
    def __init__(self, rows: QuerySet[M], embedding: TextEmbedding | None) -> None:
        self.queryset, self.embedding, self.table = rows, embedding, rows.model._meta.db_table
        self.conditions = queries.conditions(rows)
        self.readable = "(" + " OR ".join(self.conditions) + ")"
        self.comparable, cosine = "false", "'NaN'"
        self.params: dict[str, object] = {}
        if embedding:
            self.comparable = f"vector_model = {embedding.model_id} AND vector_dims(vector) = {len(embedding.vector)}"
            self.params = {"vector": HalfVector(embedding.vector)}
            cosine = f"CASE WHEN {self.comparable} THEN -(vector <#> %(vector)s::halfvec) ELSE 'NaN' END"
        self.layout = layout_of(rows.model)
        self.columns = self.layout.columns | {"cosine": Column(cosine, ">f8", "float8send")}

    def read(self, *clauses: str, **params: object) -> Candidates:
        """The rows that each of these clauses picks, in the clauses' order. Each must include the reader's filter."""
        record = " || ".join(column.packed for column in self.columns.values())
        picked = " UNION ALL ".join(
            f"(SELECT {record} AS record, terms FROM {self.table} {clause})" for clause in clauses
        )
        [(packed, terms)] = self.fetch(
            f"SELECT string_agg(record, ''), textsend(string_agg(terms, E' \\n ')) FROM ({picked}) rows",
            **self.params | params,
        )
        records = np.frombuffer(packed or b"", [(name, column.dtype) for name, column in self.columns.items()])
        return Candidates(self.layout, records, b"" if terms is None else b" %b \n" % terms)

    def word_sketches(self, ids: Sequence[bytes]) -> list[bytes]:
        """`ids` must come from `read`. A row that has gone since has no words."""
        sql = f"SELECT uuid_send(id), word_sketches FROM {self.table} WHERE id = ANY(%(ids)s::uuid[])"
        params = {"ids": queries.array(id.hex() for id in ids)}
        found = dict(fetch(f"{sql} AND {self.comparable}", params, using=self.queryset.db, prepare=True))
        return [found.get(id) or b"" for id in ids]

    def load(self, ids: Sequence[bytes]) -> list[M | None]:
        """None stands for a row that was forgotten or unshared a moment ago."""
        rows, keys = self.queryset, [UUID(bytes=id) for id in ids]
        names = [field.attname for field in rows.model._meta.concrete_fields if field.name not in INDEX_COLUMNS]
        # As a plain condition, the filter would tempt the planner to go through all the reader's rows.
        loaded = queries.load(rows.db, rows.model, names, keys, f"{self.readable} IS TRUE")
        if isinstance(rows.query.select_related, dict):
            prefetch_related_objects(list(loaded.values()), *rows.query.select_related)
        return [loaded.get(key) for key in keys]

    def fetch(self, sql: str, **params: object) -> list[tuple[Any, ...]]:
        return fetch(sql, params, using=self.queryset.db)
