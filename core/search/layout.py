"""The columns that a search reads of each row, from what its model declares. SQL packs them into one record."""

from dataclasses import dataclass
from functools import cache

from django.core.exceptions import FieldDoesNotExist, ImproperlyConfigured
from django.db import connection
from django.db.models import Field

from core.search.models import Indexed

# For each type of column: its NumPy type, and the function that packs it. Times are microseconds since 2000.
_INTEGERS = {"smallint": (">i2", "int2send"), "integer": (">i4", "int4send"), "bigint": (">i8", "int8send")}
_TIMES = {"timestamp with time zone": (">i8", "timestamptz_send")}
_SORTABLE = _INTEGERS | _TIMES | {"double precision": (">f8", "float8send"), "boolean": ("i1", "boolsend")}
_UUIDS = {"uuid": ("V16", "uuid_send")}


@dataclass(frozen=True)
class Column:
    sql: str
    dtype: str
    send: str

    @property
    def packed(self) -> str:
        return f"{self.send}({self.sql})"


@dataclass(frozen=True)
class Layout:
    # `id`, `time` and the tie-breakers. With neighbours, also `group`, `position` and `by_user`.
    columns: dict[str, Column]
    tie_breakers: list[str]  # keys of `columns`
    has_neighbours: bool


@cache
def layout_of(model: type[Indexed]) -> Layout:
    if not hasattr(model, "TIME_FIELD"):
        raise ImproperlyConfigured(f"Search needs {model.__name__} to declare TIME_FIELD.")
    columns = {"id": _column(model, "id", _UUIDS), "time": _column(model, model.TIME_FIELD, _TIMES)}
    if neighbours := model.NEIGHBOURS:
        columns["group"] = _column(model, neighbours.group, _UUIDS)
        columns["position"] = _column(model, neighbours.position, _INTEGERS)
        by_user = f"""("{_field(model, neighbours.role).column}" = 'user')""" if neighbours.role else "false"
        columns["by_user"] = Column(by_user, "?", "boolsend")
        if neighbours.speaker:
            _field(model, neighbours.speaker)
    tie_breakers = []
    for name in model.TIE_BREAKERS:
        column = _column(model, name, _SORTABLE)
        key = next((key for key, other in columns.items() if other == column), f"tie_{name}")  # none is read twice
        columns[key] = column
        tie_breakers.append(key)
    return Layout(columns, tie_breakers, bool(neighbours))


def _column(model: type[Indexed], name: str, allowed: dict[str, tuple[str, str]]) -> Column:
    field = _field(model, name)
    packing = allowed.get(field.db_type(connection) or "")
    if not packing:
        raise ImproperlyConfigured(f"Search needs {model.__name__}.{name} to be of type {' or '.join(allowed)}.")
    return Column(f'"{field.column}"', *packing)


def _field(model: type[Indexed], name: str) -> "Field[object, object]":
    try:
        field = model._meta.get_field(name)
    except FieldDoesNotExist:
        field = None
    # One NULL would void its row's record, and every later row would be paired with the wrong terms.
    if not isinstance(field, Field) or field.null:
        raise ImproperlyConfigured(f"Search needs {model.__name__}.{name} to be a field that cannot be null.")
    return field
