"""Checks that the database server will do, and brings its schema up to date."""

import sys

import psycopg
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from core.errors import StartError
from memoryhub.ops import history
from memoryhub.ops.backups import automatic

MIN_VERSION = 15


def check_server() -> None:
    # Asked without Django's connection, which would hide the reason behind a pool's time-out or its own version check.
    try:
        with psycopg.connect(**connection.get_connection_params()) as probe:
            version = probe.info.server_version // 10_000
            encoding = probe.info.parameter_status("server_encoding")
    except psycopg.Error as error:
        raise StartError(
            f"Cannot connect to PostgreSQL ({reason(error)}): check MEMORYHUB_DATABASE_URL and that the server is up."
        ) from None
    if version < MIN_VERSION:
        raise StartError(f"PostgreSQL {version} is too old: point MEMORYHUB_DATABASE_URL at {MIN_VERSION} or later.")
    if encoding != "UTF8":
        raise StartError(f"The database's encoding is {encoding}: point MEMORYHUB_DATABASE_URL at one that uses UTF8.")


def refuse_newer() -> None:
    if unknown := history.unknown(history.applied()):
        raise StartError(
            f"A later version of MemoryHub has migrated this database ({unknown[0]}): run that version, or go back "
            "with `memoryhub restore FILE --overwrite`."
        )


def is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate() -> None:
    """Apply pending migrations. Safe to call from several processes and machines at once."""
    refuse_newer()
    if not is_behind():
        return
    with history.migration_lock():
        if not is_behind():  # Another process did it while this one waited.
            return
        automatic.take()
        print("Migrating the database...", file=sys.stderr)
        try:
            call_command("migrate", interactive=False, verbosity=0)
        except DatabaseError as error:
            raise StartError(f"Could not migrate ({reason(error)}): mend that in PostgreSQL and try again.") from None


def reason(error: Exception) -> str:
    return " ".join(str(error).partition("\n")[0].split())
