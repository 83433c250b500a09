"""Search: the one way in, for facts and for messages."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Generic, TypeVar

import numpy as np
from django.conf import settings
from django.db.models import QuerySet

from memoryhub.providers.errors import ProviderError
from memoryhub.search import ranking
from memoryhub.search.embedding import embed_soon
from memoryhub.search.models import Indexed
from memoryhub.search.query import parse
from memoryhub.search.scan import Scan
from memoryhub.search.schema import has_vectors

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
    asked = parse(query, now or datetime.now(UTC), zone)
    degraded = []
    if "vector" in lanes and not has_vectors(rows.model, rows.db):
        degraded.append("pgvector is not installed")
    elif "vector" in lanes:
        try:
            asked.meaning = embed_soon(asked.text, settings.EMBEDDING_QUERY_PREFIX)
        except ProviderError:
            degraded.append("the embedder is unavailable")
    found = Scan(rows, asked.meaning).read("")
    if not len(found):
        return Results([], degraded)
    signals, coverage = ranking.signals(found, asked, "keyword" in lanes or "trigram" in lanes)
    score = signals["vector"] + signals["keyword"]
    order = np.argsort(-score)
    order = order[((coverage > 0) | ~np.isnan(found["cosine"]))[order]]
    if found.are_turns:
        order = order[np.sort(np.unique(found.columns[["session", "seq"]][order], return_index=True)[1])]
    order = order[:limit]
    loaded = {row.pk: row for row in rows.filter(pk__in=found.ids(order))}
    relevant = (coverage > 0.4) | (signals["vector"] > settings.EMBEDDING_THRESHOLD)
    hits = [
        Hit(loaded[id], float(score[i]), {name: float(s[i]) for name, s in signals.items()}, bool(relevant[i]))
        for i, id in zip(order, found.ids(order), strict=True)
        if id in loaded
    ]
    return Results(hits, degraded)
