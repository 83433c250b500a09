from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils import timezone

from sessions_app.models import Session


class Derived(models.Model):
    """Text made from facts. It is deleted when one of them is forgotten, and not served once one is not live."""

    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    fact_ids = ArrayField(models.UUIDField())
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Profile(Derived):
    """A profile that a chat model condensed. Without one, a rule picks the lines as they are asked for."""

    lines = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person"], name="profile_person")]
        indexes = [GinIndex(fields=["fact_ids"], name="profile_facts")]


class Snapshot(Derived):
    """What a session's agent is told at the start, frozen so that prompt caches keep hitting."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="+", db_index=False)
    epoch = models.IntegerField()
    project = models.TextField(blank=True)
    text = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "person"], name="snapshot_session")]
        indexes = [GinIndex(fields=["fact_ids"], name="snapshot_facts")]
