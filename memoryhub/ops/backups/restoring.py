"""Replacing the database's contents with a backup's, in one transaction: a restore that fails changes nothing."""

import time
from contextvars import copy_context
from pathlib import Path
from zipfile import ZipFile

from django.contrib.sessions.models import Session as Login
from django.core.management import call_command
from django.db import DatabaseError, OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from core.accounts.actor import Operator
from core.accounts.models import Person
from core.errors import Conflict, Invalid
from core.events import emit
from core.jobs.housekeeping import worker_started
from core.locks import every_table_is_locked
from core.search.schema import adopt_pgvector
from memoryhub.ops import history, schema
from memoryhub.ops.backups import archive
from memoryhub.ops.backups.archive import Manifest
from memoryhub.ops.backups.reconcile_access import AccessChanges
from memoryhub.ops.backups.reconcile_memory import MemoryChanges
from memoryhub.ops.events import BackupRestored

LOCK_TIMEOUT = 60  # Seconds to wait for a moment when no transaction is using the tables.


def restore(path: Path, *, overwrite: bool) -> Manifest:
    with archive.opened(path) as (file, manifest), history.migration_lock():
        try:
            copy_context().run(replace, file, manifest, overwrite)  # so that what it sets ends with it
        except DatabaseError as error:
            raise Invalid(f"Nothing was changed: PostgreSQL said “{schema.reason(error)}”.") from None
    return manifest


@transaction.atomic
def replace(file: ZipFile, manifest: Manifest, overwrite: bool) -> None:
    holds_data(overwrite)  # so that a refusal disturbs nobody
    lock_tables()
    every_table_is_locked.set(True)
    if occupied := holds_data(overwrite):
        migrate()
    changes = MemoryChanges(AccessChanges()) if occupied else None
    last_ids = archive.last_ids()

    drop_tables()
    MigrationExecutor(connection).migrate(list(dict(sorted(manifest.migrations)).items()))  # each app's last
    adopt_pgvector()
    archive.copy_in(file, manifest)
    skip_ids(manifest.last_ids, last_ids)
    migrate()

    if changes and changes.access.reapply():
        changes.reapply()
        changes.access.keep_entries()
    Login.objects.all().delete()
    emit(BackupRestored(Operator(), taken_at=manifest.taken_at))
    worker_started.send(None)  # For workers that are running: the backup may be from another embedder.
    execute(f"ANALYZE {all_tables()}")


def holds_data(may_overwrite: bool) -> bool:
    occupied = Person._meta.db_table in history.tables() and Person.objects.exists()
    if occupied and not may_overwrite:
        raise Conflict("This installation holds data. Add --overwrite to replace it, or restore into an empty one.")
    return occupied


def lock_tables() -> None:
    """Holding some while waiting for others can deadlock with a request, so it soon lets go and tries again."""
    deadline = time.monotonic() + LOCK_TIMEOUT
    while tables := all_tables():
        try:
            with transaction.atomic():
                execute(f"SET LOCAL lock_timeout = 200; LOCK {tables}; SET LOCAL lock_timeout = DEFAULT")
            return
        except OperationalError:
            if time.monotonic() > deadline:
                raise Conflict("The database is too busy. Stop MemoryHub, then restore.") from None
            time.sleep(0.05)


def drop_tables() -> None:
    if tables := all_tables():
        # Django's admin log points at people, so it is rebuilt with them.
        execute(f"DROP TABLE IF EXISTS django_admin_log; DROP TABLE {tables}")
        execute("DELETE FROM django_migrations WHERE app <> ALL(%s)", sorted(history.LIBRARIES - {"admin"}))


def skip_ids(*given_out: dict[str, int]) -> None:
    for table in history.tables():
        if last := max(ids.get(table, 0) for ids in given_out):
            execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", table, last)


def migrate() -> None:
    # A table cannot be altered while its checks are pending, and here no commit runs them between migrations.
    executor = MigrationExecutor(connection, progress_callback=lambda *_: connection.check_constraints())
    executor.migrate(executor.loader.graph.leaf_nodes())
    call_command("migrate", interactive=False, verbosity=0)  # for `post_migrate`, which only the command sends
    connection.check_constraints()


def all_tables() -> str:
    return ", ".join(map(connection.ops.quote_name, history.tables()))


def execute(statement: str, *values: object) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement, list(values))  # type: ignore[arg-type]
