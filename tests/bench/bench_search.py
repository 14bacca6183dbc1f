"""The time to import one large domain, made of every set's sentences, and to search it."""

import argparse
import gc
from collections.abc import Callable
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

from conversations import Turn, questions_in, read_sets, repeated, sentences
from engines import ENGINES, Engine

BATCH = 10_000
QUESTIONS = 200
ROW = 25


def timed(work: Callable[..., object], *args: object) -> float:
    """Seconds of CPU time, over all threads."""
    start = process_time()
    work(*args)
    return process_time() - start


def search_after_write(engine: Engine, turn: Turn, question: str) -> float:
    engine.write(0, turn)
    return timed(engine.search, 0, question)


def search_in_rows(engines: list[Engine], questions: list[str]) -> list[list[float]]:
    """Each engine answers several in a row, with its own code in the processor's caches."""
    times: list[list[float]] = [[] for _ in engines]
    for first in range(0, len(questions), ROW):
        for engine, taken in zip(engines, times, strict=True):
            taken += [timed(engine.search, 0, text) for text in questions[first : first + ROW]]
    return times


def measure(turns: list[Turn], questions: list[str], others: list[str]) -> dict[str, list[float]]:
    """The engines take turns at each step, so that a busy machine slows both alike."""
    batches = [turns[first : first + BATCH] for first in range(0, len(turns), BATCH)]
    with TemporaryDirectory() as folder, ExitStack() as stack:
        engines = [kind(Path(folder, kind.__name__)) for kind in ENGINES]
        for engine in engines:
            stack.callback(engine.close)
        imports = [[timed(engine.add, 0, batch) for engine in engines] for batch in batches]
        searches = [[timed(engine.search, 0, text) for engine in engines] for text in questions]
        in_rows = search_in_rows(engines, others)
        after_writes = [
            [search_after_write(engine, turn, text) for engine in engines]
            for turn, text in zip(cycle(turns), questions)
        ]
    return {
        "import, s": [sum(times) for times in zip(*imports, strict=True)],
        "search p50, ms": [median(times) * 1000 for times in zip(*searches, strict=True)],
        f"{ROW} in a row": [median(times) * 1000 for times in in_rows],
        "after a write": [median(times) * 1000 for times in zip(*after_writes, strict=True)],
    }


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench search", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds <set>/<conversation>.json")
    parser.add_argument("--memories", type=int, default=100_000, help="default: %(default)s")
    args = parser.parse_args()
    sets = read_sets(args.folder)
    if args.memories < 1:
        parser.error("--memories must be at least 1")

    distinct = sentences(sets)
    turns = repeated(distinct, args.memories)
    asked = questions_in(sets)
    step = max(1, len(asked) // QUESTIONS)
    questions, others = asked[::step], asked[step // 2 :: step]
    gc.freeze()  # Or collections would go through this whole corpus on an engine's time.
    figures = measure(turns, questions, others)

    print(f"{args.memories:,} memories of {len(distinct):,} sentences, {len(questions)} questions")
    print(f"{'CPU time':<16}{'FTS5':>8}{'mempin':>8}{'FTS5 / mempin':>15}")
    for name, (peer, own) in figures.items():
        print(f"{name:<16}{peer:>8.2f}{own:>8.2f}{peer / own:>15.2f}")


if __name__ == "__main__":
    main()
