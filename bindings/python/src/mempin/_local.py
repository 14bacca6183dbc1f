"""all-MiniLM-L6-v2 in this process, for the `local` extra."""

import os
import threading
from collections.abc import Callable
from typing import TypeAlias

from ._errors import InvalidInputError

_MODEL = "all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_FILES = ("tokenizer.json", "onnx/model.onnx")
# The length that the model was trained for.
_MAX_TOKENS = 256

_Model: TypeAlias = Callable[[str], list[float]]

# By folder, so that a memory made for each request does not load the model each time.
_models: dict[str | None, _Model] = {}
# By process, since a fork may copy a lock that is held.
_loading: dict[int, threading.Lock] = {}


def _path(folder: str | None, name: str) -> str:
    if folder is not None:
        return os.path.join(folder, name)
    from huggingface_hub import hf_hub_download

    return str(hf_hub_download(f"Xenova/{_MODEL}", name, revision=_REVISION))


def _load(folder: str | None) -> _Model:
    # Nothing else keeps ONNX Runtime from reporting to its maker as it starts.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import numpy as np
    import onnxruntime  # type: ignore[import-untyped]
    from tokenizers import Tokenizer

    vocabulary, weights = (_path(folder, name) for name in _FILES)
    tokenizer = Tokenizer.from_file(vocabulary)
    tokenizer.padding = tokenizer.truncation = None
    encode = tokenizer.compile().encode
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # A pool of threads would not survive a fork.
    session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])

    def embed(text: str) -> list[float]:
        *tokens, closing = encode(text).ids
        ids = np.array([[*tokens[: _MAX_TOKENS - 1], closing]], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        return list(session.run(None, inputs)[0][0].mean(axis=0).tolist())

    return embed


class _LocalEmbedder:
    model = _MODEL
    # A thread that is killed inside native code aborts the process, and a download should finish.
    finish_at_exit = True

    def __init__(self, folder: str | None) -> None:
        self._folder = folder

    def __call__(self, texts: list[str]) -> list[list[float]]:
        with _loading.setdefault(os.getpid(), threading.Lock()):
            if self._folder not in _models:
                _models[self._folder] = _load(self._folder)
        return [_models[self._folder](text) for text in texts]


def local_embedder(
    folder: str | os.PathLike[str] | None = None,
) -> Callable[[list[str]], list[list[float]]]:
    """all-MiniLM-L6-v2 on this machine, as an `embedder`. It is fetched and loaded when first used.

    `folder` is a copy of Xenova/all-MiniLM-L6-v2, with `tokenizer.json` and `onnx/model.onnx`.
    """
    from importlib.util import find_spec

    for name in ("huggingface_hub", "numpy", "onnxruntime", "tokenizers"):
        if find_spec(name) is None:
            raise ImportError(f'local_embedder needs {name}: pip install "mempin[local]"')
    if folder is None:
        return _LocalEmbedder(None)
    path = os.path.abspath(folder)
    for name in _FILES:
        if not os.path.isfile(os.path.join(path, name)):
            raise InvalidInputError("invalid_option", f"local_embedder finds no {name} in {path}")
    return _LocalEmbedder(path)
