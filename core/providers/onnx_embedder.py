"""An ONNX model run in this process, from the Hugging Face cache or a folder."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from core.providers.embedding import Embedder, Embedding, unit
from core.providers.errors import ProviderDown, ProviderError

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

MAX_INPUT_TOKENS = 512
POOLINGS = {"mean": slice(None), "cls": slice(0, 1), "last": slice(-1, None)}
# Indexing leaves the other cores of a large machine to searches.
THREADS = min(4, os.cpu_count() or 1)


class OnnxEmbedder(Embedder):
    def __init__(self, model: str, file: str, pooling: str, document_prefix: str) -> None:
        super().__init__(model, "onnx", file, pooling, document_prefix)
        self.model, self.file, self.pooling = model, file, POOLINGS[pooling]
        self._loading = threading.Lock()
        self._loaded: tuple[CompiledTokenizer, Any] | None = None

    def prepare(self) -> None:
        self._path("tokenizer.json")
        self._path(self.file)

    def embed(self, texts: Sequence[str], *, timeout: float) -> list[Embedding]:
        # Texts never share a batch: a quantised model scales a batch as a whole, so one person's text would shift
        # another's vector. Threads give the same speed.
        if len(texts) == 1:
            return [self._embed(texts[0])]
        self._load()
        with ThreadPoolExecutor(THREADS) as pool:
            return list(pool.map(self._embed, texts))

    def _embed(self, text: str) -> Embedding:
        tokenizer, session = self._load()
        encoding = tokenizer.encode(text, encode_special_tokens=True)
        ids = np.array([encoding.ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        try:
            [states] = session.run(None, {wanted.name: inputs[wanted.name] for wanted in session.get_inputs()})[0]
        except Exception:  # onnxruntime's errors share no base class
            raise ProviderError(f"The embedding model {self.model} could not run on a text.") from None
        if states.ndim == 1:  # the model does its own pooling
            return Embedding(unit(states))
        return Embedding(unit(states[self.pooling].mean(axis=0)), tokenizer.decode_tokens(encoding), states)

    def _load(self) -> tuple["CompiledTokenizer", Any]:
        with self._loading:
            if self._loaded is None:
                self._loaded = self._open(self._path("tokenizer.json"), self._path(self.file))
            return self._loaded

    def _open(self, tokenizer_file: Path, model_file: Path) -> tuple["CompiledTokenizer", Any]:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Its own allocator would keep, for good, what the longest texts once needed.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        try:
            tokenizer = Tokenizer.from_file(tokenizer_file)
            tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_INPUT_TOKENS)
            return tokenizer.compile(), onnxruntime.InferenceSession(model_file, options, ["CPUExecutionProvider"])
        except Exception as error:
            raise ProviderDown(f"The embedding model at {model_file} cannot be loaded: replace its files.") from error

    def _path(self, file: str) -> Path:
        if (folder := Path(self.model).expanduser()).is_absolute():
            if not (folder / file).is_file():
                raise ProviderDown(f"The embedding model's folder {folder} has no {file}: put it there.")
            return folder / file

        from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

        constants.HF_HUB_DISABLE_TELEMETRY = True
        try:
            cached = try_to_load_from_cache(self.model, file)
            return Path(cached if isinstance(cached, str) else hf_hub_download(self.model, file))
        except Exception as error:  # the hub client lets its HTTP library's errors through
            raise ProviderDown(
                f"Could not fetch {file} of the embedding model {self.model}: connect to the internet for the first"
                " start, or set MEMORYHUB_EMBEDDING_MODEL to the full path of a folder that holds the model."
            ) from error
