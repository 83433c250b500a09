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
    session = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="+")
    read_seq = models.IntegerField(default=0)  # the stretch starts after this, which moves on as it is read
    last_seq = models.IntegerField(default=0)
    read_characters = models.IntegerField(default=0)  # of the next message, if it is too long to read at once
    rescue = models.BooleanField(default=False)  # these messages are about to leave the agent's context
    reply = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)
