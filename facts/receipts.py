"""Receipts record which facts a token was shown. An agent may forget only those."""

from collections.abc import Collection, Iterable
from datetime import timedelta
from uuid import UUID

from django.db import OperationalError, connection
from django.utils import timezone
from psycopg.errors import DiskFull

from core import disk
from core.accounts.actor import Actor
from core.errors import NotFound
from core.jobs.housekeeping import every_minute
from facts.models import Receipt

WITHOUT_SESSION = timedelta(hours=1)
KEEP = timedelta(days=90)


def leave(actor: Actor, via: str, ids: Iterable[UUID]) -> None:
    """On a full disk, reads go on without receipts."""
    if not actor.token or disk.is_full():
        return
    shown = list(dict.fromkeys(ids))
    try:
        Receipt.objects.create(
            person=actor.person, token=actor.token, session_id=actor.session_id, via=via, fact_ids=shown
        )
    except OperationalError as error:
        if connection.in_atomic_block or not isinstance(error.__cause__, DiskFull):
            raise


def require_shown(actor: Actor, ids: Collection[UUID]) -> None:
    receipts = Receipt.objects.visible_to(actor).filter(token=actor.token, fact_ids__overlap=list(ids))
    if actor.session_id:
        receipts, where = receipts.filter(session=actor.session_id), "in this session"
    else:
        receipts, where = receipts.filter(created_at__gt=timezone.now() - WITHOUT_SESSION), "in the last hour"
    shown = {pk for listed in receipts.values_list("fact_ids", flat=True) for pk in listed}
    if unseen := [pk for pk in ids if pk not in shown]:
        raise NotFound(f"{unseen[0]} was not shown to you {where}, so nothing was forgotten. Search first.", "fact_ids")


@every_minute
def prune() -> None:
    Receipt.objects.filter(created_at__lt=timezone.now() - KEEP).delete()
