"""What every embedder gives and promises."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.providers.errors import ProviderError

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Embedding:
    vector: Floats  # of length 1
    # Only a local model shows its tokens: their spellings, and a vector for each.
    tokens: Sequence[str] = ()
    token_vectors: Floats | None = None


class Embedder(ABC):
    def __init__(self, model: str, *details: str) -> None:
        # The default model's family finds any two texts in a foreign script alike.
        self.latin_only = "all-minilm" in model.lower()
        # Vectors may be compared only when this number is the same.
        self.model_id = int.from_bytes(hashlib.sha256(repr((model, *details)).encode()).digest()[:7]) + 1

    @abstractmethod
    def prepare(self) -> None:
        """Fetch whatever is needed, without loading it."""

    @abstractmethod
    def embed(self, texts: Sequence[str], *, timeout: float) -> list[Embedding]:
        """Embed texts of passage length, in order. Raises ProviderDown or ProviderError."""


def unit(vector: Floats) -> Floats:
    length = float(np.linalg.norm(vector))
    if not 0 < length < np.inf:
        raise ProviderError("The embedder gave a vector that is empty, zero or not finite.")
    return vector / length
