"""Which of MemoryHub's migrations a database has had, and which tables they made. It may be of any version."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import psycopg
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

# Their tables hold log-ins, lock-outs and wake-ups: nothing that a backup should bring back.
LIBRARIES = {"admin", "auth", "axes", "contenttypes", "django_q", "sessions"}
MIGRATION_LOCK = 0x6D656D6F72796875  # Any number that nothing else uses as an advisory lock.

Migration = tuple[str, str]


def applied() -> list[Migration]:
    return sorted(key for key in MigrationRecorder(connection).applied_migrations() if key[0] not in LIBRARIES)


def unknown(migrations: Collection[Migration]) -> list[str]:
    """Those that only a later version of MemoryHub can have made."""
    on_disk = MigrationLoader(None).disk_migrations
    known = {*on_disk, *(key for migration in on_disk.values() for key in migration.replaces)}
    return [".".join(key) for key in migrations if key not in known]


def tables() -> list[str]:
    prefixes = tuple(f"{app}_" for app, _ in applied())
    return [name for name in connection.introspection.table_names() if name.startswith(prefixes)]


@contextmanager
def migration_lock() -> Iterator[None]:
    """Wait for, and keep out, every other migration, backup and restore, on any machine."""
    with psycopg.connect(**connection.get_connection_params(), autocommit=True) as lock:
        lock.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        yield
