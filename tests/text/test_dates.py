from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.text.dates import Span, resolve

SEOUL = ZoneInfo("Asia/Seoul")
WEDNESDAY = datetime(2021, 3, 10, 3, tzinfo=UTC)


@pytest.mark.parametrize(
    ("when", "prefer", "first", "days"),
    [
        ("yesterday", "past", "2021-03-09", 1),
        ("2021-02", "past", "2021-02-01", 28),
        ("2020", "past", "2020-01-01", 366),
        ("2021-03-09T20:00:00Z", "past", "2021-03-10", 1),
        ("3 days ago", "future", "2021-03-07", 1),
        ("in 2 weeks", "past", "2021-03-24", 1),
        ("last week", "past", "2021-03-01", 7),
        ("next month", "past", "2021-04-01", 30),
        ("last wednesday", "past", "2021-03-03", 1),
        ("next monday", "past", "2021-03-15", 1),
        ("this friday", "past", "2021-03-12", 1),
        ("Friday", "past", "2021-03-05", 1),
        ("friday", "future", "2021-03-12", 1),
        ("end of the month", "future", "2021-03-31", 1),
        ("march 9", "future", "2022-03-09", 1),
        ("next few days", "past", "2021-03-13", 1),
        ("3月", "future", "2021-03-01", 31),
        ("12월 25일", "future", "2021-12-25", 1),
        ("february 29", "past", "2020-02-29", 1),
        ("어제", "past", "2021-03-09", 1),
        ("내일", "past", "2021-03-11", 1),
        ("昨天", "past", "2021-03-09", 1),
        ("지난달", "past", "2021-02-01", 28),
        ("2주 전", "past", "2021-02-24", 1),
    ],
)
def test_dates_count_from_the_message(when, prefer, first, days):
    start = datetime.fromisoformat(first).replace(tzinfo=SEOUL)
    assert resolve(when, WEDNESDAY, SEOUL, prefer=prefer) == Span(start, start + timedelta(days))


def test_today_is_the_persons_own():
    said_at = datetime.fromisoformat("2026-02-03T01:30+09:00").astimezone(UTC)
    assert resolve("today", said_at, SEOUL).start == datetime(2026, 2, 3, tzinfo=SEOUL)


@pytest.mark.parametrize(
    "when", ["", "null", "none", "unknown", "soon", "we may", "now and then", "3/9", "2021-02-30", "9999999 years ago"]
)
def test_nonsense_is_no_date(when):
    assert resolve(when, WEDNESDAY, SEOUL) is None


WORDS = ["in", "last", "end of", "ago", "9" * 12, "3", "0000", "years", "hours", "may", "friday", "전", "年", "²"]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(max_size=20) | st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join))
def test_any_phrase_gives_a_span_or_nothing(when):
    span = resolve(when, WEDNESDAY, SEOUL)
    assert span is None or span.start < span.end
