from typing import Self

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from core.accounts.actor import Actor
from core.accounts.models import Token
from sessions_app.models import Session


class ReceiptQuerySet(models.QuerySet["Receipt"]):
    def visible_to(self, actor: Actor) -> Self:
        return self.filter(person=actor.person)


class Receipt(models.Model):
    """Which token was shown which facts and messages, in which session, when."""

    # Written on every search, so it takes no lock on the rows that it points to.
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_constraint=False, db_index=False)
    token = models.ForeignKey(Token, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    session = models.ForeignKey(Session, models.DO_NOTHING, null=True, db_constraint=False, db_index=False)
    fact_ids = ArrayField(models.UUIDField())
    message_ids = ArrayField(models.UUIDField(), default=list, db_default=[])
    via = models.CharField(max_length=20)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    objects = ReceiptQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["person", "-created_at"], name="receipt_newest")]
