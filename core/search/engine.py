"""Search: the one entry point, for any model that extends `Indexed`."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Generic, TypeVar

from django.conf import settings
from django.db.models import QuerySet

from core.providers.embedder import get_embedder
from core.providers.errors import ProviderError
from core.search import pool, relevance, selection
from core.search.embedding import embed_interactive
from core.search.models import Indexed
from core.search.query import Query, latin_share, parse
from core.search.scan import Scan
from core.search.schema import has_vectors

M = TypeVar("M", bound=Indexed)
LANES = ("vector", "keyword", "trigram")


@dataclass(frozen=True)
class Hit(Generic[M]):
    row: M
    score: float
    signals: dict[str, float]  # adds up to the score
    relevant: bool  # judged on raw evidence: a score only compares this search's rows with each other


@dataclass(frozen=True)
class Results(Generic[M]):
    hits: list[Hit[M]]
    degraded: list[str]


def search(
    rows: QuerySet[M],
    query: str,
    *,
    limit: int,
    now: datetime | None = None,
    zone: tzinfo = UTC,
    lanes: Collection[str] = LANES,
) -> Results[M]:
    """The best of `rows` for the query. `now` and `zone` say what "last week" means."""
    if unknown := set(lanes) - set(LANES):
        raise ValueError(f"No such lane: {', '.join(sorted(unknown))}.")
    parsed = parse(query, lanes, now or datetime.now(UTC), zone)
    degraded = _embed(parsed, rows) if "vector" in lanes else []
    if not (parsed.terms or parsed.embedding):
        return Results([], degraded)
    scan = Scan(rows, parsed.embedding)
    matches = pool.gather(scan, parsed)
    if not matches:
        return Results([], degraded)
    best, signals = selection.choose(matches, limit, scan.word_sketches)
    if not len(best):
        return Results([], degraded)

    relevant = relevance.judge(matches, best).tolist()
    listed = {name: values.tolist() for name, values in signals.items()}
    hits = []
    for place, row in enumerate(scan.load(matches.rows.ids(best))):
        if row:
            parts = {name: values[place] for name, values in listed.items() if values[place]}
            hits.append(Hit(row, sum(parts.values()), parts, relevant[place]))
    return Results(hits, degraded)


def _embed(query: Query, rows: QuerySet[M]) -> list[str]:
    """Embed the query, or say why not."""
    if not has_vectors(rows.model, rows.db):
        return ["pgvector is not installed"]
    if not any(letter.isalnum() for letter in query.text):
        return []
    try:
        query.embedding = embed_interactive(query.text, settings.EMBEDDING_QUERY_PREFIX)
    except ProviderError:
        return ["the embedder is unavailable"]
    query.script_coverage = latin_share(query.text) if get_embedder().latin_only else 1
    return []
