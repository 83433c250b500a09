"""Telling every web process that something changed. A notice names a topic and an audience, and holds no text."""

import json
import logging
import threading
from functools import partial
from typing import Any

from django.db import DatabaseError, connection, transaction

logger = logging.getLogger(__name__)

CHANNEL = "memoryhub_live"
JOBS, FACTS = "jobs", "facts"
LOGIN = "login"  # never reaches a browser: it makes a person's sockets check that they may stay open


class Pending(threading.local):
    def __init__(self) -> None:
        self.payloads: set[str] = set()


pending = Pending()


def announce(topic: str, person_id: int | None) -> None:
    if person_id:
        publish(topic=topic, person=person_id)


def publish(**notice: Any) -> None:
    """Send it once the caller's transaction has committed, and once however often that transaction asks.

    A transaction that notifies holds a server-wide lock while it commits. Inside a write, that would make all writes
    wait for the disk in turn. By itself it has nothing to flush, so it holds the lock for a moment.
    """
    payload = json.dumps(notice, ensure_ascii=False)
    pending.payloads.add(payload)
    transaction.on_commit(partial(send, payload))


def send(payload: str) -> None:
    if payload not in pending.payloads:  # an earlier callback of this commit has sent it
        return
    pending.payloads.remove(payload)
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_notify(%s, %s)", [CHANNEL, payload])
    except DatabaseError:
        logger.exception("A live update was lost. The change itself is committed.")
