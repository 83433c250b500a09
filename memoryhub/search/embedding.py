"""Embeddings for someone who is waiting."""

import hashlib
import threading
import time

from memoryhub.providers.embedder import Embedder, Embedding

PATIENCE_SECONDS = 3.0
_REUSE_SECONDS = 2.0

# One request often needs the same text twice: facts and then messages, or a new fact and then its neighbours.
_last = threading.local()


def embed_soon(embedder: Embedder, text: str) -> Embedding:
    key = (embedder, hashlib.sha256(text.encode()).digest())
    if getattr(_last, "key", None) != key or time.monotonic() > _last.until:
        [_last.embedding] = embedder.embed([text], timeout=PATIENCE_SECONDS)
        _last.key, _last.until = key, time.monotonic() + _REUSE_SECONDS
    embedding: Embedding = _last.embedding
    return embedding


def forget_last(**_: object) -> None:
    vars(_last).clear()
