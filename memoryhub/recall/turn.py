"""The turn block: the facts, experiences and passages that this prompt needs, or nothing."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.db.models import prefetch_related_objects

from core.accounts.actor import Actor
from core.search import engine
from core.text.fence import fenced, quoted
from core.text.injection import looks_like_injection
from core.text.tokens import estimate
from facts.evidence.overlap import KeyTerms, Wording
from facts.models import Fact, Kind, Snapshot
from memoryhub.recall.outdated import still_true
from memoryhub.recall.snapshot import attributed, states
from sessions_app.models import Passage, Role

PASSAGE = "passage"
SHARES: dict[tuple[str, ...], float] = {
    (Kind.FACT, Kind.EVENT, Kind.TEMPORARY): 0.3,
    (Kind.EXPERIENCE,): 0.2,
    (PASSAGE,): 0.2,
    (Kind.IDENTITY, Kind.PREFERENCE): 0.15,
    (Kind.ENVIRONMENT, Kind.CONVENTION): 0.15,
}
CANDIDATES = 2  # for each slot, since some will be known already or too long


@dataclass
class Item:
    kind: str
    line: str
    hit: engine.Hit[Fact] | engine.Hit[Passage]


@dataclass
class Known:
    """What the agent has in its prompt already."""

    snapshot: Snapshot
    from_seq: int  # the calling session's messages, from this one on
    exact: bool = False  # whether we built that prompt, and so are sure of it


def quotas(limit: int) -> dict[tuple[str, ...], int]:
    """Whole slots that add up to the limit: those left by rounding down go to the largest remainders."""
    slots = {kinds: int(share * limit) for kinds, share in SHARES.items()}
    for kinds in sorted(SHARES, key=lambda kinds: slots[kinds] - SHARES[kinds] * limit)[: limit - sum(slots.values())]:
        slots[kinds] += 1
    return slots


def choose(items: list[Item], limit: int, tokens: int) -> list[Item]:
    """Fill each kind's quota, best first, then pass the unused slots on. What does not fit is skipped."""
    slots, chosen, remaining = quotas(limit), set[int](), tokens - estimate(fenced(" "))
    for by_quota in (True, False):
        for number, item in enumerate(items):
            kinds = next(kinds for kinds in slots if item.kind in kinds)
            # The best match of all goes in even if a small limit left its kind no slot.
            has_slot = slots[kinds] > 0 or not by_quota or not chosen
            if number not in chosen and len(chosen) < limit and has_slot and estimate(item.line) + 1 <= remaining:
                chosen.add(number)
                slots[kinds] -= 1
                remaining -= estimate(item.line) + 1
    return [items[number] for number in sorted(chosen)]


def fact_items(actor: Actor, query: str, limit: int, known: Known) -> tuple[list[Item], list[str]]:
    facts = Fact.objects.visible_to(actor).live()
    if known.exact:
        in_view = Fact.sources.through.objects.filter(
            message__session=actor.session_id, message__seq__gte=known.from_seq
        )
        facts = facts.exclude(pk__in=in_view.values("fact"))
    max_hits = CANDIDATES * limit + known.snapshot.text.count("\n- ")
    results = engine.search(facts, query, limit=max_hits, zone=actor.person.zone)
    hits = [hit for hit in results.hits if hit.relevant]
    if len(hits) == max_hits:  # other kinds may have crowded every experience out
        lessons = engine.search(facts.filter(kind=Kind.EXPERIENCE), query, limit=limit).hits
        found = {hit.row.pk for hit in hits}
        hits += [hit for hit in lessons if hit.relevant and hit.row.pk not in found]
    hits = [hit for hit in hits if not states(known.snapshot, actor, hit.row)]
    prefetch_related_objects(
        [hit.row for hit in hits if actor.shared_label or hit.row.owner_id != actor.person.pk], "owner"
    )
    return [Item(hit.row.kind, fact_line(actor, hit.row), hit) for hit in hits], results.degraded


def fact_line(actor: Actor, fact: Fact) -> str:
    zone = actor.person.zone
    until = f", until {fact.ends_at.astimezone(zone):%Y-%m-%d %H:%M}" if fact.ends_at else ""
    since = "" if fact.has_begun or fact.kind == Kind.EVENT else "not until "
    since += f"{fact.valid_from.astimezone(zone):%Y-%m-%d}"
    return f"- [{since}, {fact.kind}{until}] {quoted(attributed(actor, fact))}"


def passage_items(actor: Actor, query: str, limit: int, known: Known) -> list[Item]:
    passages = Passage.objects.visible_to(actor)
    if actor.session_id:
        passages = passages.exclude(session=actor.session_id, seq__gte=known.from_seq)
    hits = engine.search(passages, query, limit=CANDIDATES * limit, zone=actor.person.zone).hits
    by_text = {hit.row.content.strip(): hit for hit in reversed(hits) if hit.relevant}
    by_text.pop(query.strip(), None)
    hits = [hit for hit in reversed(by_text.values()) if not looks_like_injection(hit.row.content)]
    hits.sort(key=lambda hit: -hit.score)
    hits = still_true(actor, query, hits)
    prefetch_related_objects([hit.row for hit in hits if needs_name(actor, hit.row)], "owner")
    return [Item(PASSAGE, passage_line(actor, hit.row), hit) for hit in hits]


def needs_name(actor: Actor, passage: Passage) -> bool:
    """A teammate's "my car" must not read as the caller's."""
    return (
        passage.role == Role.USER
        and not passage.speaker
        and bool(actor.shared_label or passage.owner_id != actor.person.pk)
    )


def passage_line(actor: Actor, passage: Passage) -> str:
    who = passage.owner.name if needs_name(actor, passage) else passage.speaker or passage.role
    said = quoted(f"{who} said] {passage.content}")
    return f"- [{passage.at.astimezone(actor.person.zone):%Y-%m-%d}, {said}"


def without_repeats(passages: list[Item], fact_ids: Collection[UUID]) -> list[Item]:
    """A passage that holds little more than a fact which the agent is given adds nothing."""
    rows = [item.hit.row for item in passages if isinstance(item.hit.row, Passage)]
    given = list(map(Wording, Fact.objects.filter(pk__in=fact_ids).values_list("content", flat=True))) if rows else []
    said = {row.pk: KeyTerms(row.content) for row in rows} if given else {}
    repeats = {pk for pk, statement in said.items() if any(fact.says(statement) for fact in given)}
    return [item for item in passages if item.hit.row.pk not in repeats]
