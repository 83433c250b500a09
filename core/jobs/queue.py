"""Asking for a job."""

from typing import Any
from uuid import UUID, uuid4

from django.db import connection, transaction

from core.accounts.actor import Actor
from core.errors import Conflict, NotFound
from core.events import emit
from core.jobs.events import JobChanged, JobRetried
from core.jobs.models import Job, State
from core.jobs.registry import kinds

# The update also locks a queued job until the caller commits, so no worker starts it without seeing the new rows.
ENQUEUE = """
    INSERT INTO jobs_job AS job (
        id, kind, subject, owner_id, slow, lease,
        state, due_at, created_at, attempts, waits, asked_again, result, error
    ) VALUES (%s, %s, %s, %s, %s, %s, 'queued', now(), clock_timestamp(), 0, 0, false, '{}', '')
    ON CONFLICT (kind, subject) WHERE state IN ('queued', 'running')
    DO UPDATE SET asked_again = job.state = 'running'
    RETURNING id
"""


def enqueue(kind: str, subject: UUID | int | str, owner_id: int | None) -> UUID:
    """Call it in the transaction that makes the job necessary."""
    values: list[Any] = [uuid4(), kind, str(subject), owner_id, kinds[kind].slow, kinds[kind].lease]
    with connection.cursor() as cursor:
        cursor.execute(ENQUEUE, values)
        job_id: UUID = cursor.fetchone()[0]
    emit(JobChanged(owner_id))
    return job_id


def find(actor: Actor, job_id: UUID) -> Job:
    jobs = Job.objects.all() if actor.moderating else Job.objects.visible_to(actor)
    if job := jobs.filter(pk=job_id).first():
        return job
    raise NotFound("There is no such job.", "id")


@transaction.atomic
def retry(actor: Actor, job_id: UUID) -> Job:
    """Replace a failed job with a queued one, which goes on from where it stopped."""
    job = find(actor, job_id)
    if not Job.objects.filter(pk=job.pk, state=State.FAILED).delete()[0]:
        raise Conflict("Only a failed job can be retried.", "id")
    emit(JobRetried(actor, job.owner_id, kind=job.kind))
    queued = Job.objects.filter(pk=enqueue(job.kind, job.subject, job.owner_id))
    queued.filter(state=State.QUEUED, result={}).update(result=job.result)
    return queued.get()
