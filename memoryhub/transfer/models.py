from typing import Self
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.utils import timezone

from core.accounts.actor import Actor
from sessions_app.models import Session


class OwnedQuerySet(models.QuerySet):  # type: ignore[type-arg]
    def visible_to(self, actor: Actor) -> Self:
        return self.none() if actor.shared_label else self.filter(owner=actor.person)


class Origin(models.Model):
    """What a record from a file became. It holds only ids and outlives its target, so an erased one stays erased."""

    id = models.UUIDField(primary_key=True)
    target = models.UUIDField()


class Backlog(models.Model):
    """A stretch of imported messages that no chat model has read."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    after_seq = models.IntegerField()
    last_seq = models.IntegerField()
    requested = models.BooleanField(default=False)

    objects = OwnedQuerySet.as_manager()


class Upload(models.Model):
    """A file on its way in. It is kept in the database, since the worker may be on another machine."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.TextField()
    size = models.BigIntegerField()
    received = models.BigIntegerField(default=0)
    modified_at = models.DateTimeField()  # the file's own time
    project = models.TextField(blank=True)
    mem0_user = models.TextField(blank=True)
    touched_at = models.DateTimeField(default=timezone.now)

    objects = OwnedQuerySet.as_manager()


class Chunk(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="chunks", db_index=False)
    number = models.IntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "number"], name="chunk_number")]
