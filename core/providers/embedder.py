"""Choose the embedder from the settings."""

import sys
from contextlib import suppress
from functools import lru_cache

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from core.providers.embedding import Embedder, Embedding
from core.providers.endpoint_embedder import EndpointEmbedder
from core.providers.errors import ProviderError
from core.providers.onnx_embedder import POOLINGS, OnnxEmbedder

__all__ = ["Embedder", "Embedding", "get_embedder", "load_before_forking"]

DEFAULT_MODEL, DEFAULT_FILE = "Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"
DEFAULT_ENDPOINT_MODEL = "text-embedding-3-small"


def get_embedder() -> Embedder:
    prefix = settings.EMBEDDING_DOCUMENT_PREFIX
    if settings.EMBEDDING_BASE_URL:
        model = settings.EMBEDDING_MODEL or DEFAULT_ENDPOINT_MODEL
        return _shared(EndpointEmbedder, settings.EMBEDDING_BASE_URL, model, settings.EMBEDDING_API_KEY, prefix)
    if settings.EMBEDDING_POOLING not in POOLINGS:
        raise ImproperlyConfigured(f"MEMORYHUB_EMBEDDING_POOLING must be one of: {', '.join(POOLINGS)}.")
    model = settings.EMBEDDING_MODEL or DEFAULT_MODEL
    file = settings.EMBEDDING_FILE or (DEFAULT_FILE if model == DEFAULT_MODEL else "onnx/model.onnx")
    return _shared(OnnxEmbedder, model, file, settings.EMBEDDING_POOLING, prefix)


@lru_cache(maxsize=2)
def _shared(kind: type[Embedder], *arguments: str) -> Embedder:
    return kind(*arguments)


def load_before_forking() -> None:
    """Workers that are forked afterwards share one copy of a local model. If it is missing, their jobs will say so."""
    embedder = get_embedder()
    # Only on Linux: elsewhere, the model's libraries may not survive a fork.
    if sys.platform == "linux" and isinstance(embedder, OnnxEmbedder):
        with suppress(ProviderError):
            embedder.embed(["hello"], timeout=0)
