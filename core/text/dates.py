"""Reads one whole phrase as a date: the model names a time, and this counts it from when and where it was said."""

import re
from dataclasses import dataclass
from datetime import datetime, time, tzinfo

from core.text.date_arithmetic import Days, Prefer, calendar_date, day_of_month, period, shift, weekday, weekday_in_week
from core.text.date_words import (
    CJK_DATE,
    CJK_PHRASE,
    CJK_YEAR,
    COUNTS,
    DAY,
    DAYS_IN,
    MINUTES_IN,
    MONTH,
    MONTHS_IN,
    NAMED_DAYS,
    STEP,
    STEPS,
    WEEKDAY,
    count_of,
    in_english,
)

MAX_PHRASE_LENGTH = 64
MAX_YEARS_AWAY = 150

UNIT = f"(?P<unit>{'|'.join(DAYS_IN | MONTHS_IN)})"
AMOUNT = rf"(?P<count>\d+|{'|'.join(COUNTS)}) (?P<unit>{'|'.join(DAYS_IN | MONTHS_IN | MINUTES_IN)})s?"
CALENDAR_FORMS = [
    r"(?P<year>\d{4})(?:-(?P<month>\d\d?)(?:-(?P<day>\d\d?))?)?",
    r"--(?P<month>\d\d)-(?P<day>\d\d)",
    rf"(?:{STEP} )?{MONTH}(?: {DAY})?(?: (?P<year>\d{{4}}))?",
    rf"(?:{STEP} )?{DAY} (?:of )?{MONTH}(?: (?P<year>\d{{4}}))?",
    CJK_DATE,
    CJK_YEAR,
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
    if found := CJK_PHRASE.fullmatch(phrase):
        phrase = in_english(found)
    name = re.sub(r"(?<!this) (?:morning|afternoon|evening|night)$", "", phrase)
    if name == "now" or name in NAMED_DAYS:
        return period(today, "day", NAMED_DAYS.get(name, 0))
    if phrase in NAMED_DAYS:
        return period(today, "day", NAMED_DAYS[phrase])
    if re.match(r"\d{4}-\d\d-\d\d[t ]\d", phrase):
        moment = datetime.fromisoformat(phrase.upper())
        return period((moment.astimezone(now.tzinfo) if moment.tzinfo else moment).date(), "day")
    if found := re.fullmatch(r"(start|beginning|end) of (.+)", phrase):
        days = _read(found[2], now, prefer)
        return days and (period(days[1], "day", -1) if found[1] == "end" else period(days[0], "day"))
    if found := re.fullmatch(f"(?:{STEP} )?{UNIT}", phrase):
        return period(today, found["unit"], STEPS.get(found["step"], 0))
    if found := re.fullmatch(f"(?P<ahead>in |within )?{AMOUNT}(?: (?P<way>ago|earlier|later|from now))?", phrase):
        return _counted(found, now, prefer)
    if found := re.fullmatch(f"(?:{STEP} )?{WEEKDAY}(?: (?:morning|afternoon|evening|night))?", phrase):
        return weekday(found["weekday"], found["step"], today, prefer)
    if found := re.fullmatch(f"{WEEKDAY} (?:of )?{STEP} week", phrase):
        return weekday_in_week(found["weekday"], today, STEPS[found["step"]])
    if found := re.fullmatch(f"(?P<within>.+?) (?:of )?{STEP} year", phrase):
        return _read(f"{found['within']} {today.year + STEPS[found['step']]}", now, prefer)
    if found := re.fullmatch(rf"(?=\d+[a-z]){DAY}(?: (?:of )?{STEP} month)?", phrase):
        return day_of_month(int(found["day"]), found["step"], today, prefer)
    for form in CALENDAR_FORMS:
        if found := re.fullmatch(f"(?:in )?{form}", phrase):
            return calendar_date(found.groupdict(), today, prefer)
    return _foreign(phrase, now, prefer)


def _counted(found: re.Match[str], now: datetime, prefer: Prefer) -> Days:
    """The day that the count lands on: what expires in 2 weeks does not last to the end of that week."""
    back = found["way"] in ("ago", "earlier") if found["way"] or found["ahead"] else prefer == "past"
    count = count_of(found["count"]) * (-1 if back else 1)
    unit = found["unit"]
    if unit in MINUTES_IN:
        return period(datetime.fromtimestamp(now.timestamp() + 60 * count * MINUTES_IN[unit], now.tzinfo).date(), "day")
    return period(shift(now.date(), unit, count), "day")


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
    return period(found.date_obj.date(), "day" if counted or found.period == "time" else found.period or "day")
