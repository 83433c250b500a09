"""What goes over NOTIFY."""

import json
from contextlib import suppress

import psycopg
import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from memoryhub.portal.live.consumers import is_our_origin
from memoryhub.portal.live.notices import CHANNEL, JOBS, announce
from tests.cast import run_jobs


@pytest.fixture
def heard(transactional_db, alice):
    with psycopg.connect(**connection.get_connection_params(), autocommit=True) as listener:
        listener.execute(f"LISTEN {CHANNEL}")
        yield lambda: [json.loads(notice.payload) for notice in listener.notifies(timeout=0.2)]


def test_an_event_is_sent_once_and_outside_the_transaction(heard):
    with transaction.atomic(), CaptureQueriesContext(connection) as inside:
        announce(JOBS, 7)
        announce(JOBS, 7)
    assert len(inside) == 0
    assert heard() == [{"topic": "jobs", "person": 7}]


def test_what_is_rolled_back_is_never_announced(heard):
    with transaction.atomic():
        with suppress(ZeroDivisionError), transaction.atomic():
            announce(JOBS, 7)
            announce(JOBS, 8)
            raise ZeroDivisionError
        announce(JOBS, 8)
    assert heard() == [{"topic": "jobs", "person": 8}]


def test_events_hold_an_audience_and_no_text(heard, alice):
    fact = alice.remember("Builds use Bazel", circles=["backend"], tags=["tooling"])
    label = {"circles": [alice.person.circles.get(name="backend").pk], "rank": 0, "classes": []}
    events = [{"topic": "facts", "label": label}, {"topic": "facts", "person": alice.person.pk}]
    assert heard() == events
    alice.delete(f"facts/{fact}")
    assert heard() == events


def test_a_job_is_announced_when_queued_started_and_ended(heard, alice):
    alice.say("chat", "Hello there")
    assert heard() == [{"topic": "jobs", "person": alice.person.pk}]
    run_jobs()
    assert heard().count({"topic": "jobs", "person": alice.person.pk}) >= 2


@pytest.mark.parametrize(
    ("origin", "host", "ours"),
    [
        ("https://memory.example.com", "memory.example.com", True),
        ("https://memory.example.com", "127.0.0.1:8000", True),
        ("http://memory.example.com", "memory.example.com", False),
        ("https://memory.example.com:8443", "memory.example.com", False),
        ("https://wiki.example.com", "memory.example.com", False),
        ("", "", False),
    ],
)
def test_origins_behind_a_proxy(settings, origin, host, ours):
    settings.PUBLIC_URL = "https://Memory.example.com:443"
    assert is_our_origin(origin, host) == ours
