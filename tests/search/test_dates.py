import time
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.search import dates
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


@pytest.mark.parametrize("query", ["we may march on", "port 2020", "31 February", "version 1.2.3", ""])
def test_what_names_no_time(query):
    assert days(query) == []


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
