"""Runs a Django command with as much of a database as it needs: none, a running one, or a migrated one."""

import argparse
import gc
import multiprocessing
import os
import signal
import warnings
from contextlib import suppress

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands
from django.db import connections

from core.errors import StartError
from memoryhub.ops import listener, schema, signals
from memoryhub.ops.backups import automatic
from memoryhub.ops.postgres import database_in_use

NEED_NO_DATABASE = {"check", "collectstatic", "diffsettings", "findstatic", "makemigrations", "spectacular", "startapp"}
NEED_NO_DATABASE |= {"doctor"}  # It connects by itself, to report a failure as one finding among others.
LEAVE_UNMIGRATED = {"backup", "check", "dbshell", "inspectdb", "migrate", "restore", "showmigrations", "sqlmigrate"}


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["web"]:
        _pass_host_to_settings(arguments)
    _set_up_django()
    if not _needs_database(arguments):
        # makemigrations looks at the database if there is one, and does just as well without.
        warnings.filterwarnings("ignore", "Got an error checking a consistent migration history")
        execute_from_command_line(["memoryhub", *arguments])
        return
    _check_embedder_settings()
    signals.exit_on(status=128 + signal.SIGTERM)
    with database_in_use():
        schema.check_server()
        if arguments[0] not in LEAVE_UNMIGRATED:
            with suppress(OSError):  # Workers prune too, and log why they cannot.
                automatic.prune()
            schema.migrate()
        connections.close_all()  # A command that forks must not share this connection with its children.
        execute_from_command_line(["memoryhub", *arguments])
        for process in multiprocessing.active_children():  # qcluster returns as soon as it has forked.
            process.join()


def _set_up_django() -> None:
    """What is imported lives as long as the process, so the collector need not walk it, now or at the exit."""
    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()


def _pass_host_to_settings(arguments: list[str]) -> None:
    """The settings work out the allowed hosts, and are loaded before a command sees its options."""
    parser = argparse.ArgumentParser(prog="memoryhub web", add_help=False)
    listener.add_arguments(parser)
    os.environ["MEMORYHUB_HOST"] = parser.parse_known_args(arguments)[0].host


def _check_embedder_settings() -> None:
    from core.providers.embedder import get_embedder  # NumPy must be imported after the settings.

    try:
        get_embedder()
    except ImproperlyConfigured as error:
        raise StartError(str(error)) from None


def _needs_database(arguments: list[str]) -> bool:
    if not arguments or arguments[0] not in get_commands() or {"-h", "--help"} & set(arguments):
        return False
    return arguments[0] not in NEED_NO_DATABASE or any(word.startswith("--database") for word in arguments)
