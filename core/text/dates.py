"""Date arithmetic for extraction: the model names a time, and this counts it from when and where it was said."""

import calendar
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Literal

Prefer = Literal["past", "future"]
Days = tuple[date, date]  # The first day, and the day after the last.

MAX_PHRASE_LENGTH = 64
MAX_YEARS_AWAY = 150
DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
MINUTES_IN = {"minute": 1, "hour": 60}
STEPS = {"last": -1, "previous": -1, "past": -1, "this": 0, "next": 1, "coming": 1}
NAMED_DAYS = {"day before yesterday": -2, "yesterday": -1, "today": 0, "tomorrow": 1, "day after tomorrow": 2}
NAMED_DAYS |= {"last night": -1, "now": 0, "tonight": 0, "this morning": 0, "this afternoon": 0, "this evening": 0}
COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8}
COUNTS |= {"nine": 9, "ten": 10, "eleven": 11, "twelve": 12, "a couple of": 2, "a few": 3}
# Spelled out because the calendar module's names follow the locale.
WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]

STEP = f"(?P<step>{'|'.join(STEPS)})"
UNIT = f"(?P<unit>{'|'.join(DAYS_IN | MONTHS_IN)})"
AMOUNT = rf"(?P<count>\d+|{'|'.join(COUNTS)}) (?P<unit>{'|'.join(DAYS_IN | MONTHS_IN | MINUTES_IN)})s?"
WEEKDAY = r"(?P<weekday>(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|weekend)"
MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)"
)
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
CALENDAR_FORMS = [
    r"(?P<year>\d{4})(?:-(?P<month>\d\d?)(?:-(?P<day>\d\d?))?)?",
    r"--(?P<month>\d\d)-(?P<day>\d\d)",
    rf"(?:{STEP} )?{MONTH}(?: {DAY})?(?: (?P<year>\d{{4}}))?",
    rf"(?:{STEP} )?{DAY} (?:of )?{MONTH}(?: (?P<year>\d{{4}}))?",
]
CLOCK = r"(?:\d\d?(?::\d\d)? ?[ap]\.?m\.?|\d\d?:\d\d|noon|midnight)"
# Applied in order, these put a phrase into the forms that `_read` knows.
REWORDINGS = [
    (r"^(?:(?:on|by|until|till|through|since|from|starting|during|for|about|around|earlier|later|early|late) )+", ""),
    (r"^mid[- ]", ""),
    (r"^this (?=coming|past)", ""),
    (rf"(?<!-\d\d) (?:at )?{CLOCK}$| at (?:{CLOCK}|\d\d?)$", ""),
    (rf"^(?:at )?{CLOCK}$", "today"),
    (rf"^(?:at )?{CLOCK} (?:on )?", ""),
    (rf"^{WEEKDAY} (?=.*\d)", ""),
    (rf" \({WEEKDAY}\)$", ""),
    (r"^(\w+ (?:week|month)) (?:on )?(\w+day|\d\d?(?:st|nd|rd|th))$", r"\2 \1"),
    (r"^(?:next|coming) (?=\w+ \w+s$)", "in "),
    (r" from today$", " from now"),
]
# Named, because trying every language that dateparser knows is slow and finds dates in ordinary words.
LANGUAGES = ["ko", "zh", "ja", "es", "fr", "de", "pt", "it", "nl", "ru"]


@dataclass(frozen=True)
class Span:
    start: datetime
    end: datetime  # exclusive


def resolve(when: str, said_at: datetime, zone: tzinfo, *, prefer: Prefer = "past") -> Span | None:
    """The whole local days that `when` means, or None. `prefer` settles a phrase with no direction, like "friday"."""
    if len(when) > MAX_PHRASE_LENGTH:
        return None
    phrase = " ".join(word for word in when.lower().replace(",", " ").strip(". ").split() if word != "the")
    for pattern, plainer in REWORDINGS:
        phrase = re.sub(pattern, plainer, phrase)
    try:
        now = said_at.astimezone(zone)
        days = _read(phrase, now, prefer)
        if not days or abs(days[0].year - now.year) > MAX_YEARS_AWAY:
            return None
        return Span(*(datetime.combine(day, time(), zone) for day in days))
    except (ValueError, OverflowError):  # 30 February, or a million years ago
        return None


def _read(phrase: str, now: datetime, prefer: Prefer) -> Days | None:
    today = now.date()
    if (name := re.sub(r"(?<!this) (?:morning|afternoon|evening|night)$", "", phrase)) in NAMED_DAYS:
        phrase = name
    if phrase in NAMED_DAYS:
        return _period(today, "day", NAMED_DAYS[phrase])
    if re.match(r"\d{4}-\d\d-\d\d[t ]\d", phrase):
        moment = datetime.fromisoformat(phrase.upper())
        return _period((moment.astimezone(now.tzinfo) if moment.tzinfo else moment).date(), "day")
    if found := re.fullmatch(r"(start|beginning|end) of (.+)", phrase):
        days = _read(found[2], now, prefer)
        return days and (_period(days[1], "day", -1) if found[1] == "end" else _period(days[0], "day"))
    if found := re.fullmatch(f"(?:{STEP} )?{UNIT}", phrase):
        return _period(today, found["unit"], STEPS.get(found["step"], 0))
    if found := re.fullmatch(f"(?P<ahead>in |within )?{AMOUNT}(?: (?P<way>ago|earlier|later|from now))?", phrase):
        return _counted(found, now, prefer)
    if found := re.fullmatch(f"(?:{STEP} )?{WEEKDAY}(?: (?:morning|afternoon|evening|night))?", phrase):
        return _weekday(found["weekday"], found["step"], today, prefer)
    if found := re.fullmatch(f"{WEEKDAY} (?:of )?{STEP} week", phrase):
        return _weekday(found["weekday"], "this", today + timedelta(weeks=STEPS[found["step"]]), "past")
    if found := re.fullmatch(f"(?P<within>.+?) (?:of )?{STEP} year", phrase):
        return _read(f"{found['within']} {today.year + STEPS[found['step']]}", now, prefer)
    if found := re.fullmatch(rf"(?=\d+[a-z]){DAY}(?: (?:of )?{STEP} month)?", phrase):
        return _day_of_month(int(found["day"]), found["step"], today, prefer)
    for form in CALENDAR_FORMS:
        if found := re.fullmatch(f"(?:in )?{form}", phrase):
            return _calendar(found.groupdict(), today, prefer)
    return _foreign(phrase, now, prefer)


