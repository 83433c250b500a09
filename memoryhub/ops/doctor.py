"""Tries each thing that MemoryHub depends on. A check returns what it found, or raises what to do about it."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, connection

from core.errors import StartError
from core.jobs.models import Job, State
from core.jobs.queue import enqueue
from core.providers import chat
from core.providers.embedder import get_embedder
from core.providers.errors import ProviderError
from core.search.jobs import indexed_models
from core.search.schema import has_vectors
from memoryhub.ops import history, installation, schema
from memoryhub.ops.postgres import database_in_use

OK, WARNING, FAILED = "ok", "warning", "FAILED"
WORKER_TIMEOUT = 15
LITTLE_SPACE = 1e9

Finding = tuple[str, str, str]  # a verdict, the check's name, a sentence


class Fault(Exception):
    """MemoryHub does not work as it is."""


class Weakness(Exception):
    """It works, but less well than it could."""


def examine() -> Iterator[Finding]:
    with ExitStack() as stack:
        for name, check in {"database": lambda: database(stack), "schema": migrations}.items():
            yield (finding := run(name, check))
            if finding[0] == FAILED:
                break
        else:
            for check in (extensions, locale, workers, jobs):
                yield run(check.__name__, check)
    yield from (run("embedder", embedder), run("chat model", chat_model), run("disk", disk))


def run(name: str, check: Callable[[], str]) -> Finding:
    try:
        return OK, name, check()
    except Weakness as weakness:
        return WARNING, name, str(weakness)
    except (Fault, StartError, ProviderError, ImproperlyConfigured) as error:
        return FAILED, name, str(error)
    except DatabaseError as error:
        return FAILED, name, f"PostgreSQL said “{schema.reason(error)}”. Mend that there."


def ask(query: str) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchone()[0]


def database(stack: ExitStack) -> str:
    private = not installation.external_database_url()
    if private and not (installation.database_folder(installation.home()) / "data").exists():
        raise Fault(f"There is none in {installation.home()}. Run `memoryhub serve`, or check MEMORYHUB_HOME.")
    stack.enter_context(database_in_use())
    schema.check_server()
    where = f"in {installation.home()}" if private else "at MEMORYHUB_DATABASE_URL"
    return f"PostgreSQL {ask('SHOW server_version')}, {where}."


def migrations() -> str:
    schema.refuse_newer()
    if schema.is_behind():
        raise Fault("Migrations are pending. Run `memoryhub prepare`, or start `memoryhub serve`.")
    return f"Up to date, with {len(history.applied())} migrations."


def extensions() -> str:
    versions = ask("SELECT json_object_agg(extname, extversion) FROM pg_extension")
    if "pg_trgm" not in versions:
        raise Fault("pg_trgm is missing. Run `CREATE EXTENSION pg_trgm` in the database.")
    if not all(map(has_vectors, indexed_models())):
        raise Weakness(
            "Search uses keywords only. Install pgvector 0.7 or later, run `CREATE EXTENSION vector` as a superuser, "
            "then `memoryhub migrate`."
        )
    return f"pg_trgm {versions['pg_trgm']}, pgvector {versions['vector']}."


def locale() -> str:
    name = ask("SELECT datctype FROM pg_database WHERE datname = current_database()")
    if not ask("SELECT cardinality(show_trgm('память'))"):
        raise Weakness(
            f"Under LC_CTYPE {name}, typo matching ignores text that is not ASCII. Create a database with LC_CTYPE "
            "C.UTF-8, and move there with `memoryhub backup` and `memoryhub restore`."
        )
    return f"UTF8, {name}."


def workers() -> str:
    started = time.monotonic()
    job = Job.objects.filter(pk=enqueue("ping", uuid4(), None))
    try:
        while job.unfinished().exists():
            if time.monotonic() > started + WORKER_TIMEOUT:
                raise Fault(f"None took a job in {WORKER_TIMEOUT} s. Start `memoryhub serve` or `memoryhub worker`.")
            time.sleep(0.05)
    finally:
        job.delete()
    return f"One ran a job in {time.monotonic() - started:.1f} s."


def jobs() -> str:
    if failed := Job.objects.filter(state=State.FAILED).count():
        raise Weakness(f"{failed:,} failed. See why, and retry them, at /admin/jobs/job/.")
    return f"{Job.objects.unfinished().count():,} waiting, none failed."


def embedder() -> str:
    [embedding] = get_embedder().embed(["A test."], timeout=30)
    return f"It gives vectors of {len(embedding.vector)} dimensions."


def chat_model() -> str:
    if not chat.configured():
        if settings.LLM_BASE_URL or settings.LLM_API_KEY:
            raise Weakness("It has an address or a key but no name, so it is not used. Set MEMORYHUB_LLM_MODEL.")
        return "None is set, so facts are not drawn from conversations."
    chat.ask_json("This is a test.", "Set `ready` to true.", chat.record(ready={"type": "boolean"}))
    return f"{settings.LLM_MODEL} answers in JSON."


def disk() -> str:
    free = shutil.disk_usage(installation.home()).free
    if free < LITTLE_SPACE:
        raise Weakness(f"Only {free / 1e6:,.0f} MB is free under {installation.home()}. Free some space.")
    return f"{free / 1e9:,.0f} GB free under {installation.home()}."
