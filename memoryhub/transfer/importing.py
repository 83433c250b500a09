"""An import: read the files in order, and store what they hold a short transaction at a time."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import groupby, islice
from typing import Any

from django.db import transaction

from core.accounts.actor import Actor, Manager
from core.accounts.models import Person
from core.errors import Forbidden, Problem
from core.events import emit
from core.locks import lock_person
from core.text.cleaning import clean
from memoryhub.transfer.events import Imported
from memoryhub.transfer.readers import formats
from memoryhub.transfer.readers.files import File
from memoryhub.transfer.readers.items import ROW, Conversation, Damaged, ImportedMemory, Item, Options, Remark, Unfit
from memoryhub.transfer.readers.own import SavedFact, SavedMessage, SavedSession, SavedSummary
from memoryhub.transfer.report import Report
from memoryhub.transfer.storing import history, memories, messages, sessions

# The person's live writes wait for the transaction in hand, so it takes on nothing more after this long.
HOLD_SECONDS = 0.1
BATCH = 200 * ROW

Store = Callable[[Actor, Any, Report], None]
ONE_BY_ONE: dict[type[Item], Store] = {
    Conversation: messages.store_conversation,
    SavedSession: sessions.store_session,
    SavedSummary: sessions.store_summary,
}
TOGETHER: dict[type[Item], Store] = {
    ImportedMemory: memories.store,
    SavedFact: history.store,
    SavedMessage: sessions.store_messages,
}


def steps(
    person: Person,
    files: list[File],
    options: Options,
    report: Report,
    writing: Callable[[], AbstractContextManager[Any]] = transaction.atomic,
) -> Iterator[None]:
    """Go on from where the report stands, and yield after each transaction, which `writing` opens.

    Raises Unfit if there is just one file and it cannot be imported.
    """
    report.total = sum(file.size for file in files)
    behind = sum(file.size for file in files[: report.file])
    for file in files[report.file :]:
        name = clean(file.name)[-200:]
        try:
            for batch in batches(islice(formats.read(file, options), report.items, None)):
                for item in batch:
                    item.place = f"{name}, {item.place}"
                while batch:
                    with writing():
                        stored = store(person, batch, report)
                        report.items += stored
                        report.done = max(report.done, behind + min(file.position, file.size))
                    del batch[:stored]
                    yield
        except Unfit as reason:
            if len(files) == 1:
                raise
            report.skip(name, str(reason))
        behind += file.size
        report.file, report.items, report.done = report.file + 1, 0, behind
        yield
    if report.skipped_files == len(files):
        raise Unfit(f"It holds nothing to import. MemoryHub reads {formats.KNOWN}.")


def batches(items: Iterator[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    weight = 0
    try:
        for item in items:
            batch.append(item)
            if (weight := weight + max(item.weight, ROW // 10)) >= BATCH:
                yield batch
                batch, weight = [], 0
    except Unfit:
        yield from filter(None, [batch])  # what was read before the fault still goes in
        raise
    yield from filter(None, [batch])


def store(person: Person, batch: list[Item], report: Report) -> int:
    """Store the batch or its first items, and return how many."""
    lock_person(person.pk)
    stored, end = 0, time.monotonic() + HOLD_SECONDS
    actor = Actor(Person.objects.get(pk=person.pk))  # with the circles and clearance of this moment
    if not actor.person.is_active:
        raise Forbidden(f"{person.name} was deactivated, so nothing more is imported.")
    for (kind, _), group in groupby(batch, belongs_with):
        items = list(group)
        for some in [items] if kind in TOGETHER else [[item] for item in items]:
            store_some(actor, some, report)
            stored += len(some)
            if time.monotonic() >= end:
                return stored
    return stored


def belongs_with(item: Item) -> tuple[type[Item], object]:
    return type(item), item.source.session if isinstance(item, SavedMessage) else None


def store_some(actor: Actor, items: list[Item], report: Report) -> None:
    """A store function refuses, if it does, before it has written anything."""
    first, kind = items[0], type(items[0])
    try:
        if isinstance(first, Damaged):
            report.damage(first.place, first.reason)
        elif isinstance(first, Remark):
            report.remark(first.text)
        elif kind in TOGETHER:
            TOGETHER[kind](actor, items, report)
        else:
            ONE_BY_ONE[kind](actor, first, report)
    except Problem as problem:
        for item in items:
            report.damage(item.place, Damaged.of(item.place, problem).reason)


def log(manager: Manager, person: Person, report: Report) -> None:
    counts = {"facts": report.facts, "sessions": report.sessions, "messages": report.messages}
    emit(Imported(manager, person.pk, **counts))
