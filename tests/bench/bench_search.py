"""The time to import one large domain, made by repeating a set's turns, and to search it."""

import argparse
from contextlib import closing
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

from conversations import Turn, read_sets
from engines import ENGINES, Engine

BATCH = 10_000
QUESTIONS = 200


def measure(kind: type[Engine], turns: list[Turn], questions: list[str]) -> tuple[float, float]:
    """Seconds to import, and median milliseconds to search, in CPU time over all threads."""
    with TemporaryDirectory() as folder, closing(kind(Path(folder, "store.db"))) as engine:
        start = process_time()
        for first in range(0, len(turns), BATCH):
            engine.add(0, turns[first : first + BATCH])
        importing = process_time() - start
        searching = []
        for question in questions:
            start = process_time()
            engine.search(0, question)
            searching.append(process_time() - start)
    return importing, median(searching) * 1000


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench search", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds <set>/<conversation>.json")
    parser.add_argument("--set", default="locomo", help="default: %(default)s")
    parser.add_argument("--memories", type=int, default=100_000, help="default: %(default)s")
    args = parser.parse_args()
    sets = read_sets(args.folder)
    if args.set not in sets:
        parser.error(f"--set must be one of: {', '.join(sets)}")
    if args.memories < 1:
        parser.error("--memories must be at least 1")

    source = cycle([turn for conversation in sets[args.set] for turn in conversation.turns])
    turns = [replace(next(source), ref=str(number)) for number in range(args.memories)]
    questions = [q.text for conversation in sets[args.set] for q in conversation.questions]
    questions = questions[:: max(1, len(questions) // QUESTIONS)]
    peers, ours = (measure(kind, turns, questions) for kind in ENGINES)

    print(f"{args.memories:,} memories, {len(questions)} questions")
    print(f"{'CPU time':<16}{'FTS5':>8}{'mempin':>8}{'FTS5 / mempin':>15}")
    for name, peer, own in zip(("import, s", "search p50, ms"), peers, ours, strict=True):
        print(f"{name:<16}{peer:>8.2f}{own:>8.2f}{peer / own:>15.2f}")


if __name__ == "__main__":
    main()
