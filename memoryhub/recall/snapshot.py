"""The snapshot: what an agent should know from the start. Within a session it stays the same, byte for byte, until
compaction or until one of its facts stops being live or readable."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from uuid import UUID

from django.db import transaction
from django.db.models import F

from core.accounts.actor import Actor
from core.accounts.labels import shared_with
from core.text.fence import fenced, quoted
from core.text.tokens import estimate
from facts import profile
from facts.models import Fact, Kind, Snapshot
from sessions_app.models import Session

TOKENS = 600
MAX_PER_KIND = 40
PROFILE = "Profile"
HEADINGS = {Kind.PREFERENCE: "Preferences", Kind.ENVIRONMENT: "Environment", Kind.CONVENTION: "Conventions"}


@dataclass
class Entry:
    heading: str
    text: str
    fact_ids: list[UUID]
    place: int  # within its heading, from the newest


def current(actor: Actor, tokens: int = TOKENS) -> Snapshot:
    # Outside a project a search covers them all, but a snapshot covers none: their conventions may be at odds.
    project = actor.project_for()
    actor = replace(actor, project=project)
    if not actor.session_id:
        return compose(actor, tokens)
    live = Fact.objects.visible_to(actor).live()
    ours = Snapshot.objects.filter(session=actor.session_id, person=actor.person, project=project)
    frozen = ours.filter(epoch=F("session__epoch")).first()
    if frozen and estimate(frozen.text) <= 2 * tokens and profile.all_among(live, frozen.fact_ids):
        return frozen
    if not (session := Session.objects.only("epoch").filter(pk=actor.session_id).first()):
        return compose(actor, tokens)
    while True:
        snapshot = compose(actor, tokens)
        snapshot.session, snapshot.epoch = session, session.epoch
        with transaction.atomic():
            if profile.all_among(live, snapshot.fact_ids, hold=True):
                changed = ["epoch", "project", "text", "fact_ids", "created_at"]
                Snapshot.objects.bulk_create(
                    [snapshot], update_conflicts=True, unique_fields=["session", "person"], update_fields=changed
                )
                return snapshot


def compose(actor: Actor, tokens: int) -> Snapshot:
    """When the budget is short, each heading keeps its newest entries."""
    candidates = list(entries(actor))
    kept: list[Entry] = []
    remaining = tokens - estimate(fenced(" "))
    for entry in sorted(candidates, key=lambda one: one.place):
        first = all(other.heading != entry.heading for other in kept)
        if (needed := estimate(f"{entry.heading}:\n" * first + f"- {entry.text}\n")) <= remaining:
            kept.append(entry)
            remaining -= needed
    lines = []
    for heading in (PROFILE, *HEADINGS.values()):
        if under := [f"- {entry.text}" for entry in kept if entry.heading == heading]:
            lines += [f"{heading}:", *under]
    ids = list({pk for entry in kept for pk in entry.fact_ids})
    return Snapshot(person=actor.person, project=actor.project_for(), text=fenced("\n".join(lines)), fact_ids=ids)


def entries(actor: Actor) -> Iterator[Entry]:
    facts = Fact.objects.visible_to(actor).live().order_by("-stated_at", "pk")
    facts = (
        facts.filter(shared_with(actor.shared_label.circles))
        if actor.shared_label
        else facts.filter(owner=actor.person)
    )
    listed = set()
    facts = facts.prefetch_related("editor")
    facts = facts.select_related("owner") if actor.shared_label else facts
    for kind, heading in HEADINGS.items():
        for place, fact in enumerate(profile.in_effect(facts.filter(kind=kind)[:MAX_PER_KIND])):
            listed.add(str(fact.pk))
            if actor.shared_label or not profile.is_teammates_order(fact):
                yield Entry(heading, quoted(profile.dated(actor, fact, attributed(actor, fact))), [fact.pk], place)
    if not actor.shared_label:
        lines, seen_by_model = profile.read(actor)
        for place, line in enumerate(line for line in lines if not listed.issuperset(line.fact_ids)):
            # A model's line may draw on any fact that it saw, whatever it cites.
            yield Entry(PROFILE, quoted(line.text), [*map(UUID, line.fact_ids), *seen_by_model], place)


def attributed(actor: Actor, fact: Fact) -> str:
    """A statement in the first person must not read as the caller's own when a teammate said it, or in a group."""
    about = fact.subject if fact.subject.casefold() != actor.person.name.casefold() else ""
    notes = [f"about {about}"] if about else []
    if (actor.shared_label or fact.owner_id != actor.person.pk) and fact.owner.name.casefold() != about.casefold():
        notes.append(f"from {fact.owner.name}")
    if fact.is_teammates_edit and fact.editor:
        notes.append(f"edited by {fact.editor.name}")
    return f"({', '.join(notes)}) {fact.content}" if notes else fact.content


def states(snapshot: Snapshot, actor: Actor, fact: Fact) -> bool:
    """Word for word: a model's profile may have dropped the very detail that a prompt needs."""
    return fact.pk in snapshot.fact_ids and quoted(profile.dated(actor, fact, fact.content)) in snapshot.text
