"""Take secrets out of text before it is stored. The rules are in `secret_rules`."""

import json
import re
from collections.abc import Iterator
from typing import Any

from core.text.cleaning import clean
from core.text.secret_names import is_secret_under, name_before, what_it_holds
from core.text.secret_rules import REDACTED, RULES, Candidate, Rule
from core.text.secret_tables import secrets_in_columns
from core.text.secret_values import Span, value_at

CUES = [(cue, rule) for rule in RULES for cue in rule.cues]
# A value that is no secret may hold one, as `token=login(password="…")` does. A long one is not searched again.
MAX_REREAD = 48
JSON_SCALAR = re.compile(r'("(?:[^"\\]++|\\.)*+"|-?\d[\d.eE+-]*+)(\s*+:)?|[{}]')
# In {"name": "DB_PASSWORD", "value": …}, one field names the other.
NAME_FIELDS = ("name", "key", "parameterkey")
VALUE_FIELDS = ("value", "parametervalue")


def redact(text: str) -> tuple[str, int]:
    """The text with each secret replaced by `[redacted]`, and how many there were."""
    total = 0
    for _ in range(4):  # One secret's removal can lay bare its neighbour. Text without any takes one pass.
        before, lowered = total, _lowered(text)
        for rule in {id(rule): rule for cue, rule in CUES if cue in lowered}.values():
            if spans := list(_find(rule, text, lowered)):
                text, lowered = _without(spans, text), _without(spans, lowered)
                total += len(spans)
        if spans := list(secrets_in_columns(text)):
            text = _without(spans, text)
            total += len(spans)
        if total == before:
            break
    return text, total


def redact_json(value: Any) -> tuple[Any, int]:
    """A redacted copy of a JSON value. A string that itself holds JSON, as tool arguments do, stays valid JSON."""
    return _walk(value, "")


def _lowered(text: str) -> str:
    """Each character stays at its index: İ is the only one whose lower case is longer."""
    return text.replace("İ", "I").lower()


def _find(rule: Rule, text: str, lowered: str) -> Iterator[Span]:
    position, groups = 0, rule.pattern.groupindex
    while found := rule.pattern.search(text if rule.cased else lowered, position):
        position = found.end()
        name = name_before(text, found.start("name_end")) if "name_end" in groups else ""
        if name and not what_it_holds(name):
            continue
        span = Span(*found.span("whole")) if "whole" in groups else value_at(text, found.end())
        if span.start < span.end and rule.judge(Candidate(text, found, name, span)):
            span = value_at(text, found.end(), len(text)) if span.bare else span
            position = max(position, span.end)
            yield span
        elif span.bare and span.end - span.start > MAX_REREAD:
            position = span.end


def _without(spans: list[Span], text: str) -> str:
    kept, position = [], 0
    for span in spans:
        kept.append(text[position : span.start])
        position = span.end
    return REDACTED.join([*kept, text[position:]])


def _walk(value: Any, name: str) -> tuple[Any, int]:
    if isinstance(value, dict):
        return _walk_object(value)
    if isinstance(value, list | tuple):
        items = [_walk(item, name) for item in value]
        return [item for item, _ in items], sum(count for _, count in items)
    if isinstance(value, str) and _is_json(value):
        return _redact_json_text(value)
    if type(value) in (str, int) and is_secret_under(name, str(value)):
        return REDACTED, 1
    return redact(value) if isinstance(value, str) else (value, 0)


def _walk_object(fields: dict[Any, Any]) -> tuple[dict[Any, Any], int]:
    copy: dict[Any, Any] = {}
    label, total = "", 0
    for name, value in fields.items():
        if _is_label(str(name), value):
            label = value
    for name, value in fields.items():
        key, in_key = redact(name) if isinstance(name, str) else (name, 0)
        if key in copy:  # Two keys that were both secrets keep both their values.
            key = f"{key} {len(copy)}"
        copy[key], in_value = _walk(value, _real_name(str(name), label))
        total += in_key + in_value
    return copy, total


def _is_label(name: str, value: Any) -> bool:
    """Whether the field gives a telling name to the value of its object."""
    return name.lower() in NAME_FIELDS and isinstance(value, str) and what_it_holds(value) is not None


def _real_name(name: str, label: str) -> str:
    return label if name.lower() in VALUE_FIELDS else name


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[", '"')):
        return False
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def _labels(text: str) -> list[str]:
    """The label of each object in valid JSON, in the order in which they open."""
    labels: list[str] = []
    open_objects, name = [], ""
    for found in JSON_SCALAR.finditer(text):
        if found[0] == "{":
            open_objects.append(len(labels))
            labels.append("")
        elif found[0] == "}":
            open_objects.pop()
        elif name.lower() in NAME_FIELDS and found[0].endswith('"') and _is_label(name, label := json.loads(found[0])):
            labels[open_objects[-1]] = label
        name = found[1][1:-1] if found[2] else ""
    return labels


def _redact_json_text(text: str) -> tuple[str, int]:
    """Rewrite only the literals that hold secrets, so that layout, numbers and repeated keys survive."""
    name, total = "", 0
    labels, open_labels = iter(_labels(text) if 'value"' in text.lower() else []), [""]

    def rewrite(found: re.Match[str]) -> str:
        nonlocal name, total
        literal, colon = found.groups("")
        if not literal:  # A name reaches no further than its object.
            name = ""
            if found[0] == "{":
                open_labels.append(next(labels, ""))
            else:
                open_labels.pop()
            return found[0]
        value = json.loads(literal) if literal.startswith('"') else literal
        safe, count = _walk(value, "" if colon else _real_name(name, open_labels[-1]))
        if colon:
            name = value
        total += count
        return clean(json.dumps(safe, ensure_ascii=literal.isascii())) + colon if count else found[0]

    return JSON_SCALAR.sub(rewrite, text), total
