"""All that a person owns, as JSON Lines. A record comes after those that it refers to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import IO, Any, TypeVar
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Min, Q, QuerySet
from django.utils import timezone

from core.accounts.actor import Actor
from core.accounts.labels import Labelled, circle_names
from core.api.formats import dumps
from core.events import emit
from core.search.similarity import Similarity
from facts import citations, editing
from facts.models import Fact
from memoryhub.transfer import readable
from memoryhub.transfer.events import Exported
from memoryhub.transfer.models import Backlog
from memoryhub.transfer.version import FORMAT, VERSION
from sessions_app.models import Message, Note, Session, Summary

T = TypeVar("T")
Record = dict[str, Any]

BATCH = 200
STYLES = {"jsonl": "application/x-ndjson", "markdown": "text/markdown; charset=utf-8"}
USAGE = ("model_calls", "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
MESSAGE = ("id", "client_id", "seq", "role", "speaker", "at", "content", "tool_calls", "tool_call_id", "is_error")
SUMMARY = ("epoch", "through_seq", "content", "written_by", "rescued", "tokens_saved", "created_at")
FACT = (
    *("id", "content", "kind", "status", "tags", "subject", "project", "version", "reinforced"),
    *("created_at", "stated_at", "valid_from", "valid_until", "superseded_at"),
)


def write(actor: Actor, file: IO[bytes], style: str = "jsonl") -> Counter[str]:
    """Write one moment's state, whatever changes meanwhile. Returns how many there were of each kind of record."""
    actor.require_privacy()
    actor = actor.across_projects()
    nested = connection.in_atomic_block
    with transaction.atomic():
        if not nested:
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        counts = Counter(fact=readable.write(actor, file)) if style == "markdown" else write_lines(actor, file)
    emit(Exported(actor, style=style, facts=counts["fact"], messages=counts["message"]))
    return counts


def write_lines(actor: Actor, file: IO[bytes]) -> Counter[str]:
    person = {"name": actor.person.name, "time_zone": actor.person.time_zone}
    header = {"type": "header", "format": FORMAT, "version": VERSION, "exported_at": timezone.now(), "person": person}
    file.write(dumps(header) + b"\n")
    counts: Counter[str] = Counter()
    for records in (sessions(actor), facts(actor)):
        for record in records:
            file.write(dumps(record) + b"\n")
            counts[record["type"]] += 1
    file.write(dumps({"type": "end", "counts": counts}) + b"\n")
    return counts


def batches(rows: Iterable[T]) -> Iterator[list[T]]:
    rows = iter(rows)
    while batch := list(islice(rows, BATCH)):
        yield batch


def label(row: Labelled, names: dict[int, str]) -> Record:
    circles = sorted(names[pk] for pk in row.circles if pk in names)
    return {"circles": circles, "rank": row.rank, "classes": row.classes}


def sessions(actor: Actor) -> Iterator[Record]:
    """Of a shared session, only the person's own part."""
    messages = Message.objects.visible_to(actor).filter(owner=actor.person)
    notes = Note.objects.filter(owner=actor.person)
    theirs = Q(owner=actor.person) | Q(pk__in=messages.values("session")) | Q(pk__in=notes.values("session"))
    for batch in batches(Session.objects.filter(theirs).order_by("created_at", "pk").iterator(BATCH)):
        names = circle_names(batch)
        noted = set(notes.filter(session__in=batch).values_list("session", flat=True))
        summarised = set(Summary.objects.filter(session__in=batch).values_list("session", flat=True))
        waiting = dict(Backlog.objects.filter(session__in=batch).values_list("session").annotate(Min("after_seq")))
        for session in batch:
            scratchpad = notes.filter(session=session).order_by("key") if session.pk in noted else notes.none()
            yield (
                session_record(actor, session)
                | label(session, names)
                | {
                    "learnt_seq": waiting.get(session.pk, session.extracted_seq),
                    "scratchpad": dict(scratchpad.values_list("key", "value")),
                }
            )
            # A shared session's summary retells what others said.
            with_summaries = session.pk in summarised and not session.circles
            yield from contents(session, messages, with_summaries)


def session_record(actor: Actor, session: Session) -> Record:
    owned = session.owner_id == actor.person.pk
    known_by_key = session.handle_for(actor) == session.key
    return {
        "type": "session",
        "id": session.pk,
        "key": session.key if known_by_key else f"shared:{session.pk.hex}",
        "title": session.title if owned else "",
        "project": session.project,
        "status": session.status,
        "created_at": session.created_at,
        "usage": {name: getattr(session, name) if owned else 0 for name in USAGE},
    }


def contents(session: Session, messages: QuerySet[Message], with_summaries: bool) -> Iterator[Record]:
    summaries = defaultdict(list)
    for summary in session.summaries.order_by("epoch").values(*SUMMARY) if with_summaries else []:
        summaries[summary["through_seq"]].append({"type": "summary", "session": session.pk, **summary})
    rows = messages.filter(session=session).order_by("seq").values(*MESSAGE, "forgotten_at", "utc_offset")
    for message in rows.iterator(100):
        message["at"] = message["at"].astimezone(timezone.get_fixed_timezone(message.pop("utc_offset")))
        yield {"type": "message", "session": session.pk, **message}
        yield from summaries.get(message["seq"], [])


def facts(actor: Actor) -> Iterator[Record]:
    """Each version comes after the one that superseded it, so an import that stops halfway leaves no false history."""
    owned = Fact.objects.visible_to(actor).filter(owner=actor.person)
    linked = owned.filter(superseded_by__owner=actor.person, superseded_by__forgetting=None)
    successors: dict[UUID, UUID] = dict(linked.order_by("created_at", "pk").values_list("pk", "superseded_by"))
    older = defaultdict(list)
    for pk, successor in successors.items():
        older[successor].append(pk)

    wave = [pk for pk in owned.order_by("created_at", "pk").values_list("pk", flat=True) if pk not in successors]
    while wave:
        for ids in batches(wave):
            found = owned.prefetch_related("editor", "owner").in_bulk(ids)
            cited = sources(actor, found.values())
            held = editing.targets(actor, found.values())
            names = circle_names(found.values())
            for fact in (found[pk] for pk in ids):
                yield {"type": "fact", **{name: getattr(fact, name) for name in FACT}, **label(fact, names)} | {
                    "superseded_by": successors.get(fact.pk),
                    "supersedes": older.get(fact.pk, []),
                    "will_supersede": [old.pk for old in held[fact] if old.owner_id == actor.person.pk],
                    "editor": fact.editor.name if fact.editor else None,
                    "session": fact.session_id,
                    "sources": cited[fact.pk],
                }
        wave = [old for pk in wave for old in older.get(pk, [])]


def sources(actor: Actor, facts: Collection[Fact]) -> dict[UUID, list[Record]]:
    cited = citations.cited(facts, Similarity())
    messages = Message.objects.filter(owner=actor.person, pk__in=set().union(*cited.values())).order_by("at", "seq")
    rows = messages.values_list("session", "pk", "client_id")
    records = {pk: {"session": session, "id": pk, "client_id": client_id} for session, pk, client_id in rows}
    return {fact_id: [record for pk, record in records.items() if pk in ids] for fact_id, ids in cited.items()}
