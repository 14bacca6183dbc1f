"""BERT in NumPy, in 32-bit floats, from the same files."""

import json
import math
from pathlib import Path

import numpy as np
from encoder import Vectors

erf = np.frompyfunc(math.erf, 1, 1)


def read_tensors(path: Path) -> dict[str, Vectors]:
    data = np.memmap(path, mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    return {
        name: data[start:][slice(*entry["data_offsets"])].view(np.float32).reshape(entry["shape"])
        for name, entry in json.loads(data[8:start].tobytes()).items()
        if entry.get("dtype") == "F32"
    }


class Bert:
    def __init__(self, folder: Path) -> None:
        self.config = json.loads((folder / "config.json").read_text())
        self.tensors = read_tensors(folder / "model.safetensors")

    def linear(self, name: str, x: Vectors) -> Vectors:
        return x @ self.tensors[f"{name}.weight"].T + self.tensors[f"{name}.bias"]

    def norm(self, name: str, x: Vectors) -> Vectors:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-12)
        weight, bias = (self.tensors[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        scaled: Vectors = x * weight + bias
        return scaled

    def attend(self, name: str, x: Vectors) -> Vectors:
        shape = (len(x), self.config["num_attention_heads"], -1)
        parts = (self.linear(f"{name}.{part}", x) for part in ("query", "key", "value"))
        q, k, v = (part.reshape(shape).swapaxes(0, 1) for part in parts)
        scores = q @ k.swapaxes(1, 2) / math.sqrt(q.shape[-1])
        weights = np.exp(scores - scores.max(-1, keepdims=True))
        return (
            np.asarray(weights / weights.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(x.shape)
        )

    def states(self, ids: list[int]) -> Vectors:
        """A row for each token."""
        tables = ("word", ids), ("position", range(len(ids))), ("token_type", [0])
        rows = [
            self.tensors[f"embeddings.{name}_embeddings.weight"][list(at)] for name, at in tables
        ]
        x = self.norm("embeddings", rows[0] + rows[1] + rows[2])
        for number in range(self.config["num_hidden_layers"]):
            at = f"encoder.layer.{number}"
            attended = self.attend(f"{at}.attention.self", x)
            x = self.norm(
                f"{at}.attention.output", x + self.linear(f"{at}.attention.output.dense", attended)
            )
            wide = self.linear(f"{at}.intermediate.dense", x)
            wide = wide * (1 + erf(wide / math.sqrt(2)).astype(np.float32)) / 2
            x = self.norm(f"{at}.output", x + self.linear(f"{at}.output.dense", wide))
        return x
