"""Count a few terms in the terms of many rows, without making a Python object of each."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_HEAD = 8  # bytes of a term that fit one integer
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_HEAD + 1)], np.uint64)


class TermCounter:
    def __init__(self, text: bytes) -> None:
        """Each term has a space on both sides, and a line break ends each row."""
        self.text = text + bytes(_HEAD)
        letters = np.frombuffer(text, np.uint8)
        self.row_ends = np.flatnonzero(letters == ord("\n"))
        self.spaces = np.flatnonzero(letters == ord(" "))
        # A term's first byte and its last. They tell terms apart well in any script, and weed out nearly all.
        self.edges = letters[1:].take(self.spaces[:-1]).astype(np.uint16) << 8 | letters.take(self.spaces[1:] - 1)

    def count(self, terms: Sequence[str]) -> NDArray[np.float64]:
        """How often each row holds each term, with a line for each row."""
        wanted = [term.encode() for term in terms]
        edges = np.zeros(1 << 16, bool)
        edges[[term[0] << 8 | term[-1] for term in wanted]] = True
        likely = np.flatnonzero(edges[self.edges])
        starts = self.spaces[likely] + 1
        heads = np.ndarray(len(self.text) - _HEAD, "<u8", self.text, strides=[1])[starts]
        heads &= _MASKS.take(self.spaces[likely + 1] - starts, mode="clip")
        wanted_heads = np.array([int.from_bytes(term[:_HEAD], "little") for term in wanted], np.uint64)
        which, place = np.divmod(np.flatnonzero(wanted_heads[:, None] == heads), len(heads) or 1)

        starts, whole = starts[place], np.ones(len(which), bool)
        for number, term in enumerate(wanted):
            if len(term) >= _HEAD:
                first, last = which.searchsorted([number, number + 1])
                spaced = term + b" "
                whole[first:last] = [self.text.startswith(spaced, start) for start in starts[first:last].tolist()]
        cells, rows = self.row_ends.searchsorted(starts) * len(terms) + which, len(self.row_ends)
        return np.bincount(cells, whole, rows * len(terms)).astype(np.float64).reshape(rows, len(terms))
