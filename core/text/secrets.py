"""Take secrets out of text before it is stored. The rules are in `secret_rules`."""

import json
import re
from typing import Any

from core.text.cleaning import clean
from core.text.secret_rules import REDACTED, RULES, Rule, is_secret_under

CUES = [(cue, rule) for rule in RULES for cue in rule.cues]
JSON_SCALAR = re.compile(r'("(?:[^"\\]++|\\.)*+"|-?\d[\d.eE+-]*+)(\s*+:)?|\}')


def redact(text: str) -> tuple[str, int]:
    """The text with each secret replaced by `[redacted]`, and how many there were."""
    total = 0
    for _ in range(4):  # One secret's removal can lay bare its neighbour. Text without any takes one pass.
        before, lowered = total, text.lower()
        for rule in {id(rule): rule for cue, rule in CUES if cue in lowered}.values():
            text, count = _apply(rule, text)
            total += count
        if total == before:
            break
    return text, total


def redact_json(value: Any) -> tuple[Any, int]:
    """A redacted copy of a JSON value. A string that itself holds JSON, as tool arguments do, stays valid JSON."""
    return _walk(value, "")


def _apply(rule: Rule, text: str) -> tuple[str, int]:
    kept, position = [], 0
    for found in rule.pattern.finditer(text):
        group = found.lastgroup or 0  # Every pattern captures its candidate last.
        value = found[group]
        core = value.rstrip(".,;:)]}?!") if group == "bare" else value
        if core and rule.judge(core, found):
            kept.append(text[position : found.start(group)])
            # An exclamation mark is more often the end of the password than of the sentence.
            position = found.start(group) + len(value.rstrip(".,;:)]}?") if group == "bare" else value)
    return REDACTED.join([*kept, text[position:]]), len(kept)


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
    total = 0
    for name, value in fields.items():
        key, in_key = redact(name) if isinstance(name, str) else (name, 0)
        if key in copy:  # Two keys that were both secrets keep both their values.
            key = f"{key} {len(copy)}"
        copy[key], in_value = _walk(value, str(name))
        total += in_key + in_value
    return copy, total


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[", '"')):
        return False
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def _redact_json_text(text: str) -> tuple[str, int]:
    """Rewrite only the literals that hold secrets, so that layout, numbers and repeated keys survive."""
    name, total = "", 0

    def rewrite(found: re.Match[str]) -> str:
        nonlocal name, total
        literal, colon = found.groups("")
        if not literal:  # A name reaches no further than its object.
            name = ""
            return found[0]
        value = json.loads(literal) if literal.startswith('"') else literal
        safe, count = _walk(value, "" if colon else name)
        if colon:
            name = value
        total += count
        return clean(json.dumps(safe, ensure_ascii=literal.isascii())) + colon if count else found[0]

    return JSON_SCALAR.sub(rewrite, text), total
