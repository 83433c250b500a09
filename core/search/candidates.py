"""The rows that a search chooses among, as arrays."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.search.counting import TermCounter
from core.search.layout import Layout

Numbers = NDArray[np.float64]
Indexes = NDArray[np.intp]
Flags = NDArray[np.bool_]

CONTEXT_RADIUS = 2  # how many messages before and after a passage make its context
MAX_GAP = 12  # between the positions of neighbours


class Candidates:
    """All of a reader's rows, or a pool of them. A pool starts with a sample, which gives the word statistics."""

    def __init__(self, layout: Layout, columns: NDArray[np.void], terms: bytes) -> None:
        self.layout = layout
        self.columns = columns  # a record for each row: the layout's columns, and `cosine`
        self.terms = terms  # as a TermCounter takes them
        self.population = self.sample_size = len(columns)
        # For each rare term, the limit on its look-up. If the pool has fewer rows with the term, it has them all.
        self.term_limits: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.columns)

    def __getitem__(self, column: str) -> Numbers:
        return self.columns[column].astype(np.float64)

    def ids(self, indexes: Indexes) -> list[bytes]:
        ids: list[bytes] = self.columns["id"][indexes].tolist()
        return ids

    @cached_property
    def _counter(self) -> TermCounter:
        return TermCounter(self.terms)

    @cached_property
    def lengths(self) -> Numbers:
        return np.diff(self._counter.row_ends, prepend=-1).astype(np.float64)

    def count(self, terms: Sequence[str]) -> Numbers:
        """How often each row holds each term, with a line for each row."""
        return self._counter.count(terms)

    def document_frequencies(self, terms: Sequence[str], counts: Numbers) -> Numbers:
        """How many of the reader's rows hold each term."""
        in_pool: Numbers = np.count_nonzero(counts, axis=0).astype(np.float64)
        if self.population == len(self):
            return in_pool
        estimate = np.count_nonzero(counts[: self.sample_size], axis=0) * self.population / self.sample_size
        is_partial = in_pool >= np.array([self.term_limits.get(term, 0) for term in terms])
        return np.where(is_partial, np.maximum(in_pool, estimate), in_pool)

    def union(self, other: "Candidates") -> "Candidates":
        """These rows, and then those of `other` that are new."""
        columns = np.concatenate([self.columns, other.columns], dtype=self.columns.dtype)
        firsts = np.sort(np.unique(_as_numbers(columns["id"]), return_index=True)[1])
        lines = other.terms.splitlines(keepends=True)
        added = b"".join([lines[index] for index in (firsts[len(self) :] - len(self)).tolist()])
        merged = Candidates(self.layout, columns[firsts], self.terms + added)
        merged.population, merged.sample_size = max(self.population, len(merged)), self.sample_size
        merged.term_limits = self.term_limits
        return merged

    @cached_property
    def message(self) -> Indexes:
        """A number for each row's message. Neighbours in a conversation have consecutive numbers."""
        if not self.layout.has_neighbours:
            return np.arange(len(self))
        places = _as_numbers(self.columns["group"]) + self.columns["position"]  # random, so groups lie far apart
        order = np.argsort(places)
        gaps = np.diff(places[order], prepend=places[order[:1]]).view(np.uint64)
        # Tool calls leave gaps in position between a question and its answer; a wider gap parts the two.
        numbers = np.empty_like(order)
        numbers[order] = np.cumsum(np.where(gaps <= MAX_GAP, gaps > 0, CONTEXT_RADIUS + 1)) + CONTEXT_RADIUS
        return numbers

    def neighbour_values(self, values: Numbers, offsets: list[int], among: Indexes | slice = slice(None)) -> Numbers:
        """For each offset, the best value in the message that far after each row's own, or else 0.

        `values` has a line for each row of `among`.
        """
        message, width = self.message[among], values.shape[1]
        best = np.zeros((message.max() + CONTEXT_RADIUS + 1, width))
        np.maximum.at(best.ravel(), (message[:, None] * width + np.arange(width)).ravel(), values.ravel())
        return best.take(np.add.outer(offsets, message), axis=0)


def _as_numbers(ids: NDArray[np.void]) -> NDArray[np.int64]:
    halves = np.ascontiguousarray(ids).view(np.int64)
    return halves[::2] * 0x1E3779B97F4A7C15 + halves[1::2]
