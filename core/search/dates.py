"""Finds the times that a query names: "in May 2023", "on 3 June", "last week", "two months ago", 2023年5月.

The words and the arithmetic are core.text's. A query looks back and is often vague, so search adds three rules:

- The past is preferred. "This weekend" and "this May" are the latest that have begun, and "this week" ends today.
- "Two months ago" is a window around that day.
- "The last 3 days" and "the past week" are ranges that end today.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo

from core.text.date_arithmetic import Days, calendar_date, period, shift, weekday, weekday_in_week
from core.text.date_words import (
    CJK_DATE,
    CJK_PHRASE,
    CJK_YEAR,
    COUNTS,
    DAY,
    MONTH,
    NAMED_DAYS,
    STEPS,
    WEEKDAYS,
    YEAR,
    count_of,
    in_english,
)

WINDOW_DAYS = {"day": 0, "week": 3, "month": 15, "year": 182}  # on each side of "two weeks ago"

_DAY = rf"{DAY}\b"
_MONTH = rf"{MONTH}\b\.?"
_STEP = "(?:(?P<step>last|next) )?"
_YEAR_STEP = "(?:of )?(?P<year_step>last|this|next) year"
_ANY_YEAR = rf"(?:(?:,? ?{YEAR}|,? {_YEAR_STEP})\b)?"
# A bare month or year needs a preposition: "we may", "march on" and "port 2020" name no time.
_LEAD = r"\b(?:in|of|during|since|until|by|before|after|around|from|(?P<step>last)|this|early|late|mid|between|and)[ -]"
_BARE_MONTH = rf"{_LEAD}{_MONTH}(?: {_YEAR_STEP}\b)?"
# The longest forms come first, since each takes what it matches out of the text.
_ABSOLUTE = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"\b{YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)",
        rf"(?<!\d){CJK_DATE}",
        rf"\b{_STEP}{_DAY} (?:of )?{_MONTH}{_ANY_YEAR}",
        rf"\b{_STEP}{_MONTH} (?:the )?{_DAY}{_ANY_YEAR}",
        rf"\b{_MONTH},? (?:of )?{YEAR}\b",
        rf"\b{YEAR}-(?P<month>\d\d)\b",
        _BARE_MONTH,
        rf"(?:{_LEAD}|\b(?:spring|summer|autumn|fall|winter) ){YEAR}\b",
        rf"(?<!\d){CJK_YEAR}",
    )
]
_WITHOUT_DIGITS = [re.compile(_BARE_MONTH, re.ASCII)]  # all that most queries need

_COUNT = rf"\d{{1,3}}|{'|'.join(COUNTS)}"
_UNIT = "|".join(WINDOW_DAYS)
_RELATIVE = re.compile(
    rf"\b(?:(?P<count_ago>{_COUNT}) (?P<unit_ago>{_UNIT})s? ago"
    rf"|(?P<step>the last|last|past|this) (?:(?P<count>{_COUNT}) )?(?P<unit>weekend|{_UNIT})s?"
    # Only whole names: "on sat" and "on sun" are seldom days.
    rf"|(?P<lead>last|on) (?P<weekday>{'|'.join(WEEKDAYS)})(?: (?:of )?(?P<week_step>last|this|next) week)?"
    rf"|(?P<named>{'|'.join(name for name, days in NAMED_DAYS.items() if days <= 0)})s?)\b",
    re.ASCII,
)
_TIME_WORDS = re.compile(
    rf"\b(?:ago|last|next|since|recently|tomorrow|weekend|week|month|year|{'|'.join(WEEKDAYS)})s?\b"
    f"|today|tonight|this morning|yesterday|last night|{CJK_PHRASE.pattern}"
)
_WHEN = re.compile(r"^when\b|\bhow long\b|\b(?:what|which) (?:year|month|date|day)\b|什么时候|いつ|언제")


def tells_time(text: str) -> bool:
    """The answer is stored among a row's terms, so `terms.VERSION` must rise with any change to it."""
    return bool(_TIME_WORDS.search(text.lower()))


def asks_time(query: str) -> bool:
    return bool(_WHEN.search(query.lower()))


def spans(query: str, now: datetime, zone: tzinfo) -> list[tuple[float, float]]:
    """Start and end, in seconds since 1970. Days begin at midnight in `zone`."""
    try:
        today = now.astimezone(zone).date()
    except (OverflowError, ValueError):  # `now` is at the edge of the calendar
        return []
    found = filter(None, _find(" ".join(query.lower().split()), today))
    return [(_midnight(first, zone), _midnight(end, zone)) for first, end in found]


def _midnight(day: date, zone: tzinfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()


def _find(text: str, today: date) -> Iterator[Days | None]:
    for pattern in _ABSOLUTE if re.search("[0-9]", text) else _WITHOUT_DIGITS:
        matches = list(pattern.finditer(text))
        for match in matches:
            with suppress(OverflowError, ValueError):  # 31 February 2024
                yield _absolute(match.groupdict(), today)
        text = pattern.sub("|", text) if matches else text
    for match in _RELATIVE.finditer(CJK_PHRASE.sub(lambda phrase: f" {in_english(phrase)} ", text)):
        with suppress(OverflowError, ValueError):  # it falls before the year 1
            yield _relative(match, today)


def _absolute(parts: dict[str, str | None], today: date) -> Days | None:
    if year_step := parts.get("year_step"):
        parts["year"] = str(today.year + STEPS[year_step])
    return calendar_date(parts, today, "past")


def _relative(match: re.Match[str], today: date) -> Days | None:
    if match["named"]:
        return period(today, "day", NAMED_DAYS[match["named"]])
    if match["unit_ago"]:
        first, end = period(shift(today, match["unit_ago"], -count_of(match["count_ago"])), "day")
        margin = timedelta(WINDOW_DAYS[match["unit_ago"]])
        return first - margin, end + margin
    if match["week_step"]:
        return weekday_in_week(match["weekday"], today, STEPS[match["week_step"]])
    if match["weekday"]:
        return weekday(match["weekday"], "last" if match["lead"] == "last" else None, today, "past")
    step, unit, tomorrow = match["step"], match["unit"], shift(today, "day", 1)
    if unit == "weekend":
        return weekday(unit, None if step == "this" else "last", today, "past")
    if match["count"] or step in ("past", "the last"):
        return shift(today, unit, -count_of(match["count"] or "1")), tomorrow
    first, end = period(today, unit, STEPS[step])
    return first, min(end, tomorrow)
