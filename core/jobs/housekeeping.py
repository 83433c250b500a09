"""Work that no request asks for."""

import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.dispatch import Signal, receiver
from django.utils import timezone
from django_q.models import Schedule
from django_q.signals import post_spawn

from core.jobs.models import Job, State
from core.jobs.queue import enqueue
from core.jobs.registry import handler
from core.locks import lock

KEEP_FINISHED = timedelta(days=30)

logger = logging.getLogger(__name__)

Chore = Callable[[], None]
chores: list[Chore] = []
worker_started = Signal()


def every_minute(chore: Chore) -> Chore:
    chores.append(chore)
    return chore


def tick() -> None:
    enqueue("housekeeping", "", None)


@receiver(post_spawn)
def start(proc_name: str, **kwargs: Any) -> None:
    """A schedule that another version left may name a function that has moved, and would stop erasure unnoticed.

    The name holds the path too, since 0.1.0 makes its own schedule only if none is called "housekeeping".
    """
    func = f"{tick.__module__}.{tick.__name__}"
    with transaction.atomic():
        lock("schedule")
        Schedule.objects.filter(name__startswith="housekeeping").exclude(func=func).delete()
        Schedule.objects.get_or_create(
            name=f"housekeeping {func}", func=func, schedule_type=Schedule.MINUTES, minutes=1
        )
        worker_started.send(None)


@handler("housekeeping", slow=True, lease_seconds=300)
def keep_house(job: Job) -> None:
    """One chore that fails must not keep the others, erasure among them, from being done."""
    failure = None
    for chore in chores:
        try:
            chore()
        except Exception as error:
            logger.exception("The chore %s failed.", chore.__name__)
            failure = failure or error
    if failure:
        raise failure


@every_minute
def prune_jobs() -> None:
    done = Job.objects.filter(state=State.DONE)
    done.filter(Q(owner=None) | Q(finished_at__lt=timezone.now() - KEEP_FINISHED)).delete()
