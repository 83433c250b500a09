"""`memoryhub hook`: one event from Claude Code or Codex on standard input, and at times a reply on standard output.

It runs before every prompt, so it and what it imports stay small. Whatever happens, it exits with 0 and on time.
"""

import json
import os
import sys
import threading
import time
from contextlib import suppress
from typing import Any, NoReturn

from memoryhub import limits
from memoryhub.client import capture, presence, projects, spool, wire
from memoryhub.client.connection import Connection
from memoryhub.client.errors import MemoryHubError, Refused
from memoryhub.client.transcripts import string
from memoryhub.client.turns import digest, session_key, spoken

DEADLINE = 2.0
LAST_DEADLINE = 0.7  # An agent that is closing waits about a second.
BACKLOG_SECONDS = 0.3  # how long a prompt may wait for older turns to go out
START, PROMPT, END = "SessionStart", "UserPromptSubmit", "SessionEnd"
SAID = {PROMPT: ("user", "prompt"), "Stop": ("assistant", "last_assistant_message")}
THEN = {"PreCompact": "rescue", "PostCompact": "compact", END: "finish"}
EVENTS = (START, *SAID, *THEN)
# With the snapshot, which is 1,200 at most, this stays under Codex's 2,500 tokens. Claude Code counts characters.
TURN_TOKENS = 1_000
MOST_CHARACTERS = 10_000
HELP = "usage: memoryhub hook < EVENT\n\nThe hook that `memoryhub connect` installs for Claude Code and Codex."


def main(arguments: list[str]) -> NoReturn:
    """The work is done on a thread, which can be left behind wherever it is stuck."""
    try:
        if arguments in (["-h"], ["--help"]) or os.isatty(0):
            print(HELP, flush=True)
        else:
            run = Run()
            worker = threading.Thread(target=run.safely, daemon=True)
            worker.start()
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


def notice(trouble: str, *, spooling: bool = True) -> dict[str, Any]:
    meanwhile = "Nothing is recalled meanwhile; turns are kept and sent later." if spooling else "Memory is off."
    return {"systemMessage": f"MemoryHub: {trouble.rstrip('.')}. {meanwhile}"}


class Run:
    def __init__(self) -> None:
        self.started = time.monotonic()
        self.deadline = self.started + seconds_allowed()
        self.reply: dict[str, Any] = {}  # what is printed at the end, or when the time is up
        self.name = ""

    def share(self, part: float) -> float:
        """The moment at which this part of the time is used up."""
        return self.started + part * (self.deadline - self.started)

    def safely(self) -> None:
        try:
            self.handle(json.loads(b"".join(iter(lambda: os.read(0, 1 << 20), b"")).decode("utf-8-sig", "replace")))
        except Exception as error:
            trouble = str(error) if isinstance(error, MemoryHubError | OSError) else type(error).__name__
            if isinstance(error, Refused):
                trouble = f"The server refused the hook. {trouble}"
            print(f"memoryhub hook: {trouble}", file=sys.stderr, flush=True)
            if self.name == START and "hookSpecificOutput" not in self.reply:
                self.reply = notice(trouble, spooling=isinstance(error, MemoryHubError))

    def handle(self, event: dict[str, Any]) -> None:
        self.name = string(event, "hook_event_name")
        if self.name not in EVENTS or not string(event, "session_id") or event.get("agent_id"):  # a subagent's
            return
        self.connection, self.session = Connection(), session_key(event["session_id"])
        self.spool = spool.Spool(digest(self.session))
        if self.name == START:
            self.reply = notice(f"{self.connection.url} did not answer in time.")
        if self.name == END:
            self.deadline = min(self.deadline, self.started + LAST_DEADLINE)
        state = self.record(event)
        try:
            if self.name in (START, PROMPT):
                self.inject(state, spoken(string(event, "prompt")))
        except Refused as refusal:
            if refusal.status != 403:  # A token that may not read can still capture.
                raise
            self.reply = notice(str(refusal)) if self.name == START else {}
        self.deliver()

    def record(self, event: dict[str, Any]) -> spool.State:
        with self.spool.changing() as state:
            if "session" not in state:
                project = projects.of_folder(string(event, "cwd") or os.getcwd())  # noqa: PTH109
                state |= {"session": self.session, "project": project, "turns": [], "then": []}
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
            presence.announce(state["project"], self.session)
        elif self.name == END:
            presence.withdraw(state["project"], self.session)
        return state

    def inject(self, state: spool.State, prompt: str) -> None:
        """The turn block leaves out what is in the snapshot, so a snapshot that the agent lacks goes with a prompt."""
        asked = {"query": prompt[: limits.MESSAGE_BYTES // 4], "budget_tokens": TURN_TOKENS}
        recalled = wire.call(self.connection, "POST", "recall", asked, session=self.session, project=state["project"])
        snapshot = digest(recalled["snapshot"])
        offered = wire.call(self.connection, "GET", "tools") if self.name == START else {}
        blocks = [
            offered.get("guidance", ""),
            recalled["snapshot"] if snapshot != state.get("snapshot") else "",
            recalled["text"],
        ]
        if len("\n\n".join(blocks)) > MOST_CHARACTERS:  # A block that was cut would lose its closing fence.
            blocks[1], snapshot = "", ""
        text = "\n\n".join(filter(None, blocks))
        self.reply = {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": text}} if text else {}
        if offered and not any(tool["name"] == "memory_remember" for tool in offered["mcp"]):
            self.reply["systemMessage"] = "MemoryHub: This token lacks the `write` scope, so turns wait unsent."
        if snapshot != state.get("snapshot"):
            with self.spool.changing() as current:
                current["snapshot"] = snapshot

    def deliver(self) -> None:
        until = min(time.monotonic() + BACKLOG_SECONDS, self.deadline) if self.name == PROMPT else self.share(0.8)
        self.spool.deliver(self.connection, until)
        if self.name == START:
            self.sweep()
        for other in spool.listed("waiting"):
            if time.monotonic() < until and other.is_for(self.connection):
                with suppress(Refused):  # One session's trouble must not hold up the rest.
                    other.deliver(self.connection, until)

    def sweep(self) -> None:
        """Pick up what other sessions wrote after their last hook ran, or was killed."""
        presence.prune()
        for other in spool.listed("json"):
            if time.monotonic() > self.share(0.5):
                return
            if capture.has_grown(other.read()):
                with other.changing() as state:
                    capture.catch_up(state, self.share(0.5))
            other.drop_if_stale()