def _period(day: date, unit: str, steps: int = 0) -> Days:
    """The day, week (from Monday), month, quarter or year that lies `steps` from the one that holds `day`."""
    if unit in DAYS_IN:
        first = day + timedelta(steps * DAYS_IN[unit] - (0 if unit == "day" else day.weekday()))
        return first, first + timedelta(DAYS_IN[unit])
    size = MONTHS_IN[unit]
    first = _add_months(day.replace(day=1), steps * size - (day.month - 1) % size)
    return first, _add_months(first, size)


def _add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _counted(found: re.Match[str], now: datetime, prefer: Prefer) -> Days:
    """The day that the count lands on: what expires in 2 weeks does not last to the end of that week."""
    back = found["way"] in ("ago", "earlier") if found["way"] or found["ahead"] else prefer == "past"
    count = (COUNTS.get(found["count"]) or int(found["count"])) * (-1 if back else 1)
    unit = found["unit"]
    if unit in MINUTES_IN:
        return _period(
            datetime.fromtimestamp(now.timestamp() + 60 * count * MINUTES_IN[unit], now.tzinfo).date(), "day"
        )
    if unit in DAYS_IN:
        return _period(now.date(), "day", count * DAYS_IN[unit])
    return _period(_add_months(now.date(), count * MONTHS_IN[unit]), "day")


def _weekday(name: str, step: str | None, today: date, prefer: Prefer) -> Days | None:
    offset, length = (5, 2) if name == "weekend" else (WEEKDAYS.index(name[:3]), 1)
    firsts = [today + timedelta(offset - today.weekday() + 7 * weeks) for weeks in (-1, 0, 1)]
    spans = [(first, first + timedelta(length)) for first in firsts]
    # Said on a Saturday, "this monday" is a plan for two days on, not for five days back.
    if step == "this" and not (prefer == "future" and spans[1][1] <= today):
        return spans[1]
    return _nearest(spans, step, today, prefer)


def _day_of_month(day: int, step: str | None, today: date, prefer: Prefer) -> Days | None:
    spans = []
    for months in [STEPS[step]] if step else range(-2, 3):
        with suppress(ValueError):
            spans.append(_period(_add_months(today, months).replace(day=day), "day"))
    return next(iter(spans), None) if step else _nearest(spans, None, today, prefer)


def _calendar(parts: dict[str, str | None], today: date, prefer: Prefer) -> Days | None:
    name, day, step = parts["month"], parts["day"], parts.get("step")
    month = 1 if not name else int(name) if name.isdigit() else MONTHS.index(name[:3]) + 1
    unit = "day" if day else "month" if name else "year"
    if parts.get("year") or step == "this":
        return _period(date(int(parts.get("year") or today.year), month, int(day or 1)), unit)
    spans = []
    for year in range(today.year - 8, today.year + 9):  # far enough for a 29 February
        with suppress(ValueError):
            spans.append(_period(date(year, month, int(day or 1)), unit))
    return _nearest(spans, step, today, prefer)


def _nearest(spans: Iterable[Days], step: str | None, today: date, prefer: Prefer) -> Days | None:
    """The nearest in the right direction. One that holds today counts, unless the phrase says "last" or "next"."""
    direction = STEPS.get(step or "this")
    if direction == -1 or (not direction and prefer == "past"):
        return max((span for span in spans if span[1 if direction else 0] <= today), default=None)
    return min((span for span in spans if span[0 if direction else 1] > today), default=None)


def _foreign(phrase: str, now: datetime, prefer: Prefer) -> Days | None:
    if not re.search(r"[^\W\d]", phrase):  # Bare numbers, such as 3/9, mean different days in different places.
        return None
    from dateparser.date import DateDataParser  # Slow to load, and seldom needed.

    parser = DateDataParser(
        languages=LANGUAGES,
        settings={"RELATIVE_BASE": now.replace(tzinfo=None), "PREFER_DATES_FROM": prefer, "TIMEZONE": "UTC"},
    )
    found = parser.get_date_data(phrase)
    if not found.date_obj:
        return None
    counted = found.period != "day" and re.search(r"(?<!\d)\d{1,3} ?(?:[^\W\d月월]|$)", phrase)
    return _period(found.date_obj.date(), "day" if counted or found.period == "time" else found.period or "day")
