"""Makes incoming JSON fit for PostgreSQL, which stores neither NUL nor lone surrogates."""

import re
import unicodedata
from typing import Any

from core import limits
from core.errors import Invalid

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def clean(text: str) -> str:
    return UNSTORABLE.sub(lambda match: "" if match[0] == "\x00" else "\ufffd", text)


def normal(name: str) -> str:
    """One spelling for accents. Not NFKC, under which two of a service's users, x² and x2, would be one person."""
    return unicodedata.normalize("NFC", name).strip()


def too_deep() -> Invalid:
    return Invalid(f"JSON may be nested {limits.JSON_DEPTH} deep at most. Flatten it.", "body")


def clean_json(value: Any, depth: int = 1) -> Any:
    if isinstance(value, str):
        return clean(value)
    if not isinstance(value, dict | list):
        return value
    if depth > limits.JSON_DEPTH:
        raise too_deep()
    if isinstance(value, list):
        return [clean_json(item, depth + 1) for item in value]
    return {clean(key): clean_json(item, depth + 1) for key, item in value.items()}
