from contextvars import ContextVar

from django.db import connection

# Set by a restore. It needs no further lock, and a request may be holding one while it waits for a table.
every_table_is_locked = ContextVar("every_table_is_locked", default=False)


def lock(name: str) -> None:
    """Wait for a lock that every process shares. The caller is in a transaction, whose end releases it."""
    if every_table_is_locked.get():
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])


def lock_person(person_id: int) -> None:
    """Orders the writes to one person's memory. Take it before any row lock."""
    lock(f"person {person_id}")
