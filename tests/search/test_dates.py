import hashlib
import sys
import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.search import dates, terms
from core.text.dates import resolve
from tests.search.conftest import NOW

PIECES = "in on of last the past ago 0 1 29 31 999 2024 1900 - / . , may february week day years 年 月 日 昨天 ٣ ²"


def days(query, zone=UTC, now=NOW):
    spans = dates.spans(query, now, zone)
    return [tuple(f"{datetime.fromtimestamp(edge, zone):%Y-%m-%d}" for edge in span) for span in spans]


@pytest.mark.parametrize(
    ("query", "first", "end"),
    [
        ("what did I buy in May 2023?", "2023-05-01", "2023-06-01"),
        ("on 3 June", "2026-06-03", "2026-06-04"),
        ("October 13th, 2023", "2023-10-13", "2023-10-14"),
        ("in December", "2025-12-01", "2026-01-01"),
        ("2024-02-29", "2024-02-29", "2024-03-01"),
        ("2023年5月", "2023-05-01", "2023-06-01"),
        ("yesterday", "2026-06-16", "2026-06-17"),
        ("last week", "2026-06-08", "2026-06-15"),
        ("지난주", "2026-06-08", "2026-06-15"),
        ("last Wednesday", "2026-06-10", "2026-06-11"),
        ("two weeks ago", "2026-05-31", "2026-06-07"),
        ("in the past 3 days", "2026-06-14", "2026-06-18"),
    ],
)
def test_spans(query, first, end):
    assert days(query) == [(first, end)]


@pytest.mark.parametrize(
    "query",
    ["we may march on", "port 2020", "31 February", "version 1.2.3", "may 0", "last nightmare", "on sat nav", ""],
)
def test_what_names_no_time(query):
    assert days(query) == []


def noon(day):
    return datetime.fromisoformat(day).replace(hour=12, tzinfo=UTC)


def extracted(phrase, now):
    span = resolve(phrase, now, UTC)
    return [(f"{span.start:%Y-%m-%d}", f"{span.end:%Y-%m-%d}")] if span else []


MONDAY, WEDNESDAY, SATURDAY, SUNDAY = "2026-06-15", "2026-06-17", "2026-06-20", "2026-06-21"


@pytest.mark.parametrize(
    ("phrase", "said_on", "first", "end"),
    [
        ("this weekend", SATURDAY, "2026-06-20", "2026-06-22"),
        ("this weekend", SUNDAY, "2026-06-20", "2026-06-22"),
        ("last weekend", SUNDAY, "2026-06-13", "2026-06-15"),
        ("on Wednesday", WEDNESDAY, "2026-06-17", "2026-06-18"),
        ("on Monday last week", WEDNESDAY, "2026-06-08", "2026-06-09"),
        ("on Friday of this week", WEDNESDAY, "2026-06-19", "2026-06-20"),
        ("on Monday next week", WEDNESDAY, "2026-06-22", "2026-06-23"),
        ("the day before yesterday", WEDNESDAY, "2026-06-15", "2026-06-16"),
        ("this afternoon", WEDNESDAY, "2026-06-17", "2026-06-18"),
        ("this evening", WEDNESDAY, "2026-06-17", "2026-06-18"),
        ("last June", WEDNESDAY, "2025-06-01", "2025-07-01"),
        ("last June 17", WEDNESDAY, "2025-06-17", "2025-06-18"),
        ("next 3 June", WEDNESDAY, "2027-06-03", "2027-06-04"),
        ("in May last year", WEDNESDAY, "2025-05-01", "2025-06-01"),
        ("3 June last year", WEDNESDAY, "2025-06-03", "2025-06-04"),
        ("July 3 of this year", WEDNESDAY, "2026-07-03", "2026-07-04"),
        ("June 3 next year", WEDNESDAY, "2027-06-03", "2027-06-04"),
        ("29 February", WEDNESDAY, "2024-02-29", "2024-03-01"),
        ("few days ago", WEDNESDAY, "2026-06-14", "2026-06-15"),
        ("couple of days ago", WEDNESDAY, "2026-06-15", "2026-06-16"),
        ("12月25日", WEDNESDAY, "2025-12-25", "2025-12-26"),
        ("5月3号", WEDNESDAY, "2026-05-03", "2026-05-04"),
        ("2023년", WEDNESDAY, "2023-01-01", "2024-01-01"),
        ("上个星期", WEDNESDAY, "2026-06-08", "2026-06-15"),
        ("지난 달", WEDNESDAY, "2026-05-01", "2026-06-01"),
        ("这周", SUNDAY, "2026-06-15", "2026-06-22"),
    ],
)
def test_search_and_extraction_agree(phrase, said_on, first, end):
    assert days(phrase, now=noon(said_on)) == extracted(phrase, noon(said_on)) == [(first, end)]


