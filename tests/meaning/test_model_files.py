"""A model's files may be anything. Each fault has a message, and costs little memory."""

import json
import os
import resource
import subprocess

import mempin
import numpy as np
import pytest
import tiny

WORDS = "embeddings.word_embeddings.weight"
WHOLE = tiny.safetensors(tiny.tensors())


def with_header(**entry):
    edited = tiny.safetensors(tiny.tensors(), edit=lambda header: header[WORDS].update(entry))
    return {"model.safetensors": edited}


def with_config(**changes):
    return {"config.json": tiny.CONFIG | changes}


def with_vocabulary(vocabulary):
    model = tiny.TOKENIZER["model"]
    changed = model | {"vocab": model["vocab"] | vocabulary}
    return {"tokenizer.json": tiny.TOKENIZER | {"model": changed}}


NOT_NUMBERS = {name: values * np.nan for name, values in tiny.tensors().items()}
FAULTS = {
    "no config": ({"config.json": None}, "has no config.json"),
    "no weights": ({"model.safetensors": None}, "cannot read model.safetensors"),
    "empty": ({"model.safetensors": b""}, "is cut short"),
    "truncated": ({"model.safetensors": WHOLE[:-100]}, "is cut short"),
    "pointer": ({"model.safetensors": b"version https://git-lfs.example/spec/v1\n"}, "Git LFS"),
    "huge header": ({"model.safetensors": b"\xff" * 64}, "is no safetensors file"),
    "negative offset": (with_header(data_offsets=[-8, 14328]), "the wrong size"),
    "far offset": (with_header(data_offsets=[2**62, 2**62 + 14336]), "is cut short"),
    "huge shape": (with_header(shape=[2**61, 64]), "lacks a tensor of the shape"),
    "integers": (with_header(dtype="I8"), "weights in F32, F16 or BF16"),
    "no numbers": ({"model.safetensors": tiny.safetensors(NOT_NUMBERS)}, "are no numbers"),
    "another kind": (with_config(model_type="mpnet"), "the `model_type` bert"),
    "huge": (with_config(hidden_size=2**40), "at most 512 million weights"),
    "larger than its file": (
        with_config(hidden_size=4096, intermediate_size=4096, num_attention_heads=32),
        "lacks a tensor of the shape",
    ),
    "wider than its file": (with_config(intermediate_size=4096), "has fewer rows"),
    "odd heads": (with_config(num_attention_heads=3), "multiples of 32"),
    "deep JSON": ({"config.json": b"[" * 500_000}, "is not whole JSON"),
    "a page": ({"tokenizer.json": b"<html>Sign in</html>"}, "tokenizer.json is damaged"),
    "half a tokenizer": (
        {"tokenizer.json": json.dumps(tiny.TOKENIZER).encode()[:-40]},
        "tokenizer.json is damaged",
    ),
    "BPE": ({"tokenizer.json": tiny.TOKENIZER | {"normalizer": None}}, "WordPiece or"),
    "an id past the table": (with_vocabulary({"memory": 10**9}), "has fewer rows"),
    "max pooling": ({"1_Pooling/config.json": {"pooling_mode_max_tokens": True}}, "by the mean"),
    "a dense layer": ({"modules.json": [{"type": "models.Dense"}]}, "nothing after the pooling"),
}


def limit_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (100 << 20, 100 << 20))


def pull(folder):
    command = ["mempin", "model", "pull", folder]
    return subprocess.run(
        command, capture_output=True, text=True, check=False, timeout=60, preexec_fn=limit_memory
    )


def test_a_sound_model_fits_under_the_cap(tmp_path):
    assert "is ready" in pull(tiny.make(tmp_path)).stdout


@pytest.mark.parametrize("fault", FAULTS)
def test_the_error_names_the_fault(tmp_path, fault):
    changes, message = FAULTS[fault]
    run = pull(tiny.make(tmp_path, changes))
    assert run.returncode == 1
    assert message in run.stderr
    assert str(tmp_path) in run.stderr


def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tiny.make(tmp_path, {"tokenizer.json": None}) / "tokenizer.json")
    assert "no regular file" in pull(tmp_path).stderr


def test_memories_are_kept_meanwhile_and_a_mended_model_is_used(tmp_path, caplog):
    folder = tiny.make(tmp_path, {"model.safetensors": WHOLE[:-100]})
    with mempin.Memory(path=":memory:", embedder={"local": folder}) as memory:
        memory.write("I like tea")
        assert "model.safetensors is damaged" in caplog.text
        hits = memory.search("tea")
        assert (len(hits), hits.degraded) == (1, True)
        assert "is cut short" in memory.check().problems[0]
        tiny.make(folder)
        assert not memory.search("tea").degraded
        (folder / "model.safetensors").write_bytes(b"")
        assert memory.search("tea").degraded


def test_weights_that_are_written_over_are_not_mixed_with_the_old(tmp_path):
    with mempin.Memory(path=":memory:", embedder={"local": tiny.make(tmp_path)}) as memory:
        memory.write("I like tea")
        tiny.make(tmp_path, {"model.safetensors": tiny.safetensors(tiny.tensors(seed=2))})
        assert memory.search("tea").degraded
        assert "behind the name" in memory.check().problems[0]
