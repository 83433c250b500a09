"""Which days a date means, counted from today. A date that cannot be raises ValueError or OverflowError."""

import calendar
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, timedelta
from typing import Literal

from core.text.date_words import DAYS_IN, MONTHS_IN, STEPS, month_number, weekday_number

Prefer = Literal["past", "future"]  # settles a phrase that has no direction, like "friday"
Days = tuple[date, date]  # the first day, and the day after the last

MAX_REPEATS_AWAY = 8  # far enough for a 29 February


def shift(day: date, unit: str, count: int) -> date:
    """So many units later. A month after 31 January is the last day of February."""
    if unit in DAYS_IN:
        return day + timedelta(count * DAYS_IN[unit])
    year, month = divmod(day.year * 12 + day.month - 1 + count * MONTHS_IN[unit], 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def period(day: date, unit: str, steps: int = 0) -> Days:
    """The day, week (from Monday), month, quarter or year that lies `steps` from the one that holds `day`."""
    if unit in DAYS_IN:
        start = day if unit == "day" else day - timedelta(day.weekday())
    else:
        start = date(day.year, day.month - (day.month - 1) % MONTHS_IN[unit], 1)
    first = shift(start, unit, steps)
    return first, shift(first, unit, 1)


def weekday_in_week(name: str, today: date, weeks: int) -> Days:
    """That weekday, or the weekend, of the week that lies `weeks` from this one."""
    offset, length = (5, 2) if name == "weekend" else (weekday_number(name), 1)
    first = today + timedelta(offset - today.weekday() + 7 * weeks)
    return first, first + timedelta(length)


def weekday(name: str, step: str | None, today: date, prefer: Prefer) -> Days | None:
    # As a plan made on a Saturday, "this monday" is two days on. Otherwise it is five days back.
    if step == "this" and prefer == "past":
        return weekday_in_week(name, today, 0)
    return _nearest(lambda weeks: weekday_in_week(name, today, weeks), step, today, prefer)


def day_of_month(day: int, step: str | None, today: date, prefer: Prefer) -> Days | None:
    """`step` says which month."""

    def in_month(months: int) -> Days:
        return period(shift(today, "month", months).replace(day=day), "day")

    return in_month(STEPS[step]) if step else _nearest(in_month, None, today, prefer)


def calendar_date(parts: Mapping[str, str | None], today: date, prefer: Prefer) -> Days | None:
    """A day, a month or a year, from whichever of `year`, `month`, `day` and `step` a phrase gives."""
    year, month, day, step = map(parts.get, ("year", "month", "day", "step"))
    unit = "day" if day else "month" if month else "year"

    def in_year(year: int) -> Days:
        return period(date(year, month_number(month or "1"), int(day or 1)), unit)

    if year or step == "this":
        return in_year(int(year or today.year))
    return _nearest(lambda years: in_year(today.year + years), step, today, prefer)


def _nearest(repeat: Callable[[int], Days], step: str | None, today: date, prefer: Prefer) -> Days | None:
    """The nearest repeat in the right direction. One that holds today counts, unless the phrase says last or next.

    `repeat(0)` is the one in this week, month or year.
    """
    stated = STEPS[step or "this"]
    direction = stated or (-1 if prefer == "past" else 1)
    for distance in range(MAX_REPEATS_AWAY + 1):
        with suppress(ValueError):  # not every month has a 31st
            first, end = repeat(direction * distance)
            lies = -1 if end <= today else 1 if first > today else 0
            if lies in (direction, stated):
                return first, end
    return None
