"""A model of BERT's kind with random weights, small enough to make for each test."""

import json
import string

import numpy as np

WIDTH, INNER, POSITIONS = 64, 96, 40
PIECES = ["[UNK]", "[CLS]", "[SEP]", ":", *string.ascii_lowercase]
PIECES += [f"##{letter}" for letter in string.ascii_lowercase]
CONFIG = {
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


def tensors(seed=1):
    random = np.random.default_rng(seed)
    shapes = {
        "embeddings.word_embeddings.weight": (len(PIECES), WIDTH),
        "embeddings.position_embeddings.weight": (POSITIONS, WIDTH),
        "embeddings.token_type_embeddings.weight": (2, WIDTH),
    }
    parts = {"embeddings.LayerNorm": (WIDTH,)}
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
        name: np.float32(random.normal(name.endswith("Norm.weight"), 0.1, shape))
        for name, shape in shapes.items()
    }


def safetensors(weights, dtype="F32", edit=lambda header: None):
    header, data = {}, b""
    for name, values in weights.items():
        stored = {
            "F32": values,
            "F16": np.float16(values),
            "BF16": np.uint16(values.view(np.uint32) >> 16),
        }[dtype].tobytes()
        offsets = [len(data), len(data) + len(stored)]
        header[name] = {"dtype": dtype, "shape": list(values.shape), "data_offsets": offsets}
        data += stored
    edit(header)
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


def files(changes=None):
    """By name, as bytes. A change is bytes, JSON, or None to leave the file out."""
    usual = {
        "config.json": CONFIG,
        "tokenizer.json": TOKENIZER,
        "model.safetensors": safetensors(tensors()),
    }
    return {
        name: content if isinstance(content, bytes) else json.dumps(content).encode()
        for name, content in (usual | (changes or {})).items()
        if content is not None
    }


def make(folder, changes=None):
    for name, content in files(changes).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
