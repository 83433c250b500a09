"""Typed access to a JSON object from a file. A refusal names the field and never quotes its value."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from core.errors import Invalid
from core.text.cleaning import clean
from core.text.secrets import redact
from sessions_app.shapes import read_time, require

MAX_NUMBER = 2**30  # leaves room to count on within a 32-bit column
MAX_TIMESTAMP = datetime(5000, 1, 1, tzinfo=UTC).timestamp()


class Fields:
    """Null counts as left out."""

    def __init__(self, data: Any, name: str = "") -> None:
        require(isinstance(data, dict), "It is not a JSON object.", name)
        self.data: dict[str, Any] = data

    def get(self, name: str, default: Any) -> Any:
        return default if self.data.get(name) is None else self.data[name]

    def object(self, name: str) -> "Fields":
        return Fields(self.get(name, {}), name)

    def items(self, name: str) -> list[Any]:
        value = self.get(name, [])
        require(isinstance(value, list), "It is not a list.", name)
        return list(value)

    def text(self, name: str, max_length: int | None = None) -> str:
        return checked_text(self.get(name, ""), name, max_length)

    def name(self, name: str, max_length: int = 200) -> str:
        """A title or the like: without secrets, and cut rather than refused if it is long."""
        return redact(self.text(name)[: 10 * max_length])[0][:max_length]

    def names(self, name: str) -> list[str]:
        names = self.items(name)
        require(len(names) <= 1_000, "It lists more than 1,000 names.", name)
        return [checked_text(one, name, 200) for one in names]

    def choice(self, name: str, choices: Collection[str], default: str = "") -> str:
        value = self.text(name) or default
        require(value in choices, f"It is not one of {', '.join(choices)}.", name)
        return value

    def number(self, name: str, default: int = 0, maximum: int = MAX_NUMBER) -> int:
        value = self.get(name, default)
        require(type(value) is int and 0 <= value <= maximum, f"It is not a whole number from 0 to {maximum:,}.", name)
        return int(value)

    def foreign_id(self, name: str) -> str:
        """Another program's id, which may be a number."""
        value = self.get(name, "")
        return str(value) if type(value) is int else checked_text(value, name, None)

    def id(self, name: str) -> UUID:
        return checked_id(self.data.get(name), name)

    def optional_id(self, name: str) -> UUID | None:
        return self.id(name) if self.data.get(name) else None

    def time(self, name: str) -> datetime | None:
        """ISO 8601, or seconds or milliseconds since 1970."""
        value = self.data.get(name) or None
        if isinstance(value, int | float) and 0 < value < 1000 * MAX_TIMESTAMP:
            return datetime.fromtimestamp(value if value < MAX_TIMESTAMP else value / 1000, UTC)
        try:
            return read_time(value, name)
        except Invalid:
            raise Invalid("It is not an ISO 8601 time, such as 2026-03-09T14:00:00Z.", name) from None


def checked_text(value: Any, name: str, max_length: int | None) -> str:
    require(isinstance(value, str), "It is not a string.", name)
    require(max_length is None or len(value) <= max_length, f"It is longer than {max_length or 0:,} characters.", name)
    return clean(value)


def checked_id(value: Any, name: str) -> UUID:
    try:
        return UUID(checked_text(value, name, None))
    except ValueError:
        raise Invalid("It is not a UUID.", name) from None
