"""Which of the query's terms each row holds, and how much each is worth."""

import numpy as np

from core.providers.embedding import Floats
from core.search import terms
from core.search.candidates import Candidates, Flags, Numbers
from core.search.query import Query

NAME_WEIGHT = 0.1  # a speaker's name in a query means "said by", and seldom "mentions"


class Matches:
    """Arrays have a line for each row, a column for each term of the query, or both."""

    def __init__(self, rows: Candidates, query: Query) -> None:
        self.rows, self.query, size = rows, query, len(query.terms)
        counts = rows.count(
            [*query.terms, *(terms.SPEAKER + term for term in query.terms), terms.ASKS, terms.TELLS_TIME]
        )
        self.exact, said_by = counts[:, :size], counts[:, size:-2]
        self.asks, self.tells_time = counts[:, -2], counts[:, -1]
        self.speaker_named: Numbers = np.minimum(said_by @ np.ones(size), 1)
        self.is_name: Flags = np.ones(len(rows)) @ said_by > 0
        self.document_frequency = rows.document_frequencies(query.terms, self.exact)
        self.fuzzy = np.zeros((len(rows), size))
        if "keyword" not in query.lanes:
            self.exact, self.fuzzy = self.fuzzy, self.exact
        self._update_idf()

    def add_corrections(self, corrections: dict[str, dict[str, float]]) -> None:
        """For a term that no row holds: the terms that may have been meant, and how similar each is."""
        for term, others in corrections.items():
            column, counts = self.query.terms.index(term), self.rows.count(list(others))
            self.fuzzy[:, column] += counts @ list(others.values())
            self.document_frequency[column] = self.rows.document_frequencies(list(others), counts).sum()
            self._update_idf()

    def _update_idf(self) -> None:
        """A term's inverse document frequency is among the reader's own rows."""
        population = self.rows.population
        idf = np.log((population + 1) / (np.minimum(self.document_frequency, population) + 0.5))
        self.idf: Numbers = idf * np.where(self.is_name, NAME_WEIGHT, 1)
        self.counts = self.exact + self.fuzzy

    def coverage(self) -> Numbers:
        """The share of the query's terms that each row holds, with rare ones counting more."""
        covered: Numbers = np.minimum(self.counts, 1) @ self.idf / (self.idf.sum() or 1)
        return covered

    def word_weights(self, words: list[str]) -> Numbers:
        """How much each of these words of the query counts. The weights add up to 1."""
        idf = dict(zip(self.query.terms, self.idf.tolist(), strict=True))
        weights = np.array([max((idf.get(term, 1) for term in terms.terms(word)), default=1) for word in words])
        normalised: Numbers = weights / weights.sum()
        return normalised


def closest_words(vectors: Floats, sketches: list[bytes]) -> Numbers:
    """For each row and each vector, the best cosine with one of the row's words, whose signs alone are stored."""
    dimensions = vectors.shape[1]
    vectors = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9) * dimensions**0.5)
    best = np.zeros((len(sketches), len(vectors)))
    sizes = np.array([len(sketch) for sketch in sketches]) // ((dimensions + 7) // 8)
    if sizes.any():
        packed = np.frombuffer(b"".join(sketches), np.uint8).reshape(sizes.sum(), -1)
        # Unpacking a few words at a time keeps them in the processor's cache.
        blocks = (np.unpackbits(packed[at : at + 256], axis=1, count=dimensions) for at in range(0, len(packed), 256))
        sums = np.concatenate([block.astype(np.float32) @ vectors.T for block in blocks])
        best[sizes > 0] = 2 * np.maximum.reduceat(sums, (np.cumsum(sizes) - sizes)[sizes > 0]) - vectors.sum(axis=1)
    return best
