"""Fill in the index columns of rows: at once for one new row, or in batches for a job."""

import math
import time
from typing import TypeVar

from django.conf import settings
from django.db import connections
from django.db.models import Q, QuerySet
from django.db.models.functions import Length

from core.providers.embedder import get_embedder
from core.providers.errors import ProviderDown, ProviderError
from core.search import terms
from core.search.embedding import TextEmbedding, embed, embed_interactive
from core.search.models import INDEX_COLUMNS, Indexed
from core.search.schema import has_vectors

M = TypeVar("M", bound=Indexed)
JOB_TIMEOUT_SECONDS = 60.0
BATCH_SIZE = 32  # until it is reduced to sketches, a text takes 1.5 kB a token

# A row whose text has changed since it was read is left alone, and so is one that is gone.
_SAVE = """
    UPDATE {table} old SET {columns}
    FROM unnest(
        %(id)s::uuid[], %(content)s::text[], %(terms)s::text[],
        %(vector_model)s::bigint[], %(vector)s::text[], %(sketch)s::text[], %(word_sketches)s::bytea[]
    ) new (id, content, terms, vector_model, vector, sketch, word_sketches)
    WHERE old.id = new.id AND old.content = new.content
        AND old.id IN (SELECT id FROM {table} WHERE id = ANY(%(id)s::uuid[]) FOR NO KEY UPDATE {skip})
    RETURNING old.id
"""
_SAVE_TERMS = "terms = new.terms, terms_version = %(version)s"
_SAVE_VECTORS = """vector_model = new.vector_model, vector = new.vector::halfvec, sketch = new.sketch::varbit,
    word_sketches = new.word_sketches"""
_COLUMNS = ("id", "content", "terms", "vector_model", "vector", "sketch", "word_sketches")


def embed_now(row: Indexed) -> bool:
    """Set the vector columns of an unsaved row. False means that a job must do it later."""
    if not has_vectors(type(row)):
        return True
    try:
        _set_vectors(row, embed_interactive(row.text_to_embed(), settings.EMBEDDING_DOCUMENT_PREFIX))
    except ProviderError:
        return False
    return True


def stale(rows: QuerySet[M]) -> QuerySet[M]:
    if not has_vectors(rows.model, rows.db):
        return rows.exclude(terms_version=terms.VERSION)
    # Spelled as ranges, which an index can serve; "not equal" would read all the owner's rows.
    current = get_embedder().model_id
    other_terms = Q(terms_version__lt=terms.VERSION) | Q(terms_version__gt=terms.VERSION)
    return rows.filter(Q(vector_model__lt=current) | Q(vector_model__gt=current) | Q(other_terms, vector_model=current))


def mark_resized(rows: QuerySet[M]) -> int:
    """A server can swap its model and keep the name. Rows whose vectors have another size than it gives are stale."""
    embedded = rows.filter(vector_model=get_embedder().model_id, sketch__isnull=False)
    if not embedded.exists():
        return 0
    [probe] = embed(["hello"], settings.EMBEDDING_DOCUMENT_PREFIX, JOB_TIMEOUT_SECONDS)
    return embedded.alias(bits=Length("sketch")).exclude(bits=len(probe.sketch_literal())).update(vector_model=0)


def refresh(rows: QuerySet[M], limit: int, seconds: float = math.inf) -> int:
    """Bring up to `limit` stale rows up to date, and return how many. No lock is held while embedding."""
    deadline = time.monotonic() + seconds
    batch = list(stale(rows).select_related(None).order_by().defer(*INDEX_COLUMNS)[:limit])
    with_old_terms = [row for row in batch if row.terms_version != terms.VERSION]
    for row in with_old_terms:
        row.set_terms()
    # Terms go first, so that keywords work even if the embedder turns out to be down.
    _save(with_old_terms, rows.db, vectors=False)
    if not has_vectors(rows.model, rows.db):
        return len(batch)
    current = get_embedder().model_id
    waiting = [row for row in batch if row.vector_model != current]
    while waiting:
        chunk, waiting = waiting[:BATCH_SIZE], waiting[BATCH_SIZE:]
        for row, embedding in zip(chunk, _embed_all([row.text_to_embed() for row in chunk]), strict=True):
            _set_vectors(row, embedding)
        _save(chunk, rows.db, vectors=True)
        if time.monotonic() > deadline:
            break
    return len(batch) - len(waiting)


def _embed_all(texts: list[str]) -> list[TextEmbedding | None]:
    """None stands for a text that the embedder refuses, though it takes others."""
    if not texts:
        return []
    prefix = settings.EMBEDDING_DOCUMENT_PREFIX
    try:
        return list(embed(texts, prefix, JOB_TIMEOUT_SECONDS))
    except ProviderDown:
        raise
    except ProviderError:
        embed(["hello"], prefix, JOB_TIMEOUT_SECONDS)  # raises if the fault is not in the texts
    if len(texts) > 1:
        return _embed_all(texts[: len(texts) // 2]) + _embed_all(texts[len(texts) // 2 :])
    return [None]


def _set_vectors(row: Indexed, embedding: TextEmbedding | None) -> None:
    row.vector_model = get_embedder().model_id
    row.vector = embedding.vector_literal() if embedding else None
    row.sketch = embedding.sketch_literal() if embedding else None
    row.word_sketches = embedding.word_sketches() if embedding else None


def _save(batch: list[M], using: str, *, vectors: bool) -> None:
    # Waiting for one row while holding others could deadlock with an erasure, so locked rows go one by one, after.
    saved = _update(batch, using, vectors, "SKIP LOCKED") if batch else set()
    for row in batch:
        if row.id not in saved:
            _update([row], using, vectors, "")


def _update(batch: list[M], using: str, vectors: bool, skip: str) -> set[object]:
    sql = _SAVE.format(table=batch[0]._meta.db_table, columns=_SAVE_VECTORS if vectors else _SAVE_TERMS, skip=skip)
    columns = {name: [vars(row).get(name) for row in batch] for name in _COLUMNS}
    with connections[using].cursor() as cursor:
        cursor.execute(sql, {**columns, "version": terms.VERSION})
        return {id for (id,) in cursor.fetchall()}
