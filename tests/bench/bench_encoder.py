"""The core's sentence encoder beside ONNX Runtime, with all-MiniLM-L6-v2."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from engines import LIBRARY

sys.path.append(str(Path(__file__).resolve().parents[1] / "meaning"))
from encoder import ENGLISH, Encoder, folder_of, onnx_minilm
from huggingface_hub import hf_hub_download

PROGRAM = LIBRARY.with_name("mempin")
QUESTION = "Which editor do I use?"
WORDS = ("house", "green", "people", "running", "water", "after", "music")
PEER = f"""import sys, numpy, onnxruntime, tokenizers
ids = numpy.array([tokenizers.Tokenizer.from_file(sys.argv[1]).compile().encode({QUESTION!r}).ids])
inputs = {{"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}}
onnxruntime.InferenceSession(sys.argv[2]).run(None, inputs)"""
# From a small process, since a child's peak counts what it was forked from.
PEAK = """import os, sys
print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2].ru_maxrss)"""


def text_of(tokens: int) -> str:
    return " ".join(WORDS[i % len(WORDS)] for i in range(tokens - 2))


def race(
    works: Mapping[str, Callable[[], object]], rounds: int, clock: Callable[[], float]
) -> dict[str, float]:
    """Medians in milliseconds. They take turns, so that all meet the same noise."""
    times: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(rounds):
        for name, work in works.items():
            start = clock()
            work()
            times[name].append((clock() - start) * 1000)
    return {name: median(each) for name, each in times.items()}


def run(*command: str | Path, cores: set[int] | None = None) -> str:
    pin = ["taskset", "-c", ",".join(map(str, cores))] if cores else []
    return subprocess.run([*pin, *command], capture_output=True, text=True, check=True).stdout


def one_thread(slower: int) -> None:
    own = Encoder(folder_of(ENGLISH), slower)
    peers = {"fp32": onnx_minilm(), "int8": onnx_minilm("model_quantized.onnx")}

    def embed(texts: list[str]) -> object:
        return list(map(own.embed, texts))

    print(f"One thread, {own.kernels}: ms of CPU time, and each peer's time over mempin's")
    for count, tokens in ((1, 12), (1, 64), (1, 256), (32, 12), (32, 64)):
        texts = [text_of(tokens)] * count
        works = {name: partial(work, texts) for name, work in {"own": embed, **peers}.items()}
        ms = race(works, 31 if count == 1 else 5, process_time)
        ratios = "".join(f"  {p} {ms[p]:6.1f} ({ms[p] / ms['own']:.2f})" for p in peers)
        print(f"{count:>2} x {tokens:>3} tokens  mempin {ms['own']:6.1f}{ratios}")


def whole_process(folder: Path) -> None:
    store: list[str | Path] = [PROGRAM, "--path", folder / "store.db"]
    run(*store, "--embedder", "local", "write", "I switched to Neovim")
    if "Neovim" not in run(*store, "search", QUESTION):
        raise SystemExit("the search did not go by meaning")
    files = (
        folder_of(ENGLISH) / "tokenizer.json",
        hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"),
    )
    works = {
        "own": partial(run, *store, "search", QUESTION),
        "peer": partial(run, sys.executable, "-c", PEER, *files),
    }
    ms = race(works, 11, perf_counter)
    print(f"A new process to its first hit: {ms['own']:.0f} ms; Python with ONNX Runtime to a")
    print(f"vector: {ms['peer']:.0f} ms ({ms['peer'] / ms['own']:.1f})")
    peak = run(sys.executable, "-S", "-c", PEAK, *store, "search", QUESTION).split()[-1]
    print(f"Its peak memory: {int(peak) / 1024:.0f} MiB")

    facts = folder / "facts.txt"
    facts.write_text("".join(f"- {number} {text_of(30)}\n" for number in range(600)))
    importing = partial(run, PROGRAM, "--path", ":memory:", "--embedder", "local", "import", facts)
    cores = sorted(os.sched_getaffinity(0))
    ms = race({str(n): partial(importing, cores=set(cores[:n])) for n in (1, 2)}, 3, perf_counter)
    print(
        f"An import: {ms['1']:.0f} ms on one core, {ms['2']:.0f} on two ({ms['1'] / ms['2']:.2f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench encoder", description=__doc__)
    parser.add_argument(
        "--slower", type=int, default=0, help="skip this many of the fastest kernels"
    )
    one_thread(parser.parse_args().slower)
    with TemporaryDirectory() as folder:
        whole_process(Path(folder))


if __name__ == "__main__":
    main()
