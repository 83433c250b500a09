"""Checks that the database server will do, and brings its schema up to date."""

import sys

import psycopg
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from memoryhub.runtime.errors import StartError

OLDEST_VERSION = 15
MIGRATION_LOCK = 0x6D656D6F72796875  # Any number that nothing else uses as an advisory lock.


def check_server() -> None:
    # Asked without Django's connection, which would hide the reason behind a pool's time-out or its own version check.
    try:
        with psycopg.connect(**connection.get_connection_params()) as probe:
            version = probe.info.server_version // 10_000
            encoding = probe.info.parameter_status("server_encoding")
    except psycopg.Error as error:
        raise StartError(
            f"Cannot connect to PostgreSQL ({_reason(error)}): check MEMORYHUB_DATABASE_URL and that the server is up."
        ) from None
    if version < OLDEST_VERSION:
        raise StartError(f"PostgreSQL {version} is too old: point MEMORYHUB_DATABASE_URL at {OLDEST_VERSION} or later.")
    if encoding != "UTF8":
        raise StartError(f"The database's encoding is {encoding}: point MEMORYHUB_DATABASE_URL at one that uses UTF8.")


def migrate() -> None:
    """Apply pending migrations. Safe to call from several processes and machines at once."""
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    print("Migrating the database...", file=sys.stderr)
    with psycopg.connect(**connection.get_connection_params(), autocommit=True) as lock:
        lock.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            call_command("migrate", interactive=False, verbosity=0)
        except DatabaseError as error:
            raise StartError(f"Could not migrate ({_reason(error)}): mend that in PostgreSQL and try again.") from None


def _reason(error: Exception) -> str:
    return " ".join(str(error).partition("\n")[0].split())
