"""Storing the facts of MemoryHub's own export, with their versions and sources. The person is locked."""

from collections.abc import Collection
from uuid import UUID

from core.accounts import tombstones
from core.accounts.actor import Actor
from core.accounts.labels import may_write
from core.errors import Invalid
from facts import statements, versions
from facts.models import Fact, Status
from memoryhub.transfer.readers.items import Damaged
from memoryhub.transfer.readers.own import SavedFact
from memoryhub.transfer.report import Report
from memoryhub.transfer.storing import ids, labels, sessions
from memoryhub.transfer.storing.memories import HELD, insert
from sessions_app.models import Message

Pair = tuple[SavedFact, Fact]


def store(actor: Actor, batch: list[SavedFact], report: Report) -> None:
    named = {pk for saved in batch for pk in (saved.id, saved.superseded_by, *saved.supersedes) if pk}
    named |= {pk for saved in batch for pk in saved.will_supersede}
    here, gone = look_up(actor, named)
    fresh = ids.for_new_rows(actor, {saved.id for saved in batch} - here.keys() - gone)
    circles = labels.circles_of(actor)
    added: list[Pair] = []
    for saved in batch:
        if saved.id in here:
            report.known += 1
        elif saved.id in gone or saved.superseded_by in gone:  # older versions go with the one that was forgotten
            report.forgotten += 1
            if saved.id not in gone:
                gone.add(saved.id)
                tombstones.add_tombstones([ids.derived(actor, saved.id)])
        elif fact := prepared(actor, saved, circles, report):
            fact.pk, fact.superseded_by_id = fresh[saved.id], here.get(saved.superseded_by or saved.id)
            here[saved.id] = fact.pk
            added.append((saved, fact))
    for saved, fact in added:
        if fact.status != Status.ACTIVE:
            fact.will_supersede = [here[pk] for pk in saved.will_supersede if pk in here]
    citations = place_in_sessions(actor, added)
    insert(actor, [fact for _, fact in added], report)
    Fact.sources.through.objects.bulk_create(citations, batch_size=2000)
    retire_replaced(actor, added, here)


def look_up(actor: Actor, exported: Collection[UUID]) -> tuple[dict[UUID, UUID], set[UUID]]:
    """The ids that these facts have here, and those among them that were forgotten or erased."""
    meant = {pk: pk for pk in exported} | {ids.derived(actor, pk): pk for pk in exported}
    # By id alone, whoever owns them now: a fact that was handed over still has the id that it was imported under.
    rows = Fact.objects.filter(pk__in=meant, forgetting=None).values_list("pk", "owner")
    here = {meant[pk]: pk for pk, owner_id in rows if owner_id == actor.person.pk}
    taken = {meant[pk] for pk, _ in rows if pk != meant[pk]}
    return here, ({meant[pk] for pk in tombstones.tombstoned(meant)} | taken) - here.keys()


def prepared(actor: Actor, saved: SavedFact, circles: dict[str, int], report: Report) -> Fact | None:
    label = labels.granted(saved.label, circles, "fact", report)
    try:
        fact, redacted = statements.prepare(actor.person.pk, label, **saved.details, embed=False)
    except Invalid as problem:
        report.damage(saved.place, Damaged.of(saved.place, problem).reason)
        return None
    report.redacted += redacted
    is_held = fact.status == Status.DRAFT
    vars(fact).update(saved.columns)
    fact.editor = actor.person if saved.is_own_edit else None
    fact.superseded_at = fact.superseded_at and versions.end_of(fact, fact.superseded_at)
    if is_held and fact.status != Status.DRAFT:
        fact.status = Status.DRAFT
        report.remark(HELD)
    return fact


def place_in_sessions(actor: Actor, added: list[Pair]) -> list[Fact.sources.through]:  # type: ignore[name-defined]
    """Set each fact's session, and return its citations of messages that are the person's own."""
    named = {pk for saved, _ in added for pk in (saved.session, *(source.session for source in saved.sources)) if pk}
    found = sessions.find(actor, named) if named else {}
    cited = set()
    for saved, fact in added:
        fact.session = found.get(saved.session) if saved.session else None
        for source in saved.sources:
            if session := found.get(source.session):
                cited |= {(fact.pk, pk) for pk in sessions.ids_here(actor, session, source)}
    theirs = set(
        Message.objects.filter(owner=actor.person, pk__in=[pk for _, pk in cited]).values_list("pk", flat=True)
    )
    return [Fact.sources.through(fact_id=fact_id, message_id=pk) for fact_id, pk in cited if pk in theirs]


def retire_replaced(actor: Actor, added: list[Pair], here: dict[UUID, UUID]) -> None:
    """A later export brings new versions of facts that an earlier one brought."""
    successors = {here[old]: fact for saved, fact in added for old in saved.supersedes if old in here}
    for old in versions.all_facts().filter(pk__in=successors, superseded_by=None).select_for_update(no_key=True):
        new = successors[old.pk]
        # The last test keeps a file from tying versions into a ring.
        if may_write(actor, old.label) and new.status != Status.DRAFT and versions.last_id(new) != old.pk:
            versions.link(old, new, old.superseded_at or new.valid_from)
