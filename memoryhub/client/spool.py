"""What the hooks know of each session, and its turns until the server has them.

A session's state is one file, replaced whole under a lock that the system releases, so a hook may be killed at any
point. No lock is held while sending: every sender starts from the oldest turn, and the server skips ids that it knows.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from memoryhub.client import files, wire
from memoryhub.client.connection import Connection
from memoryhub.client.errors import Refused
from memoryhub.client.keys import digest
from memoryhub.client.locks import locked

BATCH_MESSAGES = 100
BATCH_CHARACTERS = 500_000
KEEP_SECONDS = 30 * 24 * 3600
SAVED = "saved"

State = dict[str, Any]


def folder() -> Path:
    return files.folder() / "spool"


def owner(connection: Connection) -> str:
    """Turns that were spooled under one token are not sent under another. A person may renew the saved one."""
    return f"{SAVED} {connection.saved_for}".strip() if connection.is_saved else digest(connection.token)


class Spool:
    def __init__(self, name: str) -> None:
        self.name = name
        self.path = folder() / f"{name}.json"
        self.flag = folder() / f"{name}.waiting"  # so that a hook finds what waits without reading every state

    def read(self) -> State:
        return files.load(self.path)

    def is_for(self, connection: Connection) -> bool:
        spooled_for = self.read().get("owner")
        if spooled_for == SAVED:  # before any token was saved
            return connection.is_saved
        return spooled_for in (owner(connection), digest(connection.token))

    @contextmanager
    def changing(self) -> Iterator[State]:
        """Emptying the state removes it."""
        # Lock files are shared between sessions, so that there are few and none need ever be deleted.
        with locked(files.made(folder()) / f"{self.name[0]}.lock"):
            state = self.read()
            yield state
            if waits := state.get("turns") or state.get("then"):
                self.flag.touch(0o600)
            for draft in folder().glob(f"{self.name}.*.draft"):  # of a hook that was killed
                draft.unlink()
            if state:
                files.save(self.path, state)
            else:
                self.path.unlink(missing_ok=True)
            if not waits:
                self.flag.unlink(missing_ok=True)

    def deliver(self, connection: Connection, until: float) -> None:
        """Send the turns in order, and then what was to follow them. Starts no request after `until`."""
        while time.monotonic() < until:
            state = self.read()
            if batch := next_batch(state.get("turns", [])):
                path = f"sessions/{state['session']}/messages"
                wire.call(connection, "POST", path, {"messages": batch}, project=state["project"])
                sent = {message["id"] for message in batch}
                with self.changing() as state:
                    state["turns"] = [message for message in state.get("turns", []) if message["id"] not in sent]
            elif step := next(iter(state.get("then", [])), None):
                follow_up(connection, state["session"], step)
                with self.changing() as state:
                    state["then"] = [other for other in state.get("then", []) if other != step]
            else:
                return

    def drop_if_stale(self) -> None:
        """Nothing is lost: should the session be resumed, its transcript is read again and gives the same ids."""
        if time.time() - self.read().get("used", 0) > KEEP_SECONDS:
            with self.changing() as state:
                if time.time() - state.get("used", 0) > KEEP_SECONDS and not state.get("turns"):
                    state.clear()


def listed(suffix: str) -> list[Spool]:
    return [Spool(path.stem) for path in folder().glob(f"*.{suffix}")]


def deliver_all(own: Spool, connection: Connection, until: float) -> None:
    own.deliver(connection, until)
    for other in listed("waiting"):
        if time.monotonic() < until and other.is_for(connection):
            with suppress(Refused):  # One session's trouble must not hold up the rest.
                other.deliver(connection, until)


def next_batch(turns: list[dict[str, str]]) -> list[dict[str, str]]:
    """Small enough for the server to acknowledge before a hook's deadline."""
    batch, size = list[dict[str, str]](), 0
    for message in turns[:BATCH_MESSAGES]:
        size += len(message["content"])
        if batch and size > BATCH_CHARACTERS:
            break
        batch.append(message)
    return batch


def follow_up(connection: Connection, session: str, step: str) -> None:
    """`step` is a route under the session: rescue, compact or finish."""
    try:
        data = None
        if step == "compact":
            data = {"through_seq": wire.call(connection, "GET", f"sessions/{session}")["last_seq"] or None}
        wire.call(connection, "POST", f"sessions/{session}/{step}", data)
    except Refused as refusal:
        if refusal.field != "session":  # which means that it is empty or erased, and there is nothing to do
            raise
