"""Claiming and running jobs."""

import logging
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import F
from django.db.models.functions import Now

from core import disk
from core.errors import Problem
from core.events import emit
from core.jobs.events import JobChanged
from core.jobs.models import ClaimLost, Job, NotYet, State
from core.jobs.registry import kinds
from core.providers.errors import ProviderDown, ProviderError

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 4
MAX_BACKOFF_SECONDS = 30
TASK_SECONDS = 5


def work() -> None:
    """The one django-q2 task. It carries no arguments and raises nothing, so django-q2 stores nothing."""
    end = time.monotonic() + TASK_SECONDS
    try:
        while time.monotonic() < end and not disk.is_full() and run_next():
            pass
    except DatabaseError:
        logger.exception("A worker lost the database. Its job resumes when the lease ends.")


def run_next() -> bool:
    if job := claim(slow=False):
        run(job)
        return True
    with slow_slot() as has_slot:
        if has_slot and (job := claim(slow=True)):
            run(job)
    return job is not None


@contextmanager
def slow_slot() -> Iterator[bool]:
    """A cluster has one slot fewer than it has workers. PostgreSQL frees the slot of a worker that dies."""
    for slot in range(int(str(settings.Q_CLUSTER["workers"])) - 1):
        if advisory("pg_try_advisory_lock", slot):
            try:
                yield True
            finally:
                advisory("pg_advisory_unlock", slot)
            return
    yield False


def cluster_name() -> str:
    return f"{socket.gethostname()}:{os.getppid()}"


def advisory(function: str, slot: int) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(hashtext(%s), %s::int)", [cluster_name(), slot])
        return bool(cursor.fetchone()[0])


@transaction.atomic
def claim(*, slow: bool) -> Job | None:
    """Take a queued job, or one whose lease has ended. The attempt counts now, in case it kills the worker."""
    due = Job.objects.due().filter(slow=slow, kind__in=kinds).order_by("due_at")
    if job := due.select_for_update(skip_locked=True).first():
        job.state, job.claim, job.attempts = State.RUNNING, uuid4(), job.attempts + 1
        Job.objects.filter(pk=job.pk).update(
            state=job.state, claim=job.claim, attempts=job.attempts, asked_again=False, due_at=Now() + F("lease")
        )
        emit(JobChanged(job.owner_id))
    return job


def run(job: Job) -> None:
    if job.attempts > MAX_ATTEMPTS:
        return end(job, State.FAILED, attempts=MAX_ATTEMPTS, error="The worker died or ran out of time at each try.")
    try:
        more = kinds[job.kind].run(job)
    except ClaimLost:
        return None
    except (ProviderDown, NotYet) as error:
        return requeue(job, 2**job.waits, attempts=job.attempts - 1, waits=min(job.waits + 1, 10), error=str(error))
    except (ProviderError, Problem) as error:
        return retry_or_fail(job, str(error))
    except Exception as error:
        logger.exception("The %s job %s failed.", job.kind, job.pk)
        return retry_or_fail(job, f"Unexpected {type(error).__name__}. The worker's log says where.")
    return succeed(job, bool(more))


@transaction.atomic
def succeed(job: Job, more: bool) -> None:
    asked_again = job.claimed.select_for_update().values_list("asked_again", flat=True).first()
    if more or asked_again:
        requeue(job, 0, attempts=0, waits=0, error="", result=job.result)
    elif asked_again is not None:
        end(job, State.DONE, error="", result=job.result)
        Job.objects.filter(kind=job.kind, subject=job.subject, state=State.FAILED).delete()  # their work is done now


def retry_or_fail(job: Job, error: str) -> None:
    if job.attempts < MAX_ATTEMPTS:
        requeue(job, 2 ** (job.attempts - 1), error=error)
    else:
        end(job, State.FAILED, error=error)


def requeue(job: Job, seconds: float, **changes: Any) -> None:
    pause = timedelta(seconds=min(seconds, MAX_BACKOFF_SECONDS))
    job.claimed.update(state=State.QUEUED, claim=None, due_at=Now() + pause, **changes)
    emit(JobChanged(job.owner_id))


def end(job: Job, state: State, **changes: Any) -> None:
    job.claimed.update(state=state, claim=None, finished_at=Now(), **changes)
    emit(JobChanged(job.owner_id))
