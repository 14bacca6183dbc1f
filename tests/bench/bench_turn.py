"""A whole turn with the local model, beside mem0's open-source library with the same model."""

import argparse
import gc
import importlib
import logging
import os
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Thread
from time import perf_counter, process_time
from types import SimpleNamespace
from typing import Any

from bench_message import LENGTHS, messages_of
from bench_python import use_peers
from bench_search import timed
from conversations import read_sets, sentences
from engines import Mempin

TURNS, WARM_UP, DIMENSIONS = 33, 3, 384
USER = "ana"


@contextmanager
def refusing_server() -> Iterator[str]:
    """Stands where mem0 would find its language model, which `infer=False` never asks."""
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def open_mem0(folder: Path, origin: str, texts: list[str]) -> Any:
    """With its default store, Qdrant in the process, which compares a query with every vector.

    Their values do not change that time, so those of the old memories are random.
    """
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder), "OPENAI_BASE_URL": origin}
    os.environ.pop("OPENROUTER_API_KEY", None)  # It would choose another address.
    logging.getLogger("mem0").setLevel(logging.ERROR)
    sys.path.append(str(Path(__file__).resolve().parents[1] / "meaning"))
    model = importlib.import_module("encoder").onnx_minilm()
    service = {"provider": "openai", "config": {"api_key": "none", "openai_base_url": origin}}
    store = {"path": str(folder / "qdrant"), "embedding_model_dims": DIMENSIONS}
    memory = importlib.import_module("mem0").Memory.from_config(
        {
            "llm": service,
            "embedder": service,
            "vector_store": {"provider": "qdrant", "config": store},
            "history_db_path": str(folder / "history.db"),
        }
    )
    memory.embedding_model = SimpleNamespace(embed=lambda text, _=None: model([text])[0].tolist())
    chance = importlib.import_module("numpy").random.default_rng(1)
    memory.vector_store.insert(
        vectors=chance.normal(size=(len(texts), DIMENSIONS)).tolist(),
        payloads=[{"data": text, "user_id": USER} for text in texts],
        ids=[str(uuid.uuid4()) for _ in texts],
    )
    return memory


def clocked(work: Callable[[], object]) -> tuple[float, float]:
    """Milliseconds by the clock, and of CPU time."""
    clock, cpu = perf_counter(), process_time()
    work()
    return (perf_counter() - clock) * 1000, (process_time() - cpu) * 1000


def take_turn(own: Mempin, peer: Any, question: str, answer: str) -> list[tuple[float, float]]:
    chat = [{"role": "user", "content": question}]
    exchange = [*chat, {"role": "assistant", "content": answer}]

    def recall() -> None:
        if own.call("context", messages=chat, thread=question)["degraded"]:
            raise RuntimeError("the model failed, so recall went by words only")

    steps: list[Callable[[], object]] = [
        partial(peer.search, question, filters={"user_id": USER}),
        partial(peer.add, exchange, user_id=USER, infer=False),
        recall,
        partial(own.call, "capture", messages=chat, answer=answer, thread=question),
    ]
    return [clocked(step) for step in steps]


def report(turns: list[list[tuple[float, float]]]) -> None:
    print(f"{'Medians, ms':<20}{'recall':>8}{'store':>8}{'turn':>8}")
    for clock, title in enumerate(("clock", "CPU")):
        wholes = []
        for name, first in ("mem0", 0), ("mempin", 2):
            recall, store = ([turn[step][clock] for turn in turns] for step in (first, first + 1))
            wholes.append(median(a + b for a, b in zip(recall, store, strict=True)))
            figures = median(recall), median(store), wholes[-1]
            print(f"{name}, {title}".ljust(20) + "".join(f"{ms:8.1f}" for ms in figures))
        print(f"  {wholes[0] / wholes[1]:.1f} times as fast")


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench turn", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds <set>/<conversation>.json")
    parser.add_argument("--memories", type=int, default=10_000, help="default: %(default)s")
    args = parser.parse_args()
    use_peers()
    sets = read_sets(args.folder)
    distinct = sentences({"locomo": sets["locomo"], **sets})[: args.memories]
    asked = [q.text for talk in sets["locomo"] for q in talk.questions]
    answers = [turn.text for turn in sets["locomo"][-1].turns[::-1]]
    with (
        TemporaryDirectory() as folder,
        refusing_server() as origin,
        closing(Mempin(Path(folder, "own.db"), domain=USER, embedder="local")) as own,
    ):
        peer = open_mem0(Path(folder), origin, [turn.text for turn in distinct])
        items = [{"content": t.text, "speaker": "user", "timestamp": t.timestamp} for t in distinct]
        own.call("import", items=items)
        gc.freeze()
        exchanges = list(zip(asked[:: len(asked) // TURNS], answers, strict=False))[:TURNS]
        report([take_turn(own, peer, *exchange) for exchange in exchanges][WARM_UP:])
        peer.vector_store.client.close()
        for length in LENGTHS:
            chats = [[{"role": "user", "text": text}] for text in messages_of(sets, length)]
            taken = median(timed(partial(own.call, "context", messages=chat)) for chat in chats)
            print(f"context for {length:,} characters: {taken * 1000:.1f} ms of CPU time")


if __name__ == "__main__":
    main()
