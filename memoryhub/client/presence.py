"""Tells the stdio MCP command which session it serves. The agent does not, but it is the parent of that command and
of the hooks alike."""

import os
import time
from contextlib import suppress
from pathlib import Path

from memoryhub.client import files
from memoryhub.client.keys import digest

KEEP_SECONDS = 7 * 24 * 3600


def folder() -> Path:
    return files.folder() / "agents"


def agent_process() -> int:
    """An agent starts a hook through a shell. Most shells make way for their last command, but dash stays between."""
    parent = os.getppid()
    with suppress(OSError):
        name, _, rest = Path(f"/proc/{parent}/stat").read_bytes().rpartition(b")")
        if name.endswith((b"(sh", b"(dash", b"(bash", b"(zsh", b"(fish")):
            return int(rest.split()[1])
    return parent


def note_for(project: str) -> Path:
    return folder() / f"{agent_process()}-{digest(project)}.json"


def announce(project: str, session: str) -> None:
    files.save(note_for(project), {"session": session})


def current(project: str) -> str | None:
    return files.load(note_for(project)).get("session")


def withdraw(project: str, session: str) -> None:
    if current(project) == session:
        note_for(project).unlink(missing_ok=True)


def prune() -> None:
    for note in folder().glob("*"):
        with suppress(FileNotFoundError):
            if time.time() - note.stat().st_mtime > KEEP_SECONDS:
                note.unlink()
