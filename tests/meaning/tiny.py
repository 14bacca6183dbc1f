"""A model of BERT's kind with random weights, small enough to make for each test."""

import json
import string
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Weights = dict[str, NDArray[np.float32]]

WIDTH, INNER, POSITIONS = 64, 96, 40
PIECES = ["[UNK]", "[CLS]", "[SEP]", ":", *string.ascii_lowercase]
PIECES += [f"##{letter}" for letter in string.ascii_lowercase]
CONFIG: dict[str, Any] = {
    "model_type": "bert",
    "hidden_size": WIDTH,
    "intermediate_size": INNER,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
    "max_position_embeddings": POSITIONS,
}
TOKENIZER = {
    "normalizer": {"type": "BertNormalizer", "lowercase": True},
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
    "model": {
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "vocab": {piece: number for number, piece in enumerate(PIECES)},
    },
}


def tensors(seed: int = 1) -> Weights:
    random = np.random.default_rng(seed)
    shapes: dict[str, tuple[int, ...]] = {
        "embeddings.word_embeddings.weight": (len(PIECES), WIDTH),
        "embeddings.position_embeddings.weight": (POSITIONS, WIDTH),
        "embeddings.token_type_embeddings.weight": (2, WIDTH),
    }
    parts: dict[str, tuple[int, ...]] = {"embeddings.LayerNorm": (WIDTH,)}
    for number in range(CONFIG["num_hidden_layers"]):
        layer = {f"attention.self.{name}": (WIDTH, WIDTH) for name in ("query", "key", "value")} | {
            "attention.output.dense": (WIDTH, WIDTH),
            "attention.output.LayerNorm": (WIDTH,),
            "intermediate.dense": (INNER, WIDTH),
            "output.dense": (WIDTH, INNER),
            "output.LayerNorm": (WIDTH,),
        }
        parts |= {f"encoder.layer.{number}.{name}": shape for name, shape in layer.items()}
    for name, shape in parts.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    return {
        name: random.normal(name.endswith("Norm.weight"), 0.1, shape).astype(np.float32)
        for name, shape in shapes.items()
    }


def safetensors(
    weights: Weights, dtype: str = "F32", edit: Callable[[Any], object] = lambda header: None
) -> bytes:
    header, data = {}, b""
    for name, values in weights.items():
        forms: dict[str, NDArray[Any]] = {
            "F32": values,
            "F16": values.astype(np.float16),
            "BF16": (values.view(np.uint32) >> 16).astype(np.uint16),
        }
        stored = forms[dtype].tobytes()
        offsets = [len(data), len(data) + len(stored)]
        header[name] = {"dtype": dtype, "shape": list(values.shape), "data_offsets": offsets}
        data += stored
    edit(header)
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


def files(changes: Mapping[str, object] | None = None) -> dict[str, bytes]:
    """By name, as bytes. A change is bytes, JSON, or None to leave the file out."""
    usual = {
        "config.json": CONFIG,
        "tokenizer.json": TOKENIZER,
        "model.safetensors": safetensors(tensors()),
    }
    return {
        name: content if isinstance(content, bytes) else json.dumps(content).encode()
        for name, content in {**usual, **(changes or {})}.items()
        if content is not None
    }


def make(folder: Path, changes: Mapping[str, object] | None = None) -> Path:
    for name, content in files(changes).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
