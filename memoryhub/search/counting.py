"""Count a few terms in the terms of many rows, without making a Python object of each."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_HEAD = 8  # bytes of a term that fit one integer
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_HEAD + 1)], np.uint64)
_SLOT_BITS = 14


class TermCounter:
    def __init__(self, text: bytes) -> None:
        """Each term has a space on both sides, and a line break ends each row."""
        self.text = text + bytes(_HEAD)
        letters = np.frombuffer(text, np.uint8)
        self.row_ends = np.flatnonzero(letters == ord("\n"))
        spaces = np.flatnonzero(letters == ord(" "))
        self.starts = spaces[:-1] + 1
        heads = np.ndarray(len(text), "<u8", self.text, strides=[1])[self.starts]
        self.heads = heads & _MASKS.take(spaces[1:] - self.starts, mode="clip")
        self.slots = _slots(self.heads)

    def count(self, terms: Sequence[str]) -> NDArray[np.float64]:
        """How often each row holds each term, with a line for each row."""
        wanted = [term.encode() for term in terms]
        heads = np.array([int.from_bytes(term[:_HEAD], "little") for term in wanted], np.uint64)
        taken = np.zeros(1 << _SLOT_BITS, bool)
        taken[_slots(heads)] = True
        likely = np.flatnonzero(taken[self.slots])
        which, place = np.nonzero(heads[:, None] == self.heads[likely])
        starts, whole = self.starts[likely[place]], np.ones(len(which), bool)
        for number, term in enumerate(wanted):
            if len(term) >= _HEAD:
                first, last = which.searchsorted([number, number + 1])
                spaced = term + b" "
                whole[first:last] = [self.text.startswith(spaced, start) for start in starts[first:last].tolist()]
        cells = self.row_ends.searchsorted(starts) * len(terms) + which
        rows = len(self.row_ends)
        return np.bincount(cells, whole, rows * len(terms)).astype(np.float64).reshape(rows, len(terms))


def _slots(heads: NDArray[np.uint64]) -> NDArray[np.intp]:
    return ((heads * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - _SLOT_BITS)).view(np.intp)
