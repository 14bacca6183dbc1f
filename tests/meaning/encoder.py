"""mempin's encoder through encoder.c, and its peers: `tokenizers` and ONNX Runtime."""

import os
from collections.abc import Callable
from ctypes import CDLL, c_char_p, c_float, c_int, c_size_t, c_uint32, c_void_p
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FILES = ("config.json", "tokenizer.json", "sentence_bert_config.json", "model.safetensors")
LIBRARY = Path(__file__).resolve().parents[2] / "build/tests/libtest_encoder.so"
Vectors = NDArray[np.float32]


def folder_of(repository: str) -> Path:
    (folder,) = {Path(hf_hub_download(repository, name)).parent for name in FILES}
    return folder


class Encoder:
    def __init__(self, folder: Path, slower: int = 0) -> None:
        self.c = CDLL(str(LIBRARY))
        self.c.encoder_load.restype, self.c.encoder_load.argtypes = c_void_p, [c_char_p, c_int]
        self.c.encoder_error.restype = self.c.encoder_kernels.restype = c_char_p
        for function in (self.c.encoder_tokenize, self.c.encoder_embed):
            function.restype, function.argtypes = c_size_t, [c_void_p, c_char_p, c_size_t, c_void_p]
        self.model = self.c.encoder_load(bytes(folder), slower)
        if not self.model:
            raise ValueError(self.c.encoder_error().decode())
        self.kernels = self.c.encoder_kernels(c_void_p(self.model)).decode()

    def tokenize(self, text: str) -> list[int]:
        data, ids = text.encode(), (c_uint32 * 512)()
        return list(ids[: self.c.encoder_tokenize(self.model, data, len(data), ids)])

    def embed(self, text: str) -> Vectors:
        data, vector = text.encode(), (c_float * 1024)()
        width = self.c.encoder_embed(self.model, data, len(data), vector)
        return np.frombuffer(memoryview(vector), np.float32, int(width))


def reference_tokenizer(folder: Path, most: int) -> Callable[[str], list[int]]:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.padding = tokenizer.truncation = None
    encode = tokenizer.compile().encode

    def tokenize(text: str) -> list[int]:
        *ids, closing = encode(text).ids
        return [*ids[: most - 1], closing]

    return tokenize


def onnx_minilm(file: str = "model.onnx", pooled: int = 256) -> Callable[[list[str]], Vectors]:
    """On one thread. The texts of a batch must be of one length."""
    # Before the import, which is when ONNX Runtime would first report home.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime  # type: ignore[import-untyped]

    tokenize = reference_tokenizer(folder_of(ENGLISH), 256)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    weights = hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{file}")
    session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])

    def embed(texts: list[str]) -> Vectors:
        ids = np.array([tokenize(text) for text in texts], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return np.asarray(session.run(None, inputs)[0][:, :pooled].mean(axis=1))

    return embed
