"""SQL without the ORM's compiler, which would take longer than the search itself."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar
from uuid import UUID

from django.core.exceptions import EmptyResultSet, FullResultSet
from django.db.models import Model, QuerySet
from django.db.models.sql import Query
from django.db.models.sql.where import AND, OR, WhereNode

from core.sql import fetch

M = TypeVar("M", bound=Model)


def conditions(rows: QuerySet[Any]) -> list[str]:
    """The queryset's filter as conditions on its table, of which each row meets exactly one.

    A filter that starts "mine or shared with me" gives one for each: only apart can an index answer the first alone.
    Django has no public way to get at a filter's SQL, so tests/search/test_filters.py pins what this relies on.
    """
    if not _is_plain_filter(rows.query):
        rows = rows.model._base_manager.using(rows.db).filter(pk__in=_ids(rows))
    first, *rest = _operands(rows.query.where, AND)
    shared, *branches = _compiled(rows, [WhereNode(rest), *_operands(first, OR)])
    branches = [branch for branch in branches if branch != "false"] or ["false"]
    return [
        " AND ".join([f"({branch})", *(f"({earlier}) IS NOT TRUE" for earlier in branches[:number]), f"({shared})"])
        for number, branch in enumerate(branches)
    ]


def _is_plain_filter(query: Query) -> bool:
    """Whether its WHERE clause alone picks the rows, from its own table alone."""
    joins = query.count_active_tables() > 1 or query.extra_tables
    compares_rows = query.distinct_fields or query.where.contains_aggregate or query.where.contains_over_clause
    return not (joins or compares_rows or query.is_sliced or query.combinator)


def _ids(rows: QuerySet[Any]) -> Iterable[Any]:
    if rows.query.combinator and rows.query.is_sliced:
        return [row.pk for row in rows.all()]  # a subquery would also select the columns that it is ordered by
    return rows.values("pk")


def _operands(node: Any, connector: str) -> list[Any]:
    """The conditions that give `node` when they are joined by AND, or by OR. That may be just `node` itself."""
    splits = isinstance(node, WhereNode) and node.connector == connector and not node.negated and node.children
    return list(node.children) if splits else [node]


def _compiled(rows: QuerySet[Any], nodes: list[Any]) -> Iterable[str]:
    compiler = rows.query.get_compiler(rows.db)
    for node in nodes:
        try:
            yield compiler.connection.ops.compose_sql(*compiler.compile(node)).replace("%", "%%")
        except EmptyResultSet:
            yield "false"
        except FullResultSet:
            yield "true"


def load(using: str, model: type[M], names: Sequence[str], ids: Iterable[UUID], where: str = "true") -> dict[UUID, M]:
    """Like `only(*names).in_bulk(ids)`. The names are attributes', in the model's order."""
    column_of = {field.attname: field.column for field in model._meta.concrete_fields}
    columns = ", ".join(f'"{column_of[name]}"' for name in names)
    sql = f"SELECT {columns} FROM {model._meta.db_table} WHERE id = ANY(%(ids)s::uuid[]) AND ({where})"
    found = fetch(sql, {"ids": array(id.hex for id in ids)}, using=using, prepare=where == "true")
    rows = (model.from_db(using, names, values) for values in found)
    return {row.pk: row for row in rows}


def array(plain: Iterable[object]) -> str:
    """An array literal of numbers or hex. The driver would adapt a list item by item."""
    return "{" + ",".join(map(str, plain)) + "}"
