"""Telling every web process that something changed. An event names a topic and an audience, and holds no text."""

import json
import logging
from dataclasses import dataclass
from typing import Any

from django.db import DatabaseError, connection, transaction

logger = logging.getLogger(__name__)

CHANNEL = "memoryhub_live"
JOBS, FACTS = "jobs", "facts"
LOGIN = "login"  # never reaches a browser: it makes a person's sockets check that they may stay open


@dataclass(frozen=True)
class Notice:
    payload: str

    def __call__(self) -> None:
        try:
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_notify(%s, %s)", [CHANNEL, self.payload])
        except DatabaseError:
            logger.exception("A live update was lost. The change itself is committed.")


def announce(topic: str, person_id: int | None) -> None:
    if person_id:
        publish(topic=topic, person=person_id)


def publish(**event: Any) -> None:
    """Send it once the caller's transaction has committed, and once however often that transaction asks.

    A transaction that notifies holds a server-wide lock while it commits. Inside a write, that would make all writes
    wait for the disk in turn. By itself it has nothing to flush, so it holds the lock for a moment.
    """
    notice = Notice(json.dumps(event, ensure_ascii=False))
    if not any(waiting[1] == notice for waiting in connection.run_on_commit):
        transaction.on_commit(notice)
