from axes.models import AccessAttempt
from django.conf import settings
from django.core.management import call_command
from django.utils import timezone
from django_q.models import Task

from core.jobs.housekeeping import KEEP_FINISHED, every_minute
from core.jobs.models import Job
from core.jobs.registry import handler
from memoryhub.ops.backups import automatic


@handler("ping", slow=False)
def ping(job: Job) -> None:
    """That it ends shows `memoryhub doctor` that a worker is taking jobs."""


@every_minute
def prune() -> None:
    """What Django and the libraries would keep for ever. Jobs and receipts are pruned by their own apps."""
    call_command("clearsessions")
    AccessAttempt.objects.filter(attempt_time__lt=timezone.now() - settings.AXES_COOLOFF_TIME).delete()
    Task.objects.filter(stopped__lt=timezone.now() - KEEP_FINISHED).delete()


@every_minute
def prune_backups() -> None:
    """A chore of its own, so that no other's failure keeps erased text on the disk."""
    automatic.prune()
