"""The base of every request's shape, and the fields that several share."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from django.core.validators import ProhibitNullCharactersValidator
from django.utils.dateparse import parse_datetime
from rest_framework import serializers
from rest_framework.fields import empty
from rest_framework.validators import ProhibitSurrogateCharactersValidator

from core import limits
from core.text.secrets import redact

SESSION_KEY = re.compile(r"^[A-Za-z0-9._:@-]{1,200}$")
SESSION_KEY_RULE = "A session key is 1 to 200 of the characters A-Z a-z 0-9 . _ : @ -"

MAX_UTC_OFFSET = timedelta(hours=15)


class Input(serializers.Serializer[Any]):
    """Refuses an unknown field, since a misspelt `classes` would widen an audience. Null means "left out"."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            if unknown := [name for name in data if name not in self.fields]:
                known = ", ".join(self.fields) or "none"
                raise serializers.ValidationError({unknown[0][:50]: [f"Unknown field. The fields are: {known}."]})
            data = {name: value for name, value in data.items() if value is not None or self.fields[name].allow_null}
        return super().to_internal_value(data)

    @classmethod
    def read(cls, data: Any) -> dict[str, Any]:
        if not isinstance(data, Mapping):
            raise serializers.ValidationError("Send a JSON object.")
        serializer = cls(data=dict(data.items()))
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)


class Text(serializers.CharField):
    """Long text. Every interface has removed NUL and surrogates by now, so DRF's slow scan for them is dropped."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        scans = (ProhibitNullCharactersValidator, ProhibitSurrogateCharactersValidator)
        self.validators = [validator for validator in self.validators if not isinstance(validator, scans)]

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            raise serializers.ValidationError("Send a string.")
        check_size(data)
        return super().to_internal_value(data)


def check_size(text: str) -> None:
    if len(text) > limits.MESSAGE_BYTES or len(text.encode()) > limits.MESSAGE_BYTES:
        raise serializers.ValidationError(f"The limit is {limits.MESSAGE_BYTES >> 20} MB. Send less text.")


class Name(serializers.CharField):
    """Short text that is stored as it is, bar secrets: a project, a title, a speaker."""

    def __init__(self, max_length: int = 200, **options: Any) -> None:
        super().__init__(max_length=max_length, **options)

    def run_validation(self, data: Any = empty) -> Any:
        value = super().run_validation(data)
        return redact(value)[0][: self.max_length] if value else value  # the mark may be longer than the secret


class Time(serializers.DateTimeField):
    """ISO 8601. A date or time without an offset is in the current time zone, which views set to the person's."""

    def to_internal_value(self, value: Any) -> datetime:
        try:
            parsed = value if isinstance(value, datetime) else parse_datetime(value)
        except (TypeError, ValueError):
            parsed = None
        if parsed is None or not 1000 <= parsed.year <= 9000 or abs(parsed.utcoffset() or timedelta()) > MAX_UTC_OFFSET:
            raise serializers.ValidationError("Send an ISO 8601 time, such as 2026-03-09 or 2026-03-09T14:00:00Z.")
        return parsed if parsed.tzinfo else parsed.replace(tzinfo=self.default_timezone()).astimezone(UTC)


class BoundedList(serializers.ListField):
    """A list whose length is checked before its items are."""

    def __init__(self, child: Any, max_length: int = 50, **options: Any) -> None:
        options.setdefault("required", False)
        super().__init__(child=child, max_length=max_length, **options)

    def to_internal_value(self, data: Any) -> list[Any]:
        if isinstance(data, list) and self.max_length and len(data) > self.max_length:
            raise serializers.ValidationError(f"The limit is {self.max_length:,} items. Send fewer at a time.")
        return super().to_internal_value(data)


def session_field(required: bool = False) -> serializers.RegexField:
    return serializers.RegexField(SESSION_KEY, required=required, error_messages={"invalid": SESSION_KEY_RULE})


def limit_field(default: int = 10) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=limits.RESULTS, default=default)


def rank_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=limits.RANK, required=False, **options)


def names_field(**options: Any) -> BoundedList:
    return BoundedList(serializers.CharField(max_length=100), **options)


def seq_field(minimum: int = 1, **options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=minimum, max_value=2**31 - 1, required=False, **options)
