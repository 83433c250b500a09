from uuid import uuid4

from django.conf import settings
from django.db import models
from django.utils import timezone

from facts.models.fact import Fact
from sessions_app.models import Session


class Episode(models.Model):
    """Something to learn from: a remembered statement, or a stretch of a session. It holds ids and no text."""

    # Derived from the owner and the client's id, if it gave one. That is what makes a resend a no-op.
    id = models.UUIDField(primary_key=True, default=uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    fact = models.ForeignKey(Fact, models.SET_NULL, null=True, related_name="+")
    # For a statement: the session that it was remembered from, and the last seq of that session at the time.
    calling_session = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="+")
    calling_seq = models.IntegerField(null=True)
    is_cited = models.BooleanField(default=False)  # its source is among the fact's `sources`, if it has one
    session = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="+")
    read_seq = models.IntegerField(default=0)  # the stretch starts after this, which moves on as it is read
    last_seq = models.IntegerField(default=0)
    read_characters = models.IntegerField(default=0)  # of the next message, if it is too long to read at once
    rescue = models.BooleanField(default=False)  # these messages are about to leave the agent's context
    digest = models.UUIDField(null=True)  # keyed, of its text, if the client gave an id
    reply = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(
                fields=["owner", "created_at"], condition=models.Q(is_cited=False, fact__isnull=False), name="uncited"
            )
        ]
