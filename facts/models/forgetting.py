from datetime import datetime, timedelta
from typing import Self
from uuid import uuid4

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from core.accounts.actor import Actor
from core.accounts.labels import in_project
from facts.models.fact import Fact
from sessions_app.models import Message

RESTORE_WINDOW = timedelta(days=7)


class ForgettingQuerySet(models.QuerySet["Forgetting"]):
    def visible_to(self, actor: Actor) -> Self:
        if actor.shared_label:
            return self.none()
        rows = self.filter(by_staff=True) if actor.moderating else self.filter(owner=actor.person)
        if actor.project is None:
            return rows
        facts = Fact.objects.filter(forgetting=OuterRef("pk"))
        messages = Message.objects.filter(in_project(actor.project, "session__project"), forgettings=OuterRef("pk"))
        newest = facts.exclude(superseded_by__forgetting=F("forgetting"))
        return rows.filter(Exists(newest.for_project(actor.project)) | (~Exists(facts) & Exists(messages)))


class Forgetting(models.Model):
    """What went in one act of forgetting, for as long as it can be restored."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    by_staff = models.BooleanField(default=False)
    reason = models.TextField(blank=True)
    messages = models.ManyToManyField(Message, related_name="forgettings")
    # Versions that stay but were superseded by one that went: id -> [that one, since when, its stand-in].
    relinked = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    objects = ForgettingQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "forgotten facts"  # the only kind of forgetting that admin shows

    @property
    def erased_at(self) -> datetime:
        return self.created_at + RESTORE_WINDOW


class Trace(models.Model):
    """What is kept of a forgotten fact, even once it is erased, to know it if it arrives again. It holds no text."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    forgetting = models.ForeignKey(Forgetting, models.SET_NULL, null=True, related_name="traces")
    fact_id = models.UUIDField(null=True)  # none if only messages were forgotten
    digest = models.UUIDField()  # keyed, of all its key terms together
    # Keyed digests of its key terms, one by one. They could be guessed one by one too, so they last for seven days.
    terms = ArrayField(models.UUIDField(), null=True)
    said_in = models.UUIDField(null=True)  # the fact's session
    asked_in = models.UUIDField(null=True)  # the session from which it was forgotten, until that has the request
    asked_at_seq = models.IntegerField(default=0)
    prompt_ids = ArrayField(models.UUIDField(), default=list)  # messages that went, whose replies may yet be stored
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["owner", "digest"], name="trace_digest"),
            models.Index(fields=["owner", "created_at"], condition=Q(terms__isnull=False), name="trace_recent"),
        ]
