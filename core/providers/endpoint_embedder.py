"""Any OpenAI-compatible embeddings endpoint."""

from collections.abc import Sequence

import numpy as np

from core.providers.embedding import Embedder, Embedding, unit
from core.providers.errors import ProviderError
from core.providers.remote import connect, translated_errors

BATCH = 32  # the smallest limit among common servers
MAX_DIMENSIONS = 16_000  # pgvector's


class EndpointEmbedder(Embedder):
    def __init__(self, base_url: str, model: str, api_key: str, document_prefix: str) -> None:
        # The address is no part of the identity: moving a server must not embed everything again.
        super().__init__(model, "endpoint", document_prefix)
        self.base_url, self.model, self.api_key = base_url, model, api_key

    def prepare(self) -> None:
        """An endpoint needs no files."""

    def embed(self, texts: Sequence[str], *, timeout: float) -> list[Embedding]:
        batches = (texts[start : start + BATCH] for start in range(0, len(texts), BATCH))
        return [embedding for batch in batches for embedding in self._request(batch, timeout)]

    def _request(self, texts: Sequence[str], timeout: float) -> list[Embedding]:
        try:
            with translated_errors():
                reply = connect(self.base_url, self.api_key, 60).embeddings.create(
                    model=self.model, input=list(texts), encoding_format="float", timeout=timeout
                )
            vectors = np.array([item.embedding for item in sorted(reply.data, key=lambda item: item.index or 0)], "f4")
        except (AttributeError, TypeError, ValueError):
            raise ProviderError("The embedding endpoint's reply is not a list of vectors.") from None
        if vectors.ndim != 2 or len(vectors) != len(texts) or vectors.shape[1] > MAX_DIMENSIONS:
            raise ProviderError("The embedding endpoint did not give one vector of a usable size for each text.")
        return [Embedding(unit(vector)) for vector in vectors]
