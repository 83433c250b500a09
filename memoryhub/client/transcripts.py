"""Reads Claude Code's and Codex's transcripts, a line at a time, into what the person and the model said.

Tool calls, their output, reasoning, summaries and subagents are not the conversation. Both formats are unstable, so a
record of an unknown type is passed over.
"""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from memoryhub.client import projects
from memoryhub.client.keys import session_key, string
from memoryhub.client.turns import Message, Tally, spoken

CODEX_TYPES = ("session_meta", "event_msg", "response_item", "turn_context", "compacted")
CODEX_EVENTS = {"user_message": "user", "agent_message": "assistant"}
CODEX_ITEMS = {"UserMessage": "user", "AgentMessage": "assistant"}
CODEX_INSTRUCTIONS = re.compile(r"# AGENTS\.md instructions|<([\w -]+)>.*</\1>\Z", re.S)
NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
TEXT_BLOCKS = ("text", "Text", "input_text", "output_text")

Record = dict[str, Any]


class Turn(NamedTuple):
    session: str
    project: str
    message: Message


class Damaged(NamedTuple):
    line: int  # from 1
    reason: str  # never quotes the line


class Unreadable(Exception):
    pass


def read(lines: Iterable[bytes], name: str, *, local: bool = True) -> Iterator[Turn | Damaged]:
    """Read one file. `name` keys a session whose records do not.

    Turn `local` off for a file from elsewhere: the folders that it names must not be looked up on this machine.
    """
    reader = Reader(name, local=local)
    for number, line in enumerate(lines, 1):
        try:
            yield from reader.line(line)
        except Unreadable as error:
            yield Damaged(number, str(error))


def is_record(record: Any) -> bool:
    """Whether a parsed line is one of either agent's. A file may begin with lines that do not tell."""
    return isinstance(record, dict) and (
        (record.get("type") in CODEX_TYPES and "payload" in record)
        or ("type" in record and not record.keys().isdisjoint(("sessionId", "parentUuid", "leafUuid")))
    )


class Reader:
    """All that it remembers is in `state`, as JSON, so that a later process can go on where this one stopped."""

    def __init__(self, name: str, state: Record | None = None, *, local: bool = True, project: str = "") -> None:
        """`project` stands in for a folder that is not `local`, and so cannot tell its remote."""
        self.name, self.local, self.project = name, local, project
        self.state: Record = {} if state is None else state

    def tally(self, session: str) -> Tally:
        return Tally(self.state.setdefault("heard", {}).setdefault(session, {}))

    def line(self, line: bytes) -> list[Turn]:
        try:
            text = line.decode("utf-8-sig")
            record = json.loads(text) if text.strip() else {}
        except UnicodeError:
            raise Unreadable("It is not UTF-8.") from None
        except (ValueError, RecursionError):
            raise Unreadable("It is not valid JSON.") from None
        if not isinstance(record, dict):
            raise Unreadable("It is not a JSON object.")
        return self.codex(record) if record.get("type") in CODEX_TYPES else self.claude_code(record)

    def claude_code(self, record: Record) -> list[Turn]:
        role = record.get("type")
        if any(map(record.get, NOT_SAID)):
            return []
        if role in ("user", "assistant"):
            message = part(record, "message")
            text = "" if message.get("model") == "<synthetic>" else text_of(message.get("content"))
        elif role == "attachment" and is_typed_meanwhile(attachment := part(record, "attachment")):
            role, text = "user", text_of(attachment.get("prompt"))
        else:
            return []
        session = session_key(string(record, "sessionId") or self.name)
        self.place(session, string(record, "cwd"))
        return self.turns(session, "line", role, text, time_of(record, self.local), string(record, "uuid"))

    def codex(self, record: Record) -> list[Turn]:
        payload = part(record, "payload")
        # A forked session goes on to quote its parent's session_meta, so the first one holds.
        if record["type"] == "session_meta" and "session" not in self.state:
            source, git = payload.get("source"), payload.get("git")
            self.state["session"] = session_key(string(payload, "id") or self.name)
            self.state["subagent"] = isinstance(source, dict) and "subagent" in source
            remote = string(git, "repository_url") if isinstance(git, dict) else ""
            self.place(self.state["session"], string(payload, "cwd"), remote)
        if self.state.get("subagent"):
            return []
        session, kind = self.state.get("session") or session_key(self.name), string(payload, "type")
        if record["type"] == "response_item" and kind == "message":
            return self.codex_copy(session, payload, time_of(record, self.local))
        if record["type"] == "event_msg" and kind in CODEX_EVENTS:
            role, text = CODEX_EVENTS[kind], text_of(payload.get("message"))
        elif kind == "item_completed" and string(item := part(payload, "item"), "type") in CODEX_ITEMS:
            role, text = CODEX_ITEMS[item["type"]], text_of(item.get("content"))
        else:
            return []
        self.state |= {"prompt": None, "asked": role == "user"}
        self.state["has_events"] = self.state.get("has_events") or role == "assistant"
        return self.turns(session, kind, role, text, time_of(record, self.local))

    def codex_copy(self, session: str, payload: Record, at: str) -> list[Turn]:
        """What went to and from the model. It repeats the events, and stands in for them in a file that has none.

        Instructions come in the person's role too, so a prompt counts only if it is the last before a reply.
        """
        role = payload.get("role")
        if self.state.get("has_events") or role not in ("user", "assistant"):
            return []
        text = text_of(payload.get("content"))
        if role == "user":
            if text and not self.state.get("asked") and not CODEX_INSTRUCTIONS.match(text):
                self.state["prompt"] = [text, at]
            return []
        prompt = self.state.get("prompt")
        self.state |= {"prompt": None, "asked": False}
        asked = self.turns(session, "user_message", "user", *prompt) if prompt else []
        return asked + self.turns(session, "copy", role, text, at)

    def place(self, session: str, folder: str, remote: str = "") -> None:
        """A session's project is that of the folder it started in."""
        known = self.state.setdefault("projects", {})
        if not known.get(session):
            known[session] = projects.of_remote(remote) or (
                projects.of_folder(folder) if self.local else self.project or projects.named(folder)
            )

    def turns(self, session: str, source: str, role: str, text: str, at: str, mark: str = "") -> list[Turn]:
        project = self.state.get("projects", {}).get(session, "")
        return [Turn(session, project, message) for message in self.tally(session).hear(source, role, text, at, mark)]


def is_typed_meanwhile(attachment: Record) -> bool:
    """Claude Code files a prompt that was typed while the model worked as an attachment."""
    kind = attachment.get("type"), attachment.get("commandMode")
    return kind == ("queued_command", "prompt") and not attachment.get("isMeta")


def part(record: Record, name: str) -> Record:
    if not isinstance(value := record.get(name), dict):
        raise Unreadable(f"Its `{name}` is not an object.")
    return value


def text_of(content: Any) -> str:
    if isinstance(content, str):
        return spoken(content)
    if not isinstance(content, list):
        raise Unreadable("Its message holds neither text nor a list of blocks.")
    blocks = [block for block in content if isinstance(block, dict) and block.get("type") in TEXT_BLOCKS]
    return "\n\n".join(filter(None, (spoken(string(block, "text")) for block in blocks)))


def time_of(record: Record, local: bool) -> str:
    try:
        at = datetime.fromisoformat(string(record, "timestamp"))
    except ValueError:
        return ""
    if not 1970 <= at.year <= 9000:
        return ""
    # The agents write UTC. This machine's offset tells the server on which day the person spoke.
    return at.astimezone(None if local else UTC).isoformat()
