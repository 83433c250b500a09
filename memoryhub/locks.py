from django.db import connection


def lock(name: str) -> None:
    """Wait for a lock that every process shares. The caller is in a transaction, whose end releases it."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])


def lock_person(person_id: int) -> None:
    """Orders the writes to one person's memory. Take it before any row lock."""
    lock(f"person {person_id}")
