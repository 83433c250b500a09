from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Self
from uuid import uuid4

from django.conf import settings
from django.db import models, transaction
from django.db.models import F, Q
from django.db.models.functions import Now
from django.utils import timezone

from core.accounts.actor import Actor
from core.events import emit
from core.jobs.events import JobChanged
from core.providers.chat import Usage


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


UNFINISHED = [State.QUEUED, State.RUNNING]


class ClaimLost(Exception):
    """The job was taken over after its lease ended, or was deleted. This run must change nothing more."""


class NotYet(Exception):
    """The job must wait for another. The message says which."""


class JobQuerySet(models.QuerySet["Job"]):
    def visible_to(self, actor: Actor) -> Self:
        mine = self.filter(owner=actor.person)
        return mine.filter(subject=str(actor.session_id)) if actor.shared_label else mine

    def unfinished(self) -> Self:
        return self.filter(state__in=UNFINISHED)

    def due(self) -> Self:
        return self.unfinished().filter(due_at__lte=Now())


class Job(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    kind = models.CharField(max_length=30)
    subject = models.CharField(max_length=100)  # the id of what it works on
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    slow = models.BooleanField()
    state = models.CharField(max_length=10, choices=State.choices, default=State.QUEUED)
    due_at = models.DateTimeField(default=timezone.now)  # queued: when it may start; running: when its lease ends
    lease = models.DurationField(default=timedelta(minutes=1))
    claim = models.UUIDField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    waits = models.PositiveIntegerField(default=0)  # runs in a row that found the provider down
    asked_again = models.BooleanField(default=False)
    result = models.JSONField(default=dict)  # ids and counts, never text; `done` and `total` are its progress
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["kind", "subject"], condition=Q(state__in=UNFINISHED), name="job_once")
        ]
        indexes = [
            models.Index(fields=["slow", "due_at"], condition=Q(state__in=UNFINISHED), name="job_due"),
            models.Index(fields=["kind", "subject"], condition=Q(state=State.FAILED), name="job_failed"),
            models.Index(fields=["owner", "state"], name="job_owner_state"),
            models.Index(fields=["owner", "-created_at"], name="job_newest"),
        ]

    @property
    def claimed(self) -> JobQuerySet:
        """This row, for as long as the claim is still ours."""
        return Job.objects.filter(pk=self.pk, claim=self.claim, state=State.RUNNING)

    def checkpoint(self) -> None:
        """Save `result` and renew the lease."""
        if not self.claimed.update(result=self.result, due_at=Now() + F("lease")):
            raise ClaimLost
        emit(JobChanged(self.owner_id))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that commits only while the claim is ours."""
        with transaction.atomic():
            yield
            self.checkpoint()  # last, as requests too lock their own rows before the job's

    def count(self, **amounts: int) -> None:
        for name, amount in amounts.items():
            self.result[name] = self.result.get(name, 0) + amount

    def spend(self, usage: Usage) -> None:
        """Record a model call, which also shows that the job is alive."""
        self.count(input_tokens=usage.input, output_tokens=usage.output, cached_tokens=usage.cached)
        self.checkpoint()
