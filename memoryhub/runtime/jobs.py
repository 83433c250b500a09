from typing import Any

from axes.models import AccessAttempt
from django.conf import settings
from django.core.management import call_command
from django.dispatch import receiver
from django.utils import timezone
from django_q.models import Task

from memoryhub.jobs.chores import KEEP_FINISHED, housekeeping
from memoryhub.jobs.models import Job
from memoryhub.jobs.registry import handler
from memoryhub.runtime.backups import automatic


@handler("ping", slow=False)
def ping(job: Job) -> None:
    """That it ends shows `memoryhub doctor` that a worker is taking jobs."""


@receiver(housekeeping)
def prune(**kwargs: Any) -> None:
    """What Django and the libraries would keep for ever. Jobs and receipts are pruned by their own apps."""
    call_command("clearsessions")
    AccessAttempt.objects.filter(attempt_time__lt=timezone.now() - settings.AXES_COOLOFF_TIME).delete()
    Task.objects.filter(stopped__lt=timezone.now() - KEEP_FINISHED).delete()
    automatic.prune()
