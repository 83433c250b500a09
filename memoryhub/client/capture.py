"""Puts a session's new turns into its spool: those in its transcript, and then the one that the event carries."""

import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from memoryhub.client.keys import digest
from memoryhub.client.spool import State, listed
from memoryhub.client.transcripts import Reader, Unreadable
from memoryhub.client.turns import spoken


def reader_for(state: State) -> Reader:
    return Reader(state["session"], state.setdefault("reader", {}))


def has_grown(state: State) -> bool:
    try:
        return bool(state.get("transcript")) and Path(state["transcript"]).stat().st_size != state.get("offset", 0)
    except (OSError, ValueError):
        return False


def follow(state: State, transcript: str) -> None:
    if transcript and transcript != state.get("transcript"):
        state["transcript"] = transcript
        start_over(state)


def start_over(state: State) -> None:
    """Reading a transcript again is harmless, as long as its turns are counted afresh."""
    heard = reader_for(state).tally(state["session"]).heard
    by_hooks = {name: {"hook": sources["hook"]} for name, sources in heard.items() if "hook" in sources}
    state |= {"reader": {"heard": {state["session"]: by_hooks}}, "offset": 0, "tail": ""}


def catch_up(state: State, until: float) -> bool:
    """Returns False if the time ran out first. The next hook goes on from there."""
    if not has_grown(state) or not Path(state["transcript"]).is_file():
        return True
    with suppress(OSError), Path(state["transcript"]).open("rb") as file:

        def tail() -> str:
            file.seek(max(state["offset"] - 200, 0))
            return digest(file.read(min(state["offset"], 200)).hex()) if state["offset"] else ""

        if tail() != state["tail"]:  # The agent has rewritten the file.
            start_over(state)
        file.seek(state["offset"])
        finished = read_on(state, iter(file.readline, b""), until)
        state["tail"] = tail()
        return finished
    return True


def read_on(state: State, lines: Iterable[bytes], until: float) -> bool:
    reader = reader_for(state)
    for line in lines:
        try:
            turns = reader.line(line)
        except Unreadable:
            if not line.endswith(b"\n"):  # It is still being written.
                break
            turns = []
        state["turns"] += [turn.message for turn in turns if turn.session == state["session"]]
        state["offset"] += len(line)
        if time.monotonic() > until:
            return not has_grown(state)
    return True


def hear(state: State, role: str, text: str, turn_id: str) -> None:
    """Spool the event's own prompt or reply, unless the transcript had it already."""
    text = spoken(text)
    said = digest(role + text)
    # Without an id, the same text twice in a row is taken for one event that reached two hooks. If it was not, the
    # transcript will show that.
    repeated = not turn_id and said == state.get("last_heard") and (role == "assistant" or state.get("offset"))
    state["last_heard"] = said
    if not repeated:
        tally = reader_for(state).tally(state["session"])
        state["turns"] += tally.hear("hook", role, text, datetime.now(UTC).astimezone().isoformat(), turn_id)


def sweep(until: float) -> None:
    """Pick up what any session wrote after its last hook ran, or was killed."""
    for spool in listed("json"):
        if time.monotonic() > until:
            return
        if has_grown(spool.read()):
            with spool.changing() as state:
                catch_up(state, until)
        spool.drop_if_stale()