def test_they_agree_on_every_day_of_a_leap_year():
    phrases = ["last night", "last week", "last weekend", "last month", "last year", "last Friday", "on Sunday"]
    for now in (noon("2024-01-01") + timedelta(number) for number in range(366)):
        for phrase in [*phrases, "in May", "last May", "31 March", "3 days ago"]:
            assert days(phrase, now=now) == extracted(phrase, now), (phrase, now)


@pytest.mark.parametrize(
    ("phrase", "said_on", "in_search", "in_extraction"),
    [
        # The past is preferred.
        ("this weekend", MONDAY, ("2026-06-13", "2026-06-15"), ("2026-06-20", "2026-06-22")),
        ("this December", MONDAY, ("2025-12-01", "2026-01-01"), ("2026-12-01", "2027-01-01")),
        ("this month", MONDAY, ("2026-06-01", "2026-06-16"), ("2026-06-01", "2026-07-01")),
        # A window around the same day, in calendar months and years.
        ("two months ago", MONDAY, ("2026-03-31", "2026-05-01"), ("2026-04-15", "2026-04-16")),
        ("a month ago", "2026-03-31", ("2026-02-13", "2026-03-16"), ("2026-02-28", "2026-03-01")),
        ("3 years ago", MONDAY, ("2022-12-15", "2023-12-15"), ("2023-06-15", "2023-06-16")),
        # A range that ends today.
        ("the past month", MONDAY, ("2026-05-15", "2026-06-16"), ("2026-05-01", "2026-06-01")),
        ("the last week", WEDNESDAY, ("2026-06-10", "2026-06-18"), ("2026-06-08", "2026-06-15")),
    ],
)
def test_the_rules_that_search_adds(phrase, said_on, in_search, in_extraction):
    assert (days(phrase, now=noon(said_on)), extracted(phrase, noon(said_on))) == ([in_search], [in_extraction])


def test_what_tells_time_changes_only_with_the_version_of_terms():
    """Stored terms hold the answer. If you have changed the words, raise `terms.VERSION` and note both here."""
    assert (terms.VERSION, hashlib.sha256(dates._TIME_WORDS.pattern.encode()).hexdigest()[:8]) == (1, "f7ac4f1b")


def test_a_query_never_loads_dateparser(monkeypatch):
    monkeypatch.setitem(sys.modules, "dateparser.date", None)
    assert len(days("hace 2 días, 2주 전, 어제, 2023年5月, 31 February or last week")) == 3


def test_days_are_the_readers():
    assert days("today", ZoneInfo("Asia/Seoul"), NOW.replace(hour=20)) == [("2026-06-18", "2026-06-19")]


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.text() | st.builds(str.join, st.sampled_from(["", " "]), st.lists(st.sampled_from(PIECES.split()))),
    st.datetimes(timezones=st.just(UTC)),
    st.sampled_from([UTC, ZoneInfo("Pacific/Kiritimati"), ZoneInfo("America/Sao_Paulo")]),
)
def test_any_query_at_any_time_gives_spans_in_order(query, now, zone):
    assert all(start <= end for start, end in dates.spans(query, now, zone))


@pytest.mark.parametrize("unit", ["1", "1 ", "may ", "last ", "in ", "2020-", " ", "1月"])
def test_repeats_take_no_longer_than_their_length(unit):
    start = time.process_time()
    dates.spans(unit * 10_000, NOW, UTC), dates.tells_time(unit * 10_000), dates.asks_time(unit * 10_000)
    assert time.process_time() - start < 2
