"""JSON in and JSON out."""

import json
import math
import re
from collections.abc import Iterable
from itertools import islice
from typing import IO, Any

import orjson
from rest_framework import negotiation, parsers, renderers
from rest_framework.request import Request

from core import limits
from core.errors import Invalid
from core.text.cleaning import clean_json, too_deep

# Up to the next comma or opening bracket that is outside a string.
TO_NEXT_VALUE = re.compile(rb'(?:[^",\[{]++|"(?:[^"\\]++|\\.?)*+"?)*+(?:.|\Z)', re.DOTALL)


def dumps(data: Any) -> bytes:
    return orjson.dumps(data, option=orjson.OPT_UTC_Z)


def loads(body: bytes | str) -> Any:
    check_values(body if isinstance(body, bytes) else body.encode(errors="replace"))
    # Not orjson, which refuses the lone surrogates that a cut-off emoji leaves in a transcript.
    try:
        return clean_json(json.loads(body, parse_constant=finite, parse_float=finite, parse_int=whole))
    except RecursionError:
        raise too_deep() from None
    except ValueError as error:
        raise Invalid(f"This is not valid JSON in UTF-8: {error}.", "body") from None


def check_values(body: bytes) -> None:
    """Counted before parsing, since 16 MB of empty lists would take 700 MB."""
    if len(body) > limits.JSON_VALUES and any(islice(TO_NEXT_VALUE.finditer(body), limits.JSON_VALUES + 1, None)):
        raise Invalid(f"JSON may hold {limits.JSON_VALUES:,} values at most. Send it in parts.", "body")


def finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError("a number is not finite")
    return number


def whole(text: str) -> int:
    if not -(2**63) <= (number := int(text)) < 2**64:
        raise ValueError("a whole number is past 64 bits, so send it as a string")
    return number


class JSONParser(parsers.BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        return loads(stream.read())


class JSONRenderer(renderers.BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        return b"" if data is None else dumps(data)


class AlwaysJSON(negotiation.BaseContentNegotiation):
    """A body is read as JSON whatever it claims to be, so `curl -d` works. No cookie opens the API to a form."""

    def select_parser(self, request: Request, parsers: Iterable[Any]) -> Any:
        return next(iter(parsers))

    def select_renderer(self, request: Request, renderers: Iterable[Any], format_suffix: str | None = None) -> Any:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
