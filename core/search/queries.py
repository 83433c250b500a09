"""SQL without the ORM's compiler, which would take longer than the search itself."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar
from uuid import UUID

from django.core.exceptions import EmptyResultSet, FullResultSet
from django.db.models import Model, QuerySet
from django.db.models.sql.where import OR, WhereNode

from core.sql import fetch

M = TypeVar("M", bound=Model)


def conditions(rows: QuerySet[Any]) -> list[str]:
    """The queryset's filter as conditions on its table, of which each row meets exactly one.

    A filter that starts "mine or shared with me" gives one for each: only apart can an index answer the first alone.
    """
    if rows.query.count_active_tables() > 1 or rows.query.is_sliced or rows.query.combinator:
        rows = rows.model._base_manager.filter(pk__in=rows.values("pk"))
    first, *rest = rows.query.where.children or [WhereNode()]
    either = first.children if isinstance(first, WhereNode) and first.connector == OR and not first.negated else [first]
    shared, *branches = _compiled(rows, [WhereNode(rest), *either])
    branches = [branch for branch in branches if branch != "false"] or ["false"]
    return [
        " AND ".join([f"({branch})", *(f"({earlier}) IS NOT TRUE" for earlier in branches[:number]), f"({shared})"])
        for number, branch in enumerate(branches)
    ]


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
    columns = ", ".join(f'"{name}"' for name in names)
    sql = f"SELECT {columns} FROM {model._meta.db_table} WHERE id = ANY(%(ids)s::uuid[]) AND ({where})"
    found = fetch(sql, {"ids": array(id.hex for id in ids)}, using=using, prepare=where == "true")
    rows = (model.from_db(using, names, values) for values in found)
    return {row.pk: row for row in rows}


def array(plain: Iterable[object]) -> str:
    """An array literal of numbers or hex. The driver would adapt a list item by item."""
    return "{" + ",".join(map(str, plain)) + "}"
