"""One LISTEN connection for each web process, held while it has a socket open. It sorts events into inboxes."""

import asyncio
import json
import logging
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import psycopg
from django.db import connection

from core.accounts.labels import Label
from memoryhub.portal.live.notices import CHANNEL, FACTS, JOBS

logger = logging.getLogger(__name__)

PROBE_SECONDS = 15  # A connection that a firewall dropped is only silent.


@dataclass(eq=False)
class Inbox:
    """What one socket has yet to hear. However many events come, it holds each topic and label once."""

    person_id: int
    topics: set[str] = field(default_factory=set)
    labels: set[Label] = field(default_factory=set)  # of changed facts, which this person may or may not read
    filled: asyncio.Event = field(default_factory=asyncio.Event)

    def put(self, event: dict[str, Any]) -> None:
        if "label" in event:
            self.labels.add(Label.of(**event["label"]))
        else:
            self.topics.add(event["topic"])
        self.filled.set()

    def catch_up(self) -> None:
        self.topics |= {JOBS, FACTS}
        self.filled.set()

    async def take(self, timeout: float) -> tuple[set[str], set[Label]]:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.filled.wait(), timeout)
        self.filled.clear()
        taken, self.topics, self.labels = (self.topics, self.labels), set(), set()
        return taken


class Listener:
    def __init__(self) -> None:
        self.inboxes: dict[int, set[Inbox]] = {}
        self.task: asyncio.Task[None] | None = None
        self.listening = False

    def add(self, inbox: Inbox) -> None:
        """An inbox starts with a catch-up, given only once nothing further can be missed."""
        self.inboxes.setdefault(inbox.person_id, set()).add(inbox)
        if self.listening:
            inbox.catch_up()
        self.task = self.task or asyncio.create_task(self.run())

    def remove(self, inbox: Inbox) -> None:
        self.inboxes[inbox.person_id].remove(inbox)
        if not self.inboxes[inbox.person_id]:
            del self.inboxes[inbox.person_id]
        if self.task and not self.inboxes:
            self.task.cancel()
            self.task, self.listening = None, False

    def everyone(self) -> list[Inbox]:
        return [inbox for inboxes in self.inboxes.values() for inbox in inboxes]

    async def run(self) -> None:
        while True:
            try:
                await self.listen()
            except Exception:  # Whatever it was, sockets would stay open and deaf if this task ended.
                if self.listening:
                    logger.exception("Live updates lost the database, and resume when it is back.")
            self.listening = False
            await asyncio.sleep(1)

    async def listen(self) -> None:
        options = connection.get_connection_params()
        options.update(cursor_factory=None, application_name=CHANNEL)
        async with await psycopg.AsyncConnection.connect(**options, autocommit=True) as database:
            await database.execute(f"LISTEN {CHANNEL}")
            self.listening = True
            for inbox in self.everyone():
                inbox.catch_up()
            while True:
                async for notice in database.notifies(timeout=PROBE_SECONDS):
                    self.sort(json.loads(notice.payload))
                await asyncio.wait_for(database.execute("SELECT 1"), PROBE_SECONDS)

    def sort(self, event: dict[str, Any]) -> None:
        for inbox in self.inboxes.get(event["person"], ()) if "person" in event else self.everyone():
            inbox.put(event)


listener = Listener()
