"""Receipts record which facts and messages a token was shown. An agent may forget only those."""

from collections.abc import Collection, Iterable
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import OperationalError, connection
from django.db.models import Q
from django.dispatch import receiver
from django.utils import timezone
from psycopg.errors import DiskFull

from core import disk
from core.accounts.actor import Actor
from core.errors import NotFound
from core.jobs.housekeeping import every_minute
from facts.models import Receipt
from sessions_app import signals

WITHOUT_SESSION = timedelta(hours=1)
KEEP = timedelta(days=90)


def leave(actor: Actor, via: str, ids: Iterable[UUID], message_ids: Iterable[UUID] = ()) -> None:
    """On a full disk, reads go on without receipts."""
    if not actor.token or disk.is_full():
        return
    shown = {"fact_ids": list(dict.fromkeys(ids)), "message_ids": list(dict.fromkeys(message_ids))}
    try:
        Receipt.objects.create(person=actor.person, token=actor.token, session_id=actor.session_id, via=via, **shown)
    except OperationalError as error:
        if connection.in_atomic_block or not isinstance(error.__cause__, DiskFull):
            raise


@receiver(signals.messages_shown)
def leave_for_messages(actor: Actor, ids: Collection[UUID], **kwargs: Any) -> None:
    if ids:
        leave(actor, "messages", [], ids)


def require_shown(actor: Actor, ids: Collection[UUID], field: str) -> None:
    """`field` is `fact_ids` or `message_ids`."""
    recent = Q(created_at__gt=timezone.now() - WITHOUT_SESSION)
    allowed = Q(session=actor.session_id) if actor.session_id else recent
    where = "in this session" if actor.session_id else "in the last hour"
    if field == "message_ids":  # session_search has no argument for the session that it is called from
        allowed |= recent & Q(session=None)
    receipts = Receipt.objects.visible_to(actor).filter(allowed, token=actor.token, **{f"{field}__overlap": list(ids)})
    shown = {pk for listed in receipts.values_list(field, flat=True) for pk in listed} if ids else set()
    if unseen := [pk for pk in ids if pk not in shown]:
        raise NotFound(f"{unseen[0]} was not shown to you {where}, so nothing was forgotten. Search first.", field)


@every_minute
def prune() -> None:
    Receipt.objects.filter(created_at__lt=timezone.now() - KEEP).delete()
