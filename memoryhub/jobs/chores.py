"""Work that no request asks for."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.dispatch import Signal, receiver
from django.utils import timezone
from django_q.models import Schedule
from django_q.signals import post_spawn

from memoryhub.jobs.models import Job, State
from memoryhub.jobs.queue import enqueue
from memoryhub.jobs.registry import handler
from memoryhub.locks import lock

KEEP_FINISHED = timedelta(days=30)

worker_started = Signal()
housekeeping = Signal()  # sent every minute


@receiver(post_spawn)
def start(proc_name: str, **kwargs: Any) -> None:
    with transaction.atomic():
        lock("schedule")
        defaults = {"func": "memoryhub.jobs.chores.tick", "schedule_type": Schedule.MINUTES, "minutes": 1}
        Schedule.objects.get_or_create(name="housekeeping", defaults=defaults)
        worker_started.send(None)


def tick() -> None:
    enqueue("housekeeping", "", None)


@handler("housekeeping", slow=True, lease_seconds=300)
def keep_house(job: Job) -> None:
    now = timezone.now()
    done = Job.objects.filter(state=State.DONE)
    done.filter(Q(owner=None) | Q(finished_at__lt=now - KEEP_FINISHED)).delete()
    # One chore that fails must not keep the others, erasure among them, from being done.
    for _, outcome in housekeeping.send_robust(None):
        if isinstance(outcome, Exception):
            raise outcome
