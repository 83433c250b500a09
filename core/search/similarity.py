"""How alike in meaning two texts are, for decisions that a ranking cannot make."""

from collections.abc import Collection, Iterable
from functools import cache

import numpy as np
import orjson
import regex
from django.conf import settings
from django.db.models import QuerySet

from core.providers.embedder import get_embedder
from core.providers.embedding import Floats, unit
from core.providers.errors import ProviderError
from core.search.common_words import STOP_WORDS, WEAK_WORDS
from core.search.embedding import TIMEOUT_SECONDS, TextEmbedding, embed
from core.search.indexing import BATCH_SIZE
from core.search.models import Indexed
from core.search.query import latin_share

# Some embedders find all texts alike. What these have in common is taken as no likeness at all.
UNRELATED = (
    "Could you shorten this paragraph a little?",
    "The ferry leaves the harbour at noon.",
    "User prefers green tea.",
    "Restart the printer and try again.",
    "My violin needs a new string.",
)
MIN_WORDS_TO_TELL = 10  # so many English words have a small one among them
_WORDS = regex.compile(r"\p{L}+(?:'\p{L}+)?")


class Similarity:
    """It remembers each text's vector, so it must not outlive a request or a job."""

    def __init__(self) -> None:
        self.vectors: dict[str, Floats] = {}
        self.word_sketches: dict[str, bytes] = {}
        self.degraded: list[str] = []
        self.baseline = 0.0
        self.readable: dict[str, bool] = {}

    def can_judge(self, text: str) -> bool:
        if text not in self.readable:
            self.readable[text] = not get_embedder().latin_only or is_english(text)
        return self.readable[text] and not self.degraded

    def load(self, rows: QuerySet[Indexed]) -> None:
        """Use the vectors that these rows have already."""
        stored = rows.filter(vector_model=get_embedder().model_id, vector__isnull=False)
        for content, vector, sketches in stored.values_list("content", "vector", "word_sketches"):
            self.vectors[content] = np.array(orjson.loads(vector or "[]"), np.float32)
            self.word_sketches[content] = bytes(sketches or b"")

    def prepare(self, texts: Iterable[str]) -> None:
        """Embed in few calls what is about to be compared."""
        missing = [text for text in dict.fromkeys(texts) if text not in self.vectors]
        if self.degraded or (self.baseline and not missing):
            return
        try:
            self.baseline = baseline(get_embedder().model_id)
            for start in range(0, len(missing), BATCH_SIZE):
                batch = missing[start : start + BATCH_SIZE]
                for text, embedding in zip(batch, embeddings_of(batch), strict=True):
                    self.vectors[text], self.word_sketches[text] = embedding.vector, embedding.word_sketches()
        except ProviderError:
            self.degraded = ["the embedder is unavailable"]

    def between(self, some: Collection[str], others: Collection[str]) -> float:
        """Of the closest pair: about 0 for unrelated texts, and 1 for the same."""
        self.prepare([*some, *others])
        if self.degraded or not some or not others:
            return 0
        left, right = (np.array([self.vectors[text] for text in texts]) for texts in (some, others))
        return (float((left @ right.T).max()) - self.baseline) / (1 - self.baseline)

    def overall(self, some: Collection[str], others: Collection[str]) -> float:
        """As `between`, but of each side as a whole."""
        self.prepare([*some, *others])
        if self.degraded or not some or not others:
            return 0
        left, right = (unit(np.sum([self.vectors[text] for text in texts], axis=0)) for texts in (some, others))
        return (float(left @ right) - self.baseline) / (1 - self.baseline)

    def word_by_word(self, text: str, others: Collection[str]) -> float:
        """How close a word the others have for each of the text's, as "midwife" is to "pregnant". Only a local
        embedder shows its words."""
        self.prepare([text, *others])
        packed = (
            [] if self.degraded else [self.word_sketches[text], b"".join(map(self.word_sketches.__getitem__, others))]
        )
        if not packed or not all(packed):
            return 0
        width = -(-len(self.vectors[text]) // 8)
        left, right = (np.frombuffer(bits, np.uint8).reshape(-1, width) for bits in packed)
        differing = np.bitwise_count(left[:, None] ^ right[None]).sum(axis=2).min(axis=1)
        return float(np.cos(np.pi * differing / len(self.vectors[text])).mean())


def embeddings_of(texts: list[str]) -> list[TextEmbedding]:
    return embed(texts, settings.EMBEDDING_DOCUMENT_PREFIX, TIMEOUT_SECONDS)


@cache
def baseline(model_id: int) -> float:
    vectors = np.array([one.vector for one in embeddings_of(list(UNRELATED))])
    return min(float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean()), 0.99)


def is_english(text: str) -> bool:
    words = _WORDS.findall(text.lower())
    english = sum(word in STOP_WORDS and word not in WEAK_WORDS and word not in ("a", "me") for word in words)
    foreign = sum(word in WEAK_WORDS or not word.isascii() for word in words)
    has_enough = english >= foreign + text.count("¿") and (english > 0 or len(words) < MIN_WORDS_TO_TELL)
    return not words or (has_enough and latin_share(text) >= 0.5)
