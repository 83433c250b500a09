"""The stretches of time that a query names: "in May 2023", "on 3 June", "last week", "two months ago", 2023年5月."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo

Days = tuple[date, date]  # the first day, and the day after the last

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_COUNTS = {"a": 1, "an": 1, "couple of": 2, "few": 3} | {
    word: n
    for n, word in enumerate("one two three four five six seven eight nine ten eleven twelve".split(), 1)  # noqa: SIM905
}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_SAYINGS = {
    "today": "today|tonight|this morning|今天|今日|오늘",
    "yesterday": "yesterday|last night|昨天|昨日|어제",
    "this week": "这周|本周|今週|이번 ?주",
    "last week": "上周|上个?星期|先週|지난 ?주",
    "last month": "上个月|先月|지난 ?달",
    "last year": "去年|昨年|작년",
}

_MONTH = "(?P<month>" + "|".join(_MONTHS + [name[:3] for name in _MONTHS] + ["sept"]) + r")\b\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_COUNT = r"(?P<count>\d{1,3}|" + "|".join(_COUNTS) + ")"
_UNIT = "(?P<unit>day|week|month|year)"
# A bare month or year needs a preposition: "we may", "march on" and "port 2020" name no time.
_LEAD = r"\b(?:in|of|during|since|until|by|before|after|around|from|last|this|early|late|mid|between|and)[ -]"
_ABSOLUTE = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"\b{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)",
        rf"(?<!\d)(?:{_YEAR} ?[年년] ?)?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日号일])?",
        rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR}\b)?",
        rf"\b{_MONTH} (?:the )?{_DAY}(?:,? ?{_YEAR}\b)?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}\b",
        rf"\b{_YEAR}-(?P<month>\d\d)\b",
        rf"{_LEAD}{_MONTH}",
        rf"(?:{_LEAD}|\b(?:spring|summer|autumn|fall|winter) ){_YEAR}\b",
        rf"(?<!\d){_YEAR} ?[年년]",
    )
]
_RELATIVE = re.compile(
    rf"\b(?:(?:{_COUNT} {_UNIT}s? (?P<ago>ago))|(?P<which>the last|last|past|this) (?:(?P<many>\d{{1,3}}|"
    rf"{'|'.join(_COUNTS)}) )?(?P<period>day|weekend|week|month|year)s?|(?:last|on) (?P<weekday>{'|'.join(_WEEKDAYS)})"
    r"|(?P<near>today|yesterday))\b",
    re.ASCII,
)
_OTHER_WORDS = re.compile("|".join(f"({pattern})" for pattern in _SAYINGS.values()))
_TIME_WORDS = re.compile(
    rf"\b(?:ago|last|next|since|recently|tomorrow|weekend|week|month|year|{'|'.join(_WEEKDAYS)})s?\b|{_OTHER_WORDS.pattern}"
)
_WHEN = re.compile(r"^when\b|\bhow long\b|\b(?:what|which) (?:year|month|date|day)\b|什么时候|いつ|언제")


def tells_time(text: str) -> bool:
    return bool(_TIME_WORDS.search(text.lower()))


def asks_time(query: str) -> bool:
    return bool(_WHEN.search(query.lower()))


def spans(query: str, now: datetime, zone: tzinfo) -> list[tuple[float, float]]:
    """Start and end, in seconds since 1970. Days begin at midnight in `zone`."""
    found: list[Days] = []
    with suppress(OverflowError, ValueError):  # `now` is at the edge of the calendar
        today = now.astimezone(zone).date()
        text = " ".join(query.lower().split())
        found = [*_absolute(text, today), *_relative(text, today)]
    return [(_midnight(first, zone), _midnight(end, zone)) for first, end in found]


def _midnight(day: date, zone: tzinfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()


def _absolute(text: str, today: date) -> Iterator[Days]:
    for pattern in _ABSOLUTE:
        for match in pattern.finditer(text):
            with suppress(ValueError):  # 31 February
                yield _on_calendar(match.groupdict(), today)
        text = pattern.sub("|", text)


def _on_calendar(parts: dict[str, str | None], today: date) -> Days:
    year, name, day = int(parts.get("year") or today.year), parts.get("month"), int(parts.get("day") or 0)
    if not name:
        return date(year, 1, 1), date(year + 1, 1, 1)
    month = int(name) if name.isdigit() else [known[:3] for known in _MONTHS].index(name[:3]) + 1
    if not parts.get("year") and (month, day) > (today.month, today.day):
        year -= 1  # what is remembered lies in the past
    first = date(year, month, day or 1)
    return first, first + timedelta(1 if day else calendar.monthrange(year, month)[1])


def _relative(text: str, today: date) -> Iterator[Days]:
    text = _OTHER_WORDS.sub(lambda match: f" {list(_SAYINGS)[(match.lastindex or 1) - 1]} ", text)
    for match in _RELATIVE.finditer(text):
        with suppress(OverflowError, ValueError):  # 999 years ago
            yield _counted_back(match, today)


def _counted_back(match: re.Match[str], today: date) -> Days:
    if match["ago"]:
        unit = _UNIT_DAYS[match["unit"]]
        middle = today - timedelta(_number(match["count"]) * unit)
        return middle - timedelta(unit // 2), middle + timedelta(unit // 2 + 1)
    if match["near"] or match["weekday"]:
        back = _since(_WEEKDAYS.index(match["weekday"]), today) if match["weekday"] else match["near"] == "yesterday"
        return today - timedelta(back), today - timedelta(back - 1)
    period = match["period"]
    if period == "weekend":
        saturday = today - timedelta(_since(6, today) + 1)
        return saturday, saturday + timedelta(2)
    if match["many"] or match["which"] in ("past", "the last"):
        return today - timedelta(_number(match["many"] or "1") * _UNIT_DAYS[period]), today + timedelta(1)
    start = _start_of(period, today)
    if match["which"] == "this":
        return start, today + timedelta(1)
    return _start_of(period, start - timedelta(1)), start


def _start_of(period: str, day: date) -> date:
    monday = day - timedelta(day.weekday())
    return {"day": day, "week": monday, "month": day.replace(day=1), "year": day.replace(month=1, day=1)}[period]


def _since(weekday: int, today: date) -> int:
    return (today.weekday() - weekday) % 7 or 7


def _number(word: str) -> int:
    return _COUNTS.get(word) or int(word)
