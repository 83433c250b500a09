"""A coding agent's turns, with ids that come out the same from a hook's event and from a transcript.

The two share no id of their own, so a turn is named by its role, its text and how often the session has had that very
text: the second "yes" is another turn than the first. Stored sessions depend on this, so it must never change.
"""

import re
from typing import Any

from memoryhub.client.keys import digest
from memoryhub.client.text import clean

MAX_MESSAGE_BYTES = 1024**2  # the server's limit
MAX_PART_LENGTH = MAX_MESSAGE_BYTES // 4  # characters, of up to four bytes each
# What the agents put at the start or the end of a message in the person's or the model's name.
ADDED = (
    "system-reminder|ide_opened_file|ide_selection|local-command-stdout|local-command-stderr|local-command-caveat|"
    "bash-stdout|bash-stderr|task-notification|user-prompt-submit-hook|environment_context|user_instructions|"
    "turn_aborted|subagent_notification|oai-mem-citation"
)
OPENING = re.compile(rf"\s*<({ADDED})>.*?</\1>", re.S)
CLOSING = re.compile(rf"</({ADDED})>")
COMMAND = re.compile(r"<command-name>/?([^<]*)</command-name>")
INTERRUPTED = re.compile(r"\[Request interrupted by user[^\]]*\]")

Message = dict[str, str]  # `id`, `role`, `content` and, if it is known, `at`: as the API takes it


def spoken(text: str) -> str:
    """What the person or the model wrote, without what the agent added."""
    text, start = clean(text), 0
    while added := OPENING.match(text, start):
        start = added.end()
    text = text[start:].strip()
    while (added := CLOSING.fullmatch(text, max(text.rfind("</"), 0))) and (at := text.rfind(f"<{added[1]}>")) > 0:
        text = text[:at].rstrip()
    if text.startswith(("<command-name>", "<command-message>")) and (command := COMMAND.search(text)):
        arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0]
        return f"/{command[1]} {arguments}".strip()
    return "" if INTERRUPTED.fullmatch(text) else text


class Tally:
    """Counts one session's turns. A turn may be heard from several sources, and is given out the first time."""

    def __init__(self, heard: dict[str, Any]) -> None:
        self.heard: dict[str, dict[str, list[str]]] = heard  # by text, then by source: a mark for each time

    def hear(self, source: str, role: str, text: str, at: str = "", mark: str = "") -> list[Message]:
        """`text` has been through `spoken`. `mark` is the source's own id, by which a repeated record is known."""
        if not text:
            return []
        name, mark = digest(role + "".join(text.split())), mark and digest(mark)
        sources = self.heard.setdefault(name, {})
        marks = sources.setdefault(source, [])
        if mark and mark in marks:
            return []
        known = max(map(len, sources.values()))
        marks.append(mark)
        return messages(f"{name}-{len(marks)}", role, text, at) if len(marks) > known else []


def messages(turn_id: str, role: str, text: str, at: str) -> list[Message]:
    """One, unless the text is past the limit for a message."""
    size = len(text) if len(text.encode()) <= MAX_MESSAGE_BYTES else MAX_PART_LENGTH
    parts = [text[start : start + size] for start in range(0, len(text), size)]
    return [
        {"id": f"{turn_id}.{number}" if number else turn_id, "role": role, "content": part} | ({"at": at} if at else {})
        for number, part in enumerate(parts)
        if part.strip()
    ]
