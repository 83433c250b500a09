"""Storing memories that another program kept, as private facts. The person is locked."""

from uuid import UUID

from core.accounts import tombstones
from core.accounts.actor import Actor
from core.accounts.labels import Label
from core.errors import Invalid
from core.events import emit
from core.jobs.queue import enqueue
from core.limits import FACT_CHARACTERS
from core.search.models import IN_BULK
from facts import statements, versions
from facts.models import Fact, Kind, Status
from memoryhub.transfer.events import FactsImported
from memoryhub.transfer.readers.items import Damaged, ImportedMemory
from memoryhub.transfer.report import Report
from memoryhub.transfer.storing import ids

HELD = "A fact that gives its reader orders is held as a draft for review."


def store(actor: Actor, batch: list[ImportedMemory], report: Report) -> None:
    ready = [(statement, *made) for statement in batch if (made := prepared(actor, statement, report))]
    targets = ids.targets(actor, (name for statement, fact, _ in ready for name in names_of(statement, fact)))
    stored = same_words(actor, [fact for _, fact, _ in ready])
    gone = tombstones.tombstoned([*targets.values(), *stored.values()])
    new, revised, lasting = [], [], []
    for statement, fact, redacted in ready:
        words, alias = names_of(statement, fact)
        same = targets.get(words) or stored.get((fact.digest, fact.project)) or stored.get((fact.digest, ""))
        if (same or targets.get(alias)) in gone:
            report.forgotten += 1
        elif same:
            report.known += 1
            if not fact.valid_until and alias not in targets:  # a record that was read before undoes no edit
                lasting.append(same)
        else:
            new.append(fact)
            report.redacted += redacted
            if fact.status == Status.DRAFT:
                report.remark(HELD)
            elif statement.revises and alias in targets:
                revised.append((targets[alias], fact))
        if same or targets.get(alias) not in gone:
            targets.setdefault(words, same or fact.pk)
            targets.setdefault(alias, same or fact.pk)
    insert(actor, new, report)
    make_lasting(actor, lasting)
    ids.note(actor, targets)
    for first_version, fact in revised:
        revise(actor, first_version, fact)


def prepared(actor: Actor, statement: ImportedMemory, report: Report) -> tuple[Fact, int] | None:
    try:
        if not 0 < len(statement.content.strip()) <= FACT_CHARACTERS:
            raise Invalid(f"A memory is 1 to {FACT_CHARACTERS:,} characters long.")
        fact, redacted = statements.prepare(
            actor.person.pk, Label(), statement.content, **statement.details, embed=False
        )
    except Invalid as problem:
        report.damage(statement.place, Damaged.of(statement.place, problem).reason)
        return None
    fact.created_at = min(statement.created_at or fact.stated_at, fact.created_at)
    return fact, redacted


def names_of(statement: ImportedMemory, fact: Fact) -> tuple[str, str]:
    return f"words/{fact.digest}/{fact.project}", f"alias/{statements.digest(statement.alias)}"


def same_words(actor: Actor, facts: list[Fact]) -> dict[tuple[UUID, str], UUID]:
    """Superseded facts count too: a stale file must not make them live again. One that is not forgotten wins."""
    rows = Fact.objects.filter(owner=actor.person, digest__in=[fact.digest for fact in facts]).order_by("forgetting")
    return {(digest, project): pk for pk, digest, project in rows.values_list("pk", "digest", "project")}


def make_lasting(actor: Actor, repeated: list[UUID]) -> None:
    """What is known both with an end and without one lasts, whichever came first."""
    ending = Fact.objects.filter(pk__in=repeated, owner=actor.person, valid_until__isnull=False, superseded_at=None)
    ending.filter(kind=Kind.TEMPORARY).update(kind=Kind.FACT, valid_until=None)
    ending.update(valid_until=None)


def revise(actor: Actor, first_version: UUID, fact: Fact) -> None:
    first = versions.all_facts().filter(pk=first_version).first()
    latest = versions.newest(first) if first else None
    if latest and latest.pk != fact.pk and (latest.owner_id, latest.label) == (actor.person.pk, fact.label):
        fact.valid_from = fact.stated_at
        fact.save(update_fields=["valid_from"])
        versions.supersede(fact, [latest], since=fact.stated_at)


def insert(actor: Actor, facts: list[Fact], report: Report) -> None:
    """Keywords find them at once and vectors follow by job. No chat model is shown them."""
    if facts:
        for fact in facts:
            fact.vector_model = IN_BULK
        Fact.objects.bulk_create(facts, batch_size=500)
        enqueue("reembed", actor.person.pk, actor.person.pk)
        emit(FactsImported(actor.person.pk))
        report.facts += len(facts)
