"""From a row's or a query's text to the vectors that are stored and compared."""

import hashlib
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import orjson

from core.providers.embedder import get_embedder
from core.providers.embedding import Embedding, Floats, unit
from core.search.common_words import STOP_WORDS
from core.search.passages import split

TIMEOUT_SECONDS = 3.0
MAX_SKETCH_BITS = 2048  # it must fit an entry of an index
_REUSE_SECONDS = 2.0

# One request often needs the same text twice: facts and then messages, or a new fact and then its neighbours.
_last = threading.local()


@dataclass(frozen=True)
class TextEmbedding:
    model_id: int
    vector: Floats
    # The words that carry meaning and a vector for each. There are none if the embedder hides its tokens.
    words: list[str]
    word_vectors: Floats
    known_words: frozenset[str]  # those that the model has a token for, so they are no typos

    def vector_literal(self) -> str:
        return orjson.dumps(self.vector, option=orjson.OPT_SERIALIZE_NUMPY).decode()

    def sketch_literal(self) -> str:
        return np.where(self.vector[:MAX_SKETCH_BITS] > 0, b"1", b"0").tobytes().decode()

    def word_sketches(self) -> bytes:
        return np.packbits(self.word_vectors > 0, axis=1).tobytes()


def embed(texts: Sequence[str], prefix: str, timeout: float) -> list[TextEmbedding]:
    """A text too long for the embedder gets the mean vector of its passages, and the words of them all."""
    embedder = get_embedder()
    parts = [split(text) or ["."] for text in texts]
    inputs = [f"{prefix} {part}".strip() for passages in parts for part in passages]
    embeddings = iter(embedder.embed(inputs, timeout=timeout))
    return [_combined(embedder.model_id, list(islice(embeddings, len(passages)))) for passages in parts]


def embed_interactive(text: str, prefix: str) -> TextEmbedding:
    """For a request that is waiting: the timeout is short, and a text that was just embedded is reused."""
    key = (get_embedder(), prefix, hashlib.sha256(text.encode()).digest())
    if getattr(_last, "key", None) != key or time.monotonic() > _last.until:
        [_last.embedding] = embed([text], prefix, TIMEOUT_SECONDS)
        _last.key, _last.until = key, time.monotonic() + _REUSE_SECONDS
    embedding: TextEmbedding = _last.embedding
    return embedding


def forget_last(**_: object) -> None:
    vars(_last).clear()


def _combined(model_id: int, embeddings: list[Embedding]) -> TextEmbedding:
    vector = unit(np.sum([embedding.vector for embedding in embeddings], axis=0))
    words = [word for embedding in embeddings for word in _words(embedding)]
    vectors = np.array([vector for _, vector in words], np.float32).reshape(len(words), len(vector))
    known = frozenset(token.lstrip("▁Ġ").lower() for embedding in embeddings for token in embedding.tokens)
    return TextEmbedding(model_id, vector, [word for word, _ in words], vectors, known)


def _words(embedding: Embedding) -> list[tuple[str, Floats]]:
    if embedding.token_vectors is None:
        return []
    words: list[tuple[str, Floats]] = []
    for token, vector in zip(embedding.tokens, embedding.token_vectors, strict=True):
        if token.startswith("##") and words:  # WordPiece's mark for the rest of a word
            words[-1] = (words[-1][0] + token[2:], words[-1][1] + vector)
        else:
            words.append((token.lstrip("▁Ġ").lower(), vector))
    return [(word, vector) for word, vector in words if word.isalnum() and word not in STOP_WORDS]
