"""The encoder against its references: Hugging Face's tokenizers, and BERT in NumPy."""

import platform
import random
import subprocess
from itertools import count
from pathlib import Path

import numpy as np
import pytest
import tiny
from encoder import ENGLISH, MULTILINGUAL, Encoder, folder_of, onnx_minilm, reference_tokenizer
from reference import Bert

CORE = Path(__file__).parents[2] / "core/src"
MOST_TOKENS = {ENGLISH: 256, MULTILINGUAL: 128}
TEXTS = [
    "memory",
    "I switched to Neovim",
    "Which editor do I use?",
    "user: We moved to Porto last week, and the children start school on Monday. Any tips?",
    "Mi hermana vive en Sevilla y trabaja en un hospital.",
    "Größere Übungen fallen mir schwer; naïve café-Besuche nicht.",
    "Я люблю зелёный чай, а моя сестра предпочитает кофе.",
    "我对花生过敏。東京に住んでいます。저는 서울에 살아요.",
    "أعيش في القاهرة منذ عام ٢٠١٩ · मुझे चाय पसंद है · ฉันชอบกาแฟ · Μένω στην Αθήνα",
    "def f(x): return x**2  # don't ship v1.2.3-rc.4 👩‍👩‍👧 🇵🇹",
    "The committee met again to go over the budget, which nobody had read. " * 30,
]
SCRIPTS = [
    (0x01, 0x7F),
    (0xA0, 0x24F),
    (0x300, 0x36F),
    (0x391, 0x3A1),
    (0x3A3, 0x3CE),
    (0x400, 0x45F),
    (0x5D0, 0x5EA),
    (0x621, 0x652),
    (0x901, 0x939),
    (0xE01, 0xE3A),
    (0x1E00, 0x1EF9),
    (0x2000, 0x2046),
    (0x3041, 0x3096),
    (0x4E00, 0x5FFF),
    (0xAC00, 0xD7A3),
    (0xFB00, 0xFB06),
    (0xFF01, 0xFF9F),
    (0x1F600, 0x1F64F),
]


def seeded_texts():
    chance = random.Random(15)
    words = " ".join(TEXTS).split()

    def word():
        if chance.random() < 0.5:
            return chance.choice(words)
        first, last = chance.choice(SCRIPTS)
        return "".join(chr(chance.randint(first, last)) for _ in range(chance.randint(1, 7)))

    for _ in range(3000):
        yield "".join(
            word() + chance.choice(["", " ", " ", "  ", "\n"]) for _ in range(chance.randint(1, 12))
        )


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def with_each_kernel(folder):
    for slower in count():
        yield (encoder := Encoder(folder, slower))
        if encoder.kernels == "plain C":
            return


@pytest.mark.parametrize("model", MOST_TOKENS)
def test_token_ids_are_hugging_faces(model):
    folder = folder_of(model)
    own, theirs = Encoder(folder).tokenize, reference_tokenizer(folder, MOST_TOKENS[model])
    texts = [*TEXTS, "", " ", "a" * 101, *seeded_texts()]
    assert [text for text in texts if own(text) != theirs(text)] == []


def test_a_special_token_in_a_text_is_text():
    tokenize = Encoder(folder_of(ENGLISH)).tokenize
    assert tokenize("a [SEP] b") == tokenize("a [ sep ] b")


@pytest.mark.parametrize("model", MOST_TOKENS)
def test_every_kernel_gives_the_models_vectors(model):
    folder = folder_of(model)
    bert, tokenize = Bert(folder), reference_tokenizer(folder, MOST_TOKENS[model])
    expected = [bert.states(tokenize(text)).mean(axis=0) for text in TEXTS]
    for encoder in with_each_kernel(folder):
        assert min(map(cosine, map(encoder.embed, TEXTS), expected)) >= 0.999, encoder.kernels


def test_onnx_runtime_agrees():
    own, theirs = Encoder(folder_of(ENGLISH)), onnx_minilm()
    assert min(cosine(own.embed(text), theirs([text])[0]) for text in TEXTS) >= 0.999


@pytest.mark.parametrize("dtype", ["F32", "F16", "BF16"])
@pytest.mark.parametrize("pooling", ["cls_token", "mean_tokens"])
def test_a_models_own_pooling_and_numbers(tmp_path, dtype, pooling):
    renamed = {
        "bert."
        + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): values
        for name, values in tiny.tensors().items()
    }
    changes = {
        "model.safetensors": tiny.safetensors(renamed, dtype),
        "1_Pooling/config.json": {f"pooling_mode_{pooling}": True},
    }
    encoder = Encoder(tiny.make(tmp_path / "changed", changes))
    states = Bert(tiny.make(tmp_path / "plain")).states(encoder.tokenize("some words"))
    first, mean = (cosine(encoder.embed("some words"), v) for v in (states[0], states.mean(axis=0)))
    assert (first > 0.999, mean > 0.999) == (pooling == "cls_token", pooling == "mean_tokens")


def compare_kernels(folder, compiler, *runner):
    sources = [Path(__file__).with_name("kernels.c"), *(CORE / "encoder/kernels").glob("*.c")]
    flags = ["-O2", "-static", "-D_GNU_SOURCE", f"-I{CORE}"]
    subprocess.run([compiler, *flags, *sources, "-lm", "-o", folder / "kernels"], check=True)
    run = subprocess.run([*runner, folder / "kernels"], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout
    return run.stdout.splitlines()


def test_this_processors_kernels_agree_with_plain_c(tmp_path):
    assert compare_kernels(tmp_path, "cc")


def test_neon_agrees_with_plain_c(tmp_path):
    is_native = platform.machine() == "aarch64"
    tools = ["cc"] if is_native else ["aarch64-linux-gnu-gcc", "qemu-aarch64"]
    assert compare_kernels(tmp_path, *tools) == ["NEON"]
