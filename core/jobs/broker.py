"""Wires the job table to django-q2, which supplies the processes, time limits and schedules."""

import time
from typing import Any
from uuid import uuid4

from django.db import DatabaseError, connection
from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.signing import SignedPackage

from core import disk
from core.jobs.models import Job


class JobBroker(ORM):  # type: ignore[misc]
    """Wakes a worker whenever a job is due. No wake-up is stored, so none can be lost or come too early."""

    def dequeue(self) -> list[tuple[Any, str]] | None:
        try:
            scheduled: list[tuple[Any, str]] | None = super().dequeue()  # sleeps for one poll if there is none
            return scheduled or ([(None, wake_up())] if Job.objects.due().exists() and not disk.is_full() else None)
        except DatabaseError:
            connection.close()
            time.sleep(1)
            return None


def wake_up() -> str:
    task = {"id": uuid4().hex, "name": "jobs", "func": "core.jobs.worker.work", "started": timezone.now()}
    return str(SignedPackage.dumps(task | {"args": (), "kwargs": {}}))
