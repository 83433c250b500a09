"""Small files in each format, and ways to import them and to look at the outcome."""

import io
import json
import zipfile
from contextlib import ExitStack
from datetime import UTC, datetime

from facts.models import Fact
from memoryhub.transfer import export, importing
from memoryhub.transfer.readers import files
from memoryhub.transfer.readers.items import Options
from memoryhub.transfer.report import Report
from sessions_app.models import Message

SAVED_AT = datetime(2025, 5, 1, 12, tzinfo=UTC)
NOTES = "# Memory\n\n- Ada keeps bees.\n- The café opens at 7.\n\n## Allergies\n\n- Peanuts\n"


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def node(pk, parent, role, *parts, at=None, kind="text", **more):
    content = {"content_type": kind, "parts": list(parts)}
    message = {"id": pk, "author": {"role": role}, "content": content, "create_time": at, **more}
    return {pk: {"id": pk, "parent": parent, "message": message}}


def chatgpt(pk, *texts, title="Bees"):
    mapping, parent = {"root": {"id": "root", "parent": None, "message": None}}, "root"
    for number, text in enumerate(texts):
        mapping |= node(f"n{number}", parent, ("user", "assistant")[number % 2], text, at=1_700_000_000 + number)
        parent = f"n{number}"
    return {"title": title, "create_time": 1_700_000_000, "mapping": mapping, "current_node": parent, "id": pk}


def claude(pk, *texts):
    messages = [
        {
            "uuid": f"m{number}",
            "sender": ("human", "assistant")[number % 2],
            "created_at": f"2024-01-15T10:30:{number:02}Z",
            "content": [{"type": "text", "text": text}],
        }
        for number, text in enumerate(texts)
    ]
    return {"uuid": pk, "name": "Hives", "created_at": "2024-01-15T10:30:00Z", "chat_messages": messages}


def memory(pk, text, **more):
    return {"id": pk, "memory": text, "user_id": "u1", "created_at": "2025-01-10T14:30:00Z", **more}


def claude_code(session, *texts, cwd="/no/such/hive"):
    return [
        {
            "type": (role := ("user", "assistant")[number % 2]),
            "uuid": f"u{number}",
            "sessionId": session,
            "cwd": cwd,
            "timestamp": f"2025-06-14T10:00:{number:02}Z",
            "message": {"role": role, "content": text},
        }
        for number, text in enumerate(texts)
    ]


def codex(session, *texts):
    meta = {"timestamp": "2025-12-18T10:00:00Z", "type": "session_meta", "payload": {"id": session, "cwd": "/no/such"}}
    return [meta] + [
        {
            "timestamp": f"2025-12-18T10:00:{number:02}Z",
            "type": "event_msg",
            "payload": {"type": ("user_message", "agent_message")[number % 2], "message": text},
        }
        for number, text in enumerate(texts)
    ]


TALK = ("Where is the café?", "Beside the hives.")
# By format: the file's name, its text, and the facts or messages in it.
FORMATS = {
    "notes": ("MEMORY.md", NOTES, ["Ada keeps bees.", "Allergies: Peanuts", "The café opens at 7."]),
    "hermes": (
        "USER.md",
        "Likes tea.\n§\nLives in Köln.\nSince 2019.\n",
        ["Likes tea.", "Lives in Köln.\nSince 2019."],
    ),
    "mem0": ("mem0.json", json.dumps({"results": [memory("a", "Likes tea.")]}, indent=1), ["Likes tea."]),
    "chatgpt": ("conversations.json", json.dumps([chatgpt("c1", *TALK)], indent=1), list(TALK)),
    "claude": ("conversations.json", json.dumps([claude("c1", *TALK)], indent=1), list(TALK)),
    "claude-code": ("s1.jsonl", lines(*claude_code("s1", *TALK)), list(TALK)),
    "codex": ("rollout-1.jsonl", lines(*codex("s1", *TALK)), list(TALK)),
}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return packed.getvalue()


def as_bytes(data):
    data = data if isinstance(data, str | bytes) else json.dumps(data)
    return data.encode() if isinstance(data, str) else data


def take_in(caller, name, data, **options):
    """Import text, bytes or a JSON value as a file of this name, and return the report."""
    data, report = as_bytes(data), Report()
    with ExitStack() as stack:
        found = files.unpacked(files.File(name, len(data), SAVED_AT, lambda: io.BytesIO(data)), stack)
        for _ in importing.steps(caller.person, found, Options(caller.person.name, **options), report):
            pass
    return report


def exported(caller, style="jsonl"):
    file = io.BytesIO()
    export.write(caller.actor, file, style)
    return file.getvalue().decode()


def records(text, *types):
    every = [json.loads(line) for line in text.split("\n") if line]
    return [record for record in every if not types or record["type"] in types]


def said(caller):
    messages = Message.objects.filter(owner=caller.person).order_by("session__key", "seq")
    return [message.text for message in messages]


def live(caller):
    return sorted(Fact.objects.filter(owner=caller.person).live().values_list("content", flat=True))
