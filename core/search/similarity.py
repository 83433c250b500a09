"""How alike in meaning two texts are, for decisions that a ranking cannot make."""

from collections.abc import Collection, Iterable
from functools import cache

import numpy as np
import orjson
import regex
from django.conf import settings
from django.db.models import QuerySet

from core.providers.embedder import get_embedder
from core.providers.embedding import Floats
from core.providers.errors import ProviderError
from core.search.common_words import STOP_WORDS, WEAK_WORDS
from core.search.embedding import TIMEOUT_SECONDS, embed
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
_WORDS = regex.compile(r"\p{L}+(?:'\p{L}+)?")


class Similarity:
    """It remembers each text's vector, so it must not outlive a request or a job."""

    def __init__(self) -> None:
        self.vectors: dict[str, Floats] = {}
        self.degraded: list[str] = []
        self.baseline = 0.0

    def can_judge(self, text: str) -> bool:
        return not self.degraded and (not get_embedder().latin_only or is_english(text))

    def load(self, rows: QuerySet[Indexed]) -> None:
        """Use the vectors that these rows have already."""
        stored = rows.filter(vector_model=get_embedder().model_id, vector__isnull=False)
        for content, vector in stored.values_list("content", "vector"):
            self.vectors[content] = np.array(orjson.loads(vector or "[]"), np.float32)

    def prepare(self, texts: Iterable[str]) -> None:
        """Embed in few calls what is about to be compared."""
        missing = [text for text in dict.fromkeys(texts) if text not in self.vectors]
        try:
            for start in range(0, len(missing) if not self.degraded else 0, BATCH_SIZE):
                batch = missing[start : start + BATCH_SIZE]
                self.vectors |= zip(batch, vectors_of(batch), strict=True)
            self.baseline = baseline(get_embedder().model_id) if not self.degraded else 0
        except ProviderError:
            self.degraded = ["the embedder is unavailable"]

    def between(self, some: Collection[str], others: Collection[str]) -> float:
        """Of the closest pair: about 0 for unrelated texts, and 1 for the same."""
        self.prepare([*some, *others])
        if self.degraded or not some or not others:
            return 0
        left, right = (np.array([self.vectors[text] for text in texts]) for texts in (some, others))
        return (float((left @ right.T).max()) - self.baseline) / (1 - self.baseline)


def vectors_of(texts: list[str]) -> list[Floats]:
    return [one.vector for one in embed(texts, settings.EMBEDDING_DOCUMENT_PREFIX, TIMEOUT_SECONDS)]


@cache
def baseline(model_id: int) -> float:
    vectors = np.array(vectors_of(list(UNRELATED)))
    return min(float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean()), 0.99)


def is_english(text: str) -> bool:
    words = _WORDS.findall(text.lower())
    english = sum(word in STOP_WORDS and word not in WEAK_WORDS and word not in ("a", "me") for word in words)
    foreign = sum(word in WEAK_WORDS or not word.isascii() for word in words)
    return not words or (english >= foreign and latin_share(text) >= 0.5)
