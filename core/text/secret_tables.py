"""Secrets in a Markdown table, under a heading such as "Password"."""

import re
from collections.abc import Iterator

from core.text.secret_names import is_secret_in_cell, what_it_holds
from core.text.secret_values import Span

TABLE = re.compile(r"^[ \t]*+(?P<headings>\|.*+)\n[ \t]*+\|[-:| \r]++\n(?P<rows>(?:[ \t]*+\|.*+\n?)++)", re.M)
ROW = re.compile(r"\|.*")
CELL = re.compile(r"\| *+`?(?P<value>(?:\\\||[^|])*+)")


def secrets_in_columns(text: str) -> Iterator[Span]:
    if "|" not in text or "--" not in text:
        return
    for table in TABLE.finditer(text):
        headings = [cell["value"].strip(" `*") for cell in CELL.finditer(table["headings"])]
        if not any(map(what_it_holds, headings)):
            continue
        for row in ROW.finditer(text, *table.span("rows")):
            for heading, cell in zip(headings, CELL.finditer(text, *row.span()), strict=False):
                value = cell["value"].rstrip().removesuffix("`")
                if is_secret_in_cell(heading, value):
                    yield Span(cell.start("value"), cell.start("value") + len(value))
