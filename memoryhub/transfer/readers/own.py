"""MemoryHub's own export. It is checked like any other input: anyone can write such a file."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import IO, Any
from uuid import UUID

from core import limits
from core.accounts.people import checked_classes
from core.api.formats import loads
from core.api.inputs import SESSION_KEY, SESSION_KEY_RULE
from core.errors import Invalid
from core.text.cleaning import clean_json
from core.text.secret_rules import REDACTED
from facts.models import Kind, Status
from memoryhub.transfer.export import USAGE
from memoryhub.transfer.readers import streams
from memoryhub.transfer.readers.fields import Fields, checked_id
from memoryhub.transfer.readers.items import ROW, Damaged, Item, Remark, Unfit
from memoryhub.transfer.version import FORMAT, VERSION
from sessions_app import models as sessions
from sessions_app.shapes import read_calls, require


@dataclass
class NamedLabel:
    circles: list[str]
    rank: int
    classes: list[str]


@dataclass
class Saved(Item):
    columns: dict[str, Any]

    @property
    def weight(self) -> int:
        calls = sum(len(call["arguments"]) for call in self.columns.get("tool_calls", []))
        return ROW + len(self.columns.get("content", "")) + calls


@dataclass
class SavedSession(Saved):
    id: UUID
    key: str
    label: NamedLabel
    scratchpad: dict[str, Any]
    by_operator: bool = False

    @property
    def weight(self) -> int:
        return 5 * ROW + len(str(self.scratchpad))


@dataclass
class Source:
    session: UUID
    id: UUID
    client_id: str


@dataclass
class SavedMessage(Saved):
    source: Source
    seq: int
    learnt: bool


@dataclass
class SavedSummary(Saved):
    session: UUID


@dataclass
class SavedFact(Saved):
    id: UUID
    details: dict[str, Any]  # arguments of `statements.prepare`
    label: NamedLabel
    superseded_by: UUID | None
    supersedes: list[UUID]
    session: UUID | None
    sources: list[Source]
    will_supersede: list[UUID]
    is_own_edit: bool

    @property
    def weight(self) -> int:
        return (
            ROW
            + len(self.details["content"])
            + 100 * (len(self.sources) + len(self.supersedes) + len(self.will_supersede))
        )


def read(stream: IO[bytes], file_time: datetime, by_operator: bool) -> Iterator[Item]:
    reader, place = Reader(file_time, by_operator), ""
    for number, line in enumerate(streams.lines(stream), 1):
        place = f"line {number}"
        try:
            if (record := parse(line)) and (item := reader.item(place, record)):
                yield item
        except Invalid as problem:
            reader.damaged += 1
            yield Damaged.of(place, problem)
    if not reader.ended:
        yield Damaged(place, "The export stops here, without its `end` record. It was cut short.")


def parse(line: bytes | None) -> Fields | None:
    if line is None:
        raise Invalid(streams.TOO_LONG)
    try:
        text = line.decode("utf-8-sig")
        return Fields(json.loads(text)) if text.strip() else None
    except UnicodeError:
        raise Invalid(streams.NOT_UTF8) from None
    except (ValueError, RecursionError):
        raise Invalid("It is not valid JSON.") from None


class Reader:
    def __init__(self, file_time: datetime, by_operator: bool) -> None:
        self.file_time, self.by_operator = file_time, by_operator
        self.seen: Counter[str] = Counter()
        self.damaged, self.ended = 0, False
        self.person: object = None  # the name in the header
        self.learnt_seq: dict[UUID, int] = {}  # of the latest session

    def item(self, place: str, record: Fields) -> Item | None:
        kind = record.text("type")
        require(bool(kind), "It is missing.", "type")
        if kind == "header":
            check_version(record)
            self.person = person.get("name") if isinstance(person := record.data.get("person"), dict) else None
            self.seen, self.damaged, self.ended = Counter(), 0, False
            return None
        if kind not in ("session", "message", "summary", "fact", "end"):
            return Remark(place, "A record of a type that this version does not know was passed over.")
        item: Item | None = getattr(self, kind)(place, record)
        self.seen[kind] += 1
        return item

    def end(self, place: str, record: Fields) -> Item | None:
        self.ended, counts = True, record.object("counts")
        written = sum(counts.number(kind) for kind in ("session", "message", "summary", "fact"))
        if (missing := written - self.seen.total() - self.damaged) > 0:
            return Remark(place, f"The file lacks {missing:,} of the records that were exported.")
        return None if self.seen else Remark(place, "The export is empty.")

    def session(self, place: str, record: Fields) -> Item:
        require(bool(SESSION_KEY.fullmatch(record.text("key"))), SESSION_KEY_RULE, "key")
        columns = {
            "title": record.name("title", 500),
            "project": record.name("project", 500),
            "status": record.choice("status", sessions.Status.values, sessions.Status.FINISHED),
            "created_at": record.time("created_at") or self.file_time,
            **{name: record.object("usage").number(name, maximum=2**60) for name in USAGE},
        }
        scratchpad = loads(json.dumps(clean_json(record.object("scratchpad").data, depth=0)))
        self.learnt_seq = {record.id("id"): record.number("learnt_seq")}
        return SavedSession(
            place, columns, record.id("id"), record.text("key"), label(record), scratchpad, self.by_operator
        )

    def message(self, place: str, record: Fields) -> Item:
        forgotten_at, role = record.time("forgotten_at"), record.choice("role", sessions.Role.values)
        calls = read_calls(clean_json(record.items("tool_calls")), "tool_calls")
        require(role == sessions.Role.ASSISTANT or not calls, "Only the assistant calls tools.", "tool_calls")
        content = "" if forgotten_at else record.text("content")
        size = sum(len(as_sent(text).encode()) for text in (content, *(call["arguments"] for call in calls)))
        require(size <= limits.MESSAGE_BYTES, f"A message may be {limits.MESSAGE_BYTES >> 20} MB at most.", "content")
        at = record.time("at") or self.file_time
        columns = {
            "role": role,
            "speaker": "" if forgotten_at else record.name("speaker"),
            "at": at,
            "utc_offset": (at.utcoffset() or timedelta()) // timedelta(minutes=1),
            "content": content,
            "tool_calls": [call | {"arguments": "{}"} for call in calls] if forgotten_at else calls,
            "tool_call_id": record.text("tool_call_id", 200),
            "is_error": record.get("is_error", False) is True,
            "forgotten_at": forgotten_at,
        }
        message, seq = source(record), record.number("seq")
        return SavedMessage(place, columns, message, seq, 0 < seq <= self.learnt_seq.get(message.session, 0))

    def summary(self, place: str, record: Fields) -> Item:
        columns = {
            **{name: record.number(name) for name in ("epoch", "through_seq", "rescued")},
            "content": record.text("content", limits.MESSAGE_BYTES),
            "written_by": record.choice("written_by", ("model", "extract", "agent"), "agent"),
            "created_at": record.time("created_at") or self.file_time,
        }
        return SavedSummary(place, columns, record.id("session"))

    def fact(self, place: str, record: Fields) -> Item:
        created_at = record.time("created_at") or self.file_time
        details = {
            "content": record.text("content", limits.FACT_CHARACTERS),
            "kind": record.choice("kind", Kind.values, Kind.FACT),
            "tags": record.names("tags"),
            "subject": record.name("subject", 500),
            "project": record.name("project", 500),
            "stated_at": record.time("stated_at") or created_at,
            "valid_from": record.time("valid_from"),
            "valid_until": record.time("valid_until"),
        }
        columns = {
            "status": record.choice("status", Status.values, Status.ACTIVE),
            "version": record.number("version", 1),
            "reinforced": record.number("reinforced"),
            "created_at": created_at,
            "superseded_at": record.time("superseded_at"),
        }
        successor = record.optional_id("superseded_by")
        require(bool(columns["superseded_at"] or not successor), "It is missing.", "superseded_at")
        older = [checked_id(pk, "supersedes") for pk in record.items("supersedes")]
        cited = [source(Fields(one, "sources")) for one in record.items("sources")]
        session = record.optional_id("session")
        held = [checked_id(pk, "will_supersede") for pk in record.items("will_supersede")]
        # Any other name may be someone else's here, and a file must not put words into their mouth.
        is_own_edit = bool(self.person) and record.data.get("editor") == self.person
        return SavedFact(
            place, columns, record.id("id"), details, label(record), successor, older, session, cited, held, is_own_edit
        )


def as_sent(text: str) -> str:
    """At its shortest. Redaction may have taken a message that was accepted past the limit."""
    return text.replace(REDACTED, "*")


def check_version(header: Fields) -> None:
    version = header.data.get("version")
    if header.data.get("format") != FORMAT or type(version) is not int or version < 1:
        raise Unfit("Its header names no version of MemoryHub's export format.")
    if version > VERSION:
        raise Unfit(f"It is in a later export format than version {VERSION}. Upgrade MemoryHub to import it.")


def label(record: Fields) -> NamedLabel:
    rank = record.number("rank", maximum=limits.RANK)
    return NamedLabel(record.names("circles"), rank, checked_classes(record.names("classes")))


def source(record: Fields) -> Source:
    return Source(record.id("session"), record.id("id"), record.text("client_id", 200))
