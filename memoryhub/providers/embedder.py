"""Choose the embedder from the settings."""

import os
from functools import lru_cache

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from memoryhub.providers.embedding import Embedder, Embedding
from memoryhub.providers.endpoint_embedder import EndpointEmbedder
from memoryhub.providers.onnx_embedder import POOLINGS, OnnxEmbedder

__all__ = ["Embedder", "Embedding", "get_embedder"]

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


# A forked worker must not share its parent's sockets or locks.
os.register_at_fork(after_in_child=_shared.cache_clear)
