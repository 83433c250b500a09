"""Reads MEMORYHUB_* variables. A refusal names the variable and not its value, which may hold a password."""

import json
import os
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

from core.errors import StartError

N = TypeVar("N", int, float)


def text(name: str, default: str = "") -> str:
    return os.environ.get(f"MEMORYHUB_{name}", "").strip() or default


def number(name: str, default: N, minimum: float, maximum: float) -> N:
    """Of the same type as its default."""
    with suppress(ValueError):
        if minimum <= (value := type(default)(text(name) or default)) <= maximum:
            return value
    kind = "a whole number" if isinstance(default, int) else "a number"
    raise StartError(f"MEMORYHUB_{name} must be {kind} from {minimum:,} to {maximum:,}, such as {default}.")


def json_value(name: str, default: str) -> Any:
    try:
        return json.loads(text(name, default))
    except ValueError:
        raise StartError(f"MEMORYHUB_{name} must be JSON, with its names in double quotes.") from None


def url(name: str, example: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(value := text(name))
        if not value or (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
            return value
    raise StartError(f"MEMORYHUB_{name} must look like {example}.")


def origin(name: str, example: str) -> str:
    """In lower case, as browsers send it."""
    value = url(name, example).lower().rstrip("/")
    if set(value.partition("://")[2]) & set("/?#@ "):
        raise StartError(f"MEMORYHUB_{name} must look like {example}, with no path: MemoryHub needs a host of its own.")
    return value
