from datetime import datetime, timedelta
from typing import Self
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.db.models import Exists, F, OuterRef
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
