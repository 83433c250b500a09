"""The rows that a search chooses among, as arrays."""

from functools import cached_property
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Indexes = NDArray[np.intp]
Flags = NDArray[np.bool_]

REACH = 2  # how many messages before and after a passage make its context
WIDEST_GAP = 12


class Candidates:
    """All of a reader's rows, or a pool of them. A pool starts with a sample that stands for the rest."""

    def __init__(self, columns: NDArray[np.void], terms: bytes) -> None:
        self.columns = columns  # a record for each row, laid out in scan.py
        self.terms = terms  # each term has a space on both sides; a line break ends each row
        self.are_turns = "seq" in (columns.dtype.names or ())
        self.population = self.sampled = len(columns)
        self.partly_read: set[str] = set()  # terms that rows outside the pool may hold
        self._ends = np.flatnonzero(np.frombuffer(terms, np.uint8) == ord("\n"))
        self._counts: dict[str, Numbers] = {}
        self.lengths = np.diff(self._ends, prepend=-1).astype(np.float64)

    def __len__(self) -> int:
        return len(self.columns)

    def __getitem__(self, column: str) -> Numbers:
        return self.columns[column].astype(np.float64)

    def ids(self, indexes: Indexes) -> list[UUID]:
        return [UUID(bytes=raw) for raw in self.columns["id"][indexes].tolist()]

    def count(self, term: str) -> Numbers:
        """How often each row holds the term."""
        if term not in self._counts:
            needle, places, place = f" {term} ".encode(), [], -1
            while (place := self.terms.find(needle, place + 1)) >= 0:
                places.append(place)
            self._counts[term] = np.bincount(self._ends.searchsorted(places), minlength=len(self)).astype(np.float64)
        return self._counts[term]

    def frequency(self, term: str) -> float:
        """How many of the reader's rows hold the term."""
        held = self.count(term) > 0
        estimate = held[: self.sampled].mean() * self.population if term in self.partly_read else 0
        return float(max(held.sum(), estimate))

    def plus(self, more: "Candidates") -> "Candidates":
        """These rows, and then those of `more` that are new."""
        seen = set(self.columns["id"].tolist())
        new = [index for index, id in enumerate(more.columns["id"].tolist()) if not (id in seen or seen.add(id))]  # type: ignore[func-returns-value]
        lines = more.terms.splitlines(keepends=True)
        both = Candidates(
            np.concatenate([self.columns, more.columns[new]], dtype=self.columns.dtype),
            self.terms + b"".join(lines[index] for index in new),
        )
        both.population, both.sampled, both.partly_read = (
            max(self.population, len(both)),
            self.sampled,
            self.partly_read,
        )
        return both

    @cached_property
    def message(self) -> Indexes:
        """A number for each row's message. Neighbours in a conversation have consecutive numbers."""
        if not self.are_turns:
            return np.arange(len(self))
        sessions = np.unique(self.columns["session"], return_inverse=True)[1].astype(np.int64)
        places, place = np.unique((sessions << 32) + self.columns["seq"], return_inverse=True)
        # Tool calls leave gaps in `seq` between a question and its answer; a wider gap parts the two.
        steps = np.where(np.diff(places, prepend=places[:1]) <= WIDEST_GAP, 1, REACH + 1)
        numbers: Indexes = (np.cumsum(steps) + REACH)[place]
        return numbers

    def beside(self, values: Numbers, offsets: list[int], among: Indexes | slice = slice(None)) -> list[Numbers]:
        """For each offset, the best value in the message that far after each row's own, or else 0.

        `values` has a line for each row of `among`.
        """
        message = self.message[among]
        best = np.zeros((message.max() + REACH + 1, *values.shape[1:]))
        np.maximum.at(best, message, values)
        return [best[message + offset] for offset in offsets]
