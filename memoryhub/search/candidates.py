"""The rows that a search chooses among, as arrays."""

from dataclasses import dataclass, field
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Indexes = NDArray[np.intp]
Flags = NDArray[np.bool_]


@dataclass
class Candidates:
    """Rows are in no particular order."""

    columns: NDArray[np.void]  # a record for each row; see `scan.COLUMNS`
    terms: bytes  # each row's terms with a space on both sides, and a line break between rows
    population: int  # how many rows the reader has; more than are here, if this is a pool
    frequencies: dict[str, float] = field(default_factory=dict)  # for a pool: how many of those hold each term

    def __post_init__(self) -> None:
        self._ends = np.append(np.flatnonzero(np.frombuffer(self.terms, np.uint8) == ord("\n")), len(self.terms))
        self.lengths = np.diff(self._ends, prepend=0).astype(np.float64)
        self.are_turns = "seq" in (self.columns.dtype.names or ())

    def __len__(self) -> int:
        return len(self.columns)

    def __getitem__(self, column: str) -> Numbers:
        return self.columns[column].astype(np.float64)

    def ids(self, indexes: Indexes) -> list[UUID]:
        return [UUID(bytes=raw) for raw in self.columns["id"][indexes].tolist()]

    def count(self, term: str) -> Numbers:
        """How often each row holds the term."""
        needle, places = f" {term} ".encode(), []
        place = self.terms.find(needle)
        while place >= 0:
            places.append(place)
            place = self.terms.find(needle, place + 1)
        return np.bincount(np.searchsorted(self._ends, places), minlength=len(self)).astype(np.float64)
