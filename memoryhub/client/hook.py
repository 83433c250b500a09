"""`memoryhub hook`: one event from Claude Code or Codex on standard input, and at times a reply on standard output.

It runs before every prompt, so it and what it imports stay small. Whatever happens, it exits with 0 and on time.
"""

import json
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from memoryhub.client import projects, spool, wire
from memoryhub.client.connection import Connection
from memoryhub.client.errors import MemoryHubError, Refused
from memoryhub.client.keys import digest, session_key, string
from memoryhub.client.turns import MAX_PART_LENGTH

DEADLINE = 2.0
LAST_DEADLINE = 0.7  # An agent that is closing waits about a second.
BACKLOG_SECONDS = 0.3  # how long a prompt may wait for older turns to go out
START, PROMPT, END = "SessionStart", "UserPromptSubmit", "SessionEnd"
SAID = {PROMPT: ("user", "prompt"), "Stop": ("assistant", "last_assistant_message")}
THEN = {"PreCompact": "rescue", "PostCompact": "compact", END: "finish"}
EVENTS = (START, *SAID, *THEN)
# With the snapshot, which is 1,200 at most, this stays under Codex's 2,500 tokens. Claude Code counts characters.
TURN_TOKENS = 1_000
MAX_CHARACTERS = 10_000
HELP = "usage: memoryhub hook < EVENT\n\nThe hook that `memoryhub connect` installs for Claude Code and Codex."


def main(arguments: list[str]) -> NoReturn:
    """The work is done on a thread, which can be left behind wherever it is stuck."""
    try:
        if arguments in (["-h"], ["--help"]) or os.isatty(0):
            print(HELP, flush=True)
        else:
            run = Run()
            worker = run.beside(run.handle)
            while worker.is_alive() and time.monotonic() < run.deadline:
                worker.join(0.05)  # in steps, since the event may bring the deadline forward
            if reply := run.reply:
                print(json.dumps(reply), flush=True)
    finally:
        os._exit(0)


def seconds_allowed() -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(os.environ.get("MEMORYHUB_HOOK_DEADLINE", ""))) <= 60:
            return seconds
    return DEADLINE


def notice(trouble: str) -> dict[str, Any]:
    return {"systemMessage": f"MemoryHub: {trouble} Nothing is recalled meanwhile; turns are kept and sent later."}


class Run:
    def __init__(self) -> None:
        self.started = time.monotonic()
        self.deadline = self.started + seconds_allowed()
        self.reply: dict[str, Any] = {}  # what is printed at the end, or when the time is up
        self.name = self.snapshot = ""

    def share(self, part: float) -> float:
        """The moment at which this part of the time is used up."""
        return self.started + part * (self.deadline - self.started)

    def beside(self, work: Callable[[], None]) -> threading.Thread:
        def safely() -> None:
            try:
                work()
            except Exception as error:
                self.failed(error)

        thread = threading.Thread(target=safely, daemon=True)
        thread.start()
        return thread

    def failed(self, error: Exception) -> None:
        trouble = str(error) if isinstance(error, MemoryHubError | OSError) else type(error).__name__
        if isinstance(error, Refused):
            trouble = f"The server refused the hook. {trouble}"
        if self.name == START and not isinstance(error, MemoryHubError):
            self.reply = {"systemMessage": f"MemoryHub: The hook failed, so turns may go unstored. {trouble}"}
        elif self.name == START and "hookSpecificOutput" not in self.reply:
            self.reply = notice(trouble)
        os.write(2, f"memoryhub hook: {trouble}\n".encode(errors="replace"))

    def handle(self) -> None:
        event = json.loads(b"".join(iter(lambda: os.read(0, 1 << 16), b"")).decode(errors="replace").lstrip("\ufeff"))
        self.name = string(event, "hook_event_name")
        if self.name not in EVENTS or not string(event, "session_id") or event.get("agent_id"):  # a subagent's
            return
        self.connection, self.session = Connection(), session_key(event["session_id"])
        self.spool = spool.Spool(digest(self.session))
        known = self.spool.read()
        self.project = known.get("project") or projects.of_folder(string(event, "cwd") or Path.cwd())
        if self.name == START:
            self.reply = notice(f"{self.connection.url} did not answer in time.")
        if self.name == END:
            self.deadline = min(self.deadline, self.started + LAST_DEADLINE)
        if self.name not in (START, PROMPT):
            return self.capture(event)

        # Recall takes the longest, so the server works on it while the turn is captured.
        given = known.get("snapshot", "") if self.name == PROMPT else ""
        recalling = self.beside(lambda: self.inject(string(event, "prompt"), given))
        try:
            self.capture(event)
        finally:
            recalling.join()
        if self.snapshot and self.snapshot != given:
            with self.spool.changing() as state:
                state["snapshot"] = self.snapshot

    def inject(self, prompt: str, given: str) -> None:
        """The turn block leaves out what is in the snapshot, so a snapshot that the agent lacks goes with a prompt."""
        asked = {"query": prompt[:MAX_PART_LENGTH], "budget_tokens": TURN_TOKENS}
        recalled = wire.call(self.connection, "POST", "recall", asked, session=self.session, project=self.project)
        offered = wire.call(self.connection, "GET", "tools") if self.name == START else {}
        snapshot = digest(recalled["snapshot"])
        blocks = [offered.get("guidance", ""), recalled["snapshot"] if snapshot != given else "", recalled["text"]]
        if len("\n\n".join(blocks)) > MAX_CHARACTERS:  # A block that was cut would lose its closing fence.
            blocks[1], snapshot = "", ""
        text = "\n\n".join(filter(None, blocks))
        self.reply = {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": text}} if text else {}
        if offered and not any(tool["name"] == "memory_remember" for tool in offered["mcp"]):
            self.reply["systemMessage"] = "MemoryHub: This token lacks the `write` scope, so turns wait unsent."
        self.snapshot = snapshot

    def capture(self, event: dict[str, Any]) -> None:
        self.record(event)
        until = min(time.monotonic() + BACKLOG_SECONDS, self.deadline) if self.name == PROMPT else self.share(0.8)
        try:
            spool.deliver_all(self.spool, self.connection, until)
        except MemoryHubError as error:  # The turns wait.
            self.failed(error)

    def record(self, event: dict[str, Any]) -> None:
        from memoryhub.client import capture, presence  # only now, with recall under way

        with self.spool.changing() as state:
            if "session" not in state:
                state |= {"session": self.session, "project": self.project, "turns": [], "then": []}
            state |= {"owner": spool.owner(self.connection), "used": time.time()}
            if self.name in (START, PROMPT):
                state["then"] = [step for step in state["then"] if step != THEN[END]]
            if self.name == START:
                state["snapshot"] = ""
            capture.follow(state, string(event, "transcript_path"))
            # While the transcript is unread, the event's turn would jump the queue. The transcript will bring it.
            if capture.catch_up(state, self.share(0.3)) and self.name in SAID:
                role, field = SAID[self.name]
                capture.hear(state, role, string(event, field), string(event, "prompt_id") or string(event, "turn_id"))
            if self.name in THEN and THEN[self.name] not in state["then"]:
                state["then"].append(THEN[self.name])
        if self.name in (START, PROMPT):
            presence.announce(self.project, self.session)
        if self.name == END:
            presence.withdraw(self.project, self.session)
        if self.name == START:
            presence.prune()
            capture.sweep(self.share(0.5))
