"""From a statement to a stored fact: as new, as the next version of others, or as a repeat of one."""

import hashlib
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import F, Q
from django.utils import timezone

from core import limits
from core.accounts.actor import Actor
from core.accounts.labels import Label
from core.errors import Invalid
from core.jobs.queue import enqueue
from core.search.indexing import embed_now
from core.text.fence import unfenced
from core.text.injection import looks_like_injection
from core.text.secrets import redact, redact_json
from facts import held_edits, superseding, versions
from facts.events import StatementStored, audience_of
from facts.models import Fact, FactQuerySet, Kind, Status


@dataclass
class Outcome:
    fact: Fact  # the row that now holds the statement
    created: list[UUID] = field(default_factory=list)
    superseded: list[UUID] = field(default_factory=list)
    reinforced: list[UUID] = field(default_factory=list)
    refusals: dict[UUID, str] = field(default_factory=dict)  # for each fact that it did not supersede, why

    @property
    def changes(self) -> dict[str, Any]:
        return {name: list(map(str, getattr(self, name))) for name in ("created", "superseded", "reinforced")}

    def event(self, kind: type[StatementStored], actor: Actor) -> StatementStored:
        ids = {"created": self.created, "superseded": self.superseded, "reinforced": self.reinforced}
        return kind(actor, None, audience=audience_of(self.fact), **ids)


def prepare(
    owner_id: int,
    label: Label,
    content: str,
    *,
    kind: str = Kind.FACT,
    tags: Iterable[str] = (),
    subject: str = "",
    project: str = "",
    stated_at: datetime | None = None,
    valid_from: datetime | None = None,
    valid_until: datetime | None = None,
    draft: bool = False,
    embed: bool = True,
) -> tuple[Fact, int]:
    """An unsaved fact, and how many secrets were taken out. It may wait for the embedder: hold no lock meanwhile."""
    content, in_content = redact(unfenced(content).strip())
    (subject, *tags), in_rest = redact_json([subject, *tags])
    now = timezone.now()
    if not stated_at and valid_from and not versions.is_today(valid_from):
        stated_at = valid_from
    stated_at = min(stated_at or now, now)
    fact = Fact(
        owner_id=owner_id,
        content=content,
        digest=digest(content),
        kind=kind,
        tags=sorted(set(tags)),
        subject=subject,
        project=project,
        stated_at=stated_at,
        valid_from=valid_from or stated_at,
        valid_until=valid_until,
        **label.columns,
    )
    check(fact)
    fact.status = Status.DRAFT if draft or has_injection(fact) else Status.ACTIVE
    fact.set_terms()
    if embed:
        embed_now(fact)
    return fact, in_content + in_rest


def check(fact: Fact) -> None:
    if not 0 < len(fact.content) <= limits.FACT_CHARACTERS:
        raise Invalid(f"A fact is 1 to {limits.FACT_CHARACTERS:,} characters of its own text.", "content")
    if fact.kind == Kind.TEMPORARY and not fact.valid_until:
        raise Invalid("A temporary fact must say when it expires.", "valid_until")
    if fact.valid_until and fact.valid_until <= fact.valid_from:
        raise Invalid("It must come after `valid_from`, which is now unless given.", "valid_until")


def has_injection(fact: Fact) -> bool:
    return any(map(looks_like_injection, [fact.content, fact.subject, *fact.tags]))


def digest(content: str) -> UUID:
    plain = " ".join(unicodedata.normalize("NFC", content).split())
    return UUID(bytes=hashlib.sha256(plain.encode()).digest()[:16])


def exact_repeats(fact: Fact) -> FactQuerySet:
    """The owner's current facts that say exactly this, to the same audience."""
    # A correction may have become global when it was first said: see `superseding.supersede`.
    same_project = Q(project=fact.project) | Q(project="", origin_project=fact.project, valid_until=fact.valid_until)
    same = {"owner": fact.owner_id, "digest": fact.digest, "status": fact.status}
    repeats = Fact.objects.current().filter(same_project, **same, subject=fact.subject, **fact.label.columns)
    repeats = repeats.exclude(superseded_at__lte=fact.valid_from)  # a value may return after an upcoming change
    repeats = repeats.order_by("-project", "valid_from", "pk")  # the project's own comes first
    # The same thing happening on another day is another event.
    return repeats.filter(valid_from__date=timezone.localdate(fact.valid_from)) if fact.kind == Kind.EVENT else repeats


def store(
    actor: Actor, fact: Fact, *, repeats: Fact | None, supersedes: Collection[Fact] = (), kind: str | None = None
) -> Outcome:
    """The owner is locked, and so are the facts to supersede. `kind` is the one that was stated, if any."""
    # What has already ended is history, and says nothing about a live fact of the same words.
    if repeats and fact.is_current:
        # An agent that calls again only to add `supersedes` may leave out the end that it gave the first time.
        reinforce(repeats, fact, kind, keep_end=bool(supersedes) and not kind)
        if changes_date(repeats, fact, supersedes):
            versions.reschedule(repeats, fact.valid_from)
        outcome = Outcome(repeats, reinforced=[repeats.pk])
    else:
        fact.save(force_insert=True)
        if not fact.vector_model:
            enqueue("index", fact.owner_id, fact.owner_id)
        outcome = Outcome(fact, created=[fact.pk])
    outcome.superseded, outcome.refusals = superseding.supersede(
        actor, outcome.fact, supersedes, statement=fact, kind=kind
    )
    return outcome


def changes_date(plan: Fact, repeat: Fact, supersedes: Collection[Fact]) -> bool:
    """A correction for the future is sent again with another date, or with none because it has happened early."""
    if plan.has_begun or not supersedes or (plan.valid_until and plan.valid_until <= repeat.valid_from):
        return False
    return not repeat.has_begun or any(plan.pk in (old.pk, old.superseded_by_id) for old in supersedes)


def reinforce(known: Fact, repeat: Fact, kind: str | None = None, *, keep_end: bool = False) -> None:
    """What was said both as lasting and as temporary lasts. `kind` is the one that was stated, if any."""
    was = held_edits.details_of(known)
    is_later = repeat.stated_at >= known.stated_at
    is_temporary = superseding.is_temporary(repeat, kind)
    if not (is_temporary or repeat.valid_until or keep_end):
        if known.kind == Kind.TEMPORARY:
            known.kind, known.valid_until = repeat.kind, None
        elif is_later:  # an old conversation that is read late does not undo an end that was given since
            known.valid_until = None
    if is_later:
        known.stated_at = repeat.stated_at
        if known.valid_until or not is_temporary:
            known.kind = known.kind if repeat.kind == Kind.FACT else repeat.kind
        if known.valid_until:  # a repeat may move an end, but gives none
            known.valid_until = repeat.valid_until or known.valid_until
    known.tags = sorted({*known.tags, *repeat.tags})
    Fact.objects.filter(pk=known.pk).update(
        reinforced=F("reinforced") + 1,
        tags=known.tags,
        kind=known.kind,
        stated_at=known.stated_at,
        valid_until=known.valid_until,
    )
    held_edits.pass_on(known, was)
