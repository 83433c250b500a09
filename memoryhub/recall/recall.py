"""Recall builds the text for a prompt, from rows read at that moment."""

from dataclasses import dataclass
from uuid import UUID

from django.conf import settings

from core.accounts.actor import Actor
from core.text.fence import fenced, unfenced
from core.text.tokens import clip, estimate
from facts import profile, receipts
from facts.models import Fact, Snapshot
from memoryhub.recall import compressor, snapshot, turn
from sessions_app.budget import latest_summary
from sessions_app.models import Passage

TOKENS = 1_000
LIMIT = 10


@dataclass
class Recalled:
    snapshot: Snapshot
    text: str
    items: list[turn.Item]
    degraded: list[str]


def recall(actor: Actor, query: str, *, project: str = "", budget_tokens: int = TOKENS, limit: int = LIMIT) -> Recalled:
    actor = actor.in_project(project)
    frozen = snapshot.current(actor)
    return for_turn(actor, query, turn.Known(frozen, compacted(frozen) + 1), budget_tokens, limit)


def compacted(frozen: Snapshot) -> int:
    """The last seq that has left the agent's context."""
    summary = latest_summary(frozen.session_id) if frozen.epoch else None
    return summary.through_seq if summary else 0


def for_turn(actor: Actor, query: str, known: turn.Known, tokens: int, limit: int = LIMIT) -> Recalled:
    frozen = known.snapshot
    items: list[turn.Item] = []
    degraded: list[str] = []
    if query := unfenced(query).strip():
        facts, degraded = turn.fact_items(actor, query, limit, known)
        given = [*frozen.fact_ids, *fact_ids(turn.choose(facts, limit, tokens))]
        passages = turn.without_repeats(turn.passage_items(actor, query, limit, known), given)
        items = turn.choose(facts + passages, limit, tokens)
    lines = [item.line for item in items]
    if items and settings.RECALL_COMPRESSORS:
        compressed = compressor.compress(query, lines)
        if compressed is None:
            degraded.append("No compressor model answered in time, so nothing was recalled.")
        lines = compressed if compressed and still_readable(actor, items) else []
        items = items if lines else []
    quoted = [item.hit.row.message_id for item in items if isinstance(item.hit.row, Passage)]
    receipts.leave(actor, "recall", [*frozen.fact_ids, *fact_ids(items)], quoted)
    text = "\n".join(lines)
    if estimate(fenced(text)) > tokens:
        text = clip(text, max(tokens - estimate(fenced(" ")), 0))
    return Recalled(frozen, fenced(text), items, degraded)


def fact_ids(items: list[turn.Item]) -> list[UUID]:
    return [item.hit.row.pk for item in items if item.kind != turn.PASSAGE]


def still_readable(actor: Actor, items: list[turn.Item]) -> bool:
    """Something may have been forgotten while the model wrote."""
    passages = [item.hit.row.pk for item in items if item.kind == turn.PASSAGE]
    found = Passage.objects.visible_to(actor).filter(pk__in=passages).count()
    return found == len(passages) and profile.all_among(Fact.objects.visible_to(actor).live(), fact_ids(items))
