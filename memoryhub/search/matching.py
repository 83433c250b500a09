"""Which of the query's terms each row holds, and how much each is worth."""

import numpy as np

from memoryhub.providers.embedding import Floats
from memoryhub.search import terms
from memoryhub.search.candidates import Candidates, Numbers
from memoryhub.search.query import Query

NAME_WEIGHT = 0.1  # a speaker's name in a query means "said by", and seldom "mentions"


def rarities(rows: Candidates, query: Query) -> Numbers:
    """Each query term's inverse document frequency, among the reader's own rows."""
    held = np.array([sum(map(rows.frequency, query.respellings.get(term, [term]))) for term in query.terms])
    names = np.array([rows.are_turns and rows.count(terms.SPEAKER + term).any() for term in query.terms], bool)
    rarity: Numbers = np.log((rows.population + 1) / (np.minimum(held, rows.population) + 0.5))
    return rarity * np.where(names, NAME_WEIGHT, 1)


def counts(rows: Candidates, query: Query) -> tuple[Numbers, Numbers]:
    """How often each row holds each query term: as it is, and in another spelling."""
    exact, respelt = np.zeros((2, len(rows), len(query.terms)))
    for column, term in enumerate(query.terms):
        (exact if "keyword" in query.lanes else respelt)[:, column] = rows.count(term)
        for other, likeness in query.respellings.get(term, {}).items():
            respelt[:, column] += likeness * rows.count(other)
    return exact, respelt


def coverage(rows: Candidates, query: Query) -> Numbers:
    """The share of the query's terms that each row holds, with rare ones counting more."""
    exact, respelt = counts(rows, query)
    rarity = rarities(rows, query)
    covered: Numbers = np.minimum(exact + respelt, 1) @ rarity / (rarity.sum() or 1)
    return covered


def named(rows: Candidates, query: Query) -> Numbers:
    return np.minimum(sum((rows.count(terms.SPEAKER + term) for term in query.terms), np.zeros(len(rows))), 1)


def word_shares(rows: Candidates, query: Query, words: list[str]) -> Numbers:
    """How much each of these words of the query counts. The shares add up to 1."""
    rarity = dict(zip(query.terms, rarities(rows, query), strict=True))
    worth = np.array([max((rarity.get(term, 1) for term in terms.terms(word)), default=1) for word in words])
    shares: Numbers = worth / worth.sum()
    return shares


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
