"""Tells a file's format from its beginning, and hands it to that format's reader."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

from core.errors import Invalid
from memoryhub.client import projects, transcripts
from memoryhub.transfer import readable
from memoryhub.transfer.readers import agents, chats, mem0, notes, own, streams
from memoryhub.transfer.readers.fields import Fields
from memoryhub.transfer.readers.files import UNREADABLE, File, on_disk
from memoryhub.transfer.readers.items import Conversation, Damaged, Item, Options, Remark, Unfit
from memoryhub.transfer.version import FORMAT

KNOWN = "MEMORY.md and USER.md, Claude Code and Codex transcripts, and exports of ChatGPT, Claude.ai, mem0 or MemoryHub"
HEAD = 256 * 1024
KEYS = ("mapping", "chat_messages", "memory")
KEY = re.compile(rf'"({"|".join(KEYS)})"\s*:')
LIST_START = re.compile(r'\A\s*\[|"(?:results|memories|conversations|data)"\s*:\s*\[')
JSON_START = re.compile(r"[\[{]")
MEM0 = re.compile(rf'{LIST_START.pattern}|"(?:id|user_id)"\s*:')
ONE_A_LINE = re.compile(rf'"(?:parentUuid|sessionId)"\s*:|"(?:session_meta|event_msg)"|"format"\s*:\s*"{FORMAT}"')
MARKDOWN = (".md", ".markdown")
NOTES_OF_A_PROJECT = re.compile(r"/((?:[A-Z]-)?-[^/]+)/memory/[^/]+\Z")  # Claude Code writes /home/ada as -home-ada
UNPLACED = (
    "A project's memory file is kept under its folder's name, which no hook uses. Import it again with a project."
)


def read(file: File, options: Options) -> Iterator[Item]:
    """The same items in the same order each time, which is what lets an import go on from where it stopped."""
    found = False
    try:
        for item in by_format(file, options):
            found = True
            yield item
    except UNREADABLE as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else "its packing is damaged"
        raise Unfit(f"It cannot be read to its end: {cause}.") from None
    if not found:
        raise Unfit("It holds no message or memory.")


def by_format(file: File, options: Options) -> Iterator[Item]:
    with file.open() as stream:
        head = streams.as_text(stream).read(HEAD)
    kind = format_of(file.name.lower(), head)
    if kind == "list":
        yield from listed(file, head, options)
        return
    with file.open() as stream:
        if kind == "export":
            yield from own.read(stream, file.modified_at, options.local)
        elif kind == "transcript":
            yield from agents.read(stream, file.name, file.modified_at, options)
        else:
            project = options.project or project_beside(file, options)
            if not project and (folder := NOTES_OF_A_PROJECT.search(str(file.path or file.name))):
                project = projects.named(folder[1])
                yield Remark("line 1", UNPLACED)
            yield from notes.read(stream, file.name, file.modified_at, replace(options, project=project))


def format_of(name: str, head: str) -> Literal["export", "transcript", "list", "notes"]:
    start, records = head.lstrip(), first_records(head)
    if not start and len(head) < HEAD:
        raise Unfit("It is empty.")
    if head[:200].count("\0") > 1:
        raise Unfit("It is not text in UTF-8. If it is UTF-16, save it as UTF-8.")
    if start.startswith(readable.TITLE):
        raise Unfit("It is the export for reading. Import the JSON Lines export instead.")
    if any(record.get("format") == FORMAT for record in records):
        return "export"
    if any(map(transcripts.is_record, records)):
        return "transcript"
    if name.endswith(MARKDOWN):
        return "notes"
    if any("learnt_seq" in record or "superseded_by" in record for record in records):
        raise Unfit("It is part of a MemoryHub export, without the header that is its first line.")
    # A settings file may have a key `memory` too, but it is no list and has no ids.
    if JSON_START.match(start) and (key := KEY.search(head)) and (key[1] != "memory" or MEM0.search(head)):
        return "list"
    if name.endswith((".jsonl", ".jsonl.zst")) and (records or start.startswith("{")):
        return "transcript"
    if name.endswith(".txt") and not re.match(r'\[?\s*\{\s*"', start):
        return "notes"
    if ONE_A_LINE.search(head):
        raise Unfit("It was reformatted. A transcript or a MemoryHub export has one JSON object a line.")
    if KEY.search(head) and not JSON_START.match(start):
        raise Unfit("It has other text before its JSON. Remove that.")
    raise Unfit("It holds no conversations or memories in a format that MemoryHub reads.")


def first_records(head: str) -> list[dict[str, Any]]:
    records = []
    for line in [line for line in head.split("\n") if line.strip()][:20]:
        with suppress(ValueError, RecursionError):
            records.append(json.loads(line))
    return [record for record in records if isinstance(record, dict)]


def listed(file: File, head: str, options: Options) -> Iterator[Item]:
    key = next(KEY.finditer(head))
    opening = LIST_START.search(head, 0, key.start())
    start, of_memories = opening.end() if opening else 0, key[1] == "memory"

    def found() -> Iterator[tuple[str, Any] | Damaged]:
        with file.open() as stream:
            yield from streams.objects(stream, start, KEYS)

    user = mem0.chosen_user((one[1] for one in found() if isinstance(one, tuple)), options) if of_memories else ""
    for one in found():
        if isinstance(one, Damaged):
            yield one
            continue
        place, value = one
        try:
            record = Fields(value)
            if "mapping" in value:
                yield from chats.chatgpt(place, record, file.modified_at)
            elif "chat_messages" in value:
                yield from chats.claude(place, record, file.modified_at)
            elif "memory" in value:
                yield from mem0.read(place, record, file.modified_at, user, options)
            else:
                yield Damaged(place, "It has no `mapping`, `chat_messages` or `memory`.")
        except Invalid as problem:
            yield Damaged.of(place, problem)


def project_beside(file: File, options: Options) -> str:
    """Claude Code keeps a project's notes in a folder `memory` beside that project's transcripts."""
    if not file.path or (folder := file.path.resolve().parent).name != "memory":
        return ""
    for path in sorted(folder.parent.glob("*.jsonl")):
        with suppress(Unfit):
            for item in read(on_disk(path, path.name), options):
                if isinstance(item, Conversation):
                    return item.project
    return ""
