"""`fetch` swaps the driver's cursor under Django's. These fail if either library stops allowing that."""

import pytest
from django.db import DataError, connection
from django.test.utils import CaptureQueriesContext
from pgvector import HalfVector

from core.sql import binary_cursor, fetch

pytestmark = pytest.mark.django_db


def prepared():
    return {statement for (statement,) in fetch("SELECT statement FROM pg_prepared_statements", [])}


def test_results_are_binary_and_the_next_cursor_is_djangos_own():
    # The driver has no loader for this type, so it returns what came over the wire.
    assert fetch("SELECT %s::halfvec", [HalfVector([1])]) == [(b"\0\1\0\0\x3c\0",)]
    with connection.cursor() as cursor:
        cursor.execute("SELECT %s::halfvec", ["[1]"])
        assert cursor.fetchall() == [("[1]",)]


def test_a_statement_is_prepared_only_when_asked():
    fetch("SELECT 1 AS wanted", [], prepare=True)
    assert connection.connection.prepare_threshold is None
    fetch("SELECT 1 AS unwanted", [])
    assert prepared() & {"SELECT 1 AS wanted", "SELECT 1 AS unwanted"} == {"SELECT 1 AS wanted"}


def test_django_sees_the_statement_and_wraps_its_error():
    with CaptureQueriesContext(connection) as queries, pytest.raises(DataError):
        fetch("SELECT 1 / %s", [0], prepare=True)
    assert len(queries) == 1 and connection.connection.prepare_threshold is None


def test_a_lost_connection_is_replaced_first():
    other = connection.copy()
    other.ensure_connection()
    other.connection.close()
    other.health_check_done = False  # as at the start of a request
    try:
        with binary_cursor(other) as cursor:
            cursor.execute("SELECT '[1]'::halfvec")
            assert isinstance(cursor.fetchone()[0], bytes)
    finally:
        other.close()
