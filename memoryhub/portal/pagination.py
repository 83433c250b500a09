"""Pages of a long list. Nothing is counted: a count would read every row."""

import re
from dataclasses import dataclass
from typing import Generic, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest

from core.errors import NotFound

M = TypeVar("M", bound=Model)
SIZE = 30


@dataclass
class Page(Generic[M]):
    rows: list[M]
    previous: int | None = None
    next: int | None = None


def number_in(request: HttpRequest, name: str) -> int:
    text = request.GET.get(name) or "1"
    if not re.fullmatch(r"[1-9][0-9]{0,8}", text):
        raise NotFound("There is no such page.")
    return int(text)


def paged(request: HttpRequest, rows: QuerySet[M] | list[M]) -> Page[M]:
    number = number_in(request, "page")
    found = list(rows[(number - 1) * SIZE : number * SIZE + 1])
    return Page(found[:SIZE], number - 1 or None, number + 1 if len(found) > SIZE else None)
