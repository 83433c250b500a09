"""The words of dates, for all that reads them. Each pattern matches lower-case text, into named groups."""

import re

# Spelled out because the calendar module's names follow the locale.
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905

COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8}
COUNTS |= {"nine": 9, "ten": 10, "eleven": 11, "twelve": 12, "a couple of": 2, "couple of": 2, "a few": 3, "few": 3}
STEPS = {"last": -1, "previous": -1, "past": -1, "this": 0, "next": 1, "coming": 1}
DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
MINUTES_IN = {"minute": 1, "hour": 60}

# How many days after today each is.
NAMED_DAYS = {"day before yesterday": -2, "yesterday": -1, "today": 0, "tomorrow": 1, "day after tomorrow": 2}
NAMED_DAYS |= {"last night": -1, "tonight": 0, "this morning": 0, "this afternoon": 0, "this evening": 0}
# Stored search terms depend on these and on WEEKDAYS: see `tells_time` in core/search/dates.py.
CJK_PHRASES = {
    "today": "今天|今日|오늘",
    "yesterday": "昨天|昨日|어제",
    "this week": "这周|本周|今週|이번 ?주",
    "last week": "上周|上个?星期|先週|지난 ?주",
    "last month": "上个月|先月|지난 ?달",
    "last year": "去年|昨年|작년",
}

_MONTH_NAMES = dict.fromkeys([*MONTHS, *(name[:3] for name in MONTHS), "sept"])
_SHORT_WEEKDAYS = [*(name[:3] for name in WEEKDAYS), "tues", "wednes", "thur", "thurs", "satur"]

STEP = f"(?P<step>{'|'.join(STEPS)})"
MONTH = f"(?P<month>{'|'.join(_MONTH_NAMES)})"
WEEKDAY = f"(?P<weekday>(?:{'|'.join(_SHORT_WEEKDAYS)})(?:day)?|weekend)"
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
YEAR = r"(?P<year>(?:19|20)\d\d)"
CJK_DATE = rf"(?:{YEAR} ?[年년] ?)?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日号일])?"
CJK_YEAR = f"{YEAR} ?[年년]"
CJK_PHRASE = re.compile("|".join(f"({pattern})" for pattern in CJK_PHRASES.values()))


def count_of(word: str) -> int:
    return COUNTS.get(word) or int(word)


def month_number(word: str) -> int:
    return int(word) if word.isdigit() else _position(word, MONTHS) + 1


def weekday_number(word: str) -> int:
    """Monday is 0."""
    return _position(word, WEEKDAYS)


def in_english(cjk_phrase: re.Match[str]) -> str:
    return list(CJK_PHRASES)[(cjk_phrase.lastindex or 1) - 1]


def _position(word: str, names: list[str]) -> int:
    return [name[:3] for name in names].index(word[:3])
