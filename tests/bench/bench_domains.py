"""`search` and `recent` with no pin over many domains, beside one FTS5 table that has none."""

import argparse
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bench_search import timed
from conversations import questions_in, read_sets, repeated, sentences
from engines import HITS, Fts5, Mempin

SIZES = (10_000, 100_000)
BATCH, CALLS = 10_000, 7


def search(engine: Mempin, question: str) -> str:
    try:
        engine.call("search", query=question, limit=HITS)
    except RuntimeError as refusal:
        return str(refusal)
    return ""


def newest(peer: Fts5) -> object:
    sql = f"SELECT ref, text FROM d0 ORDER BY timestamp DESC LIMIT {HITS}"
    return peer.db.execute(sql).fetchall()


def report(name: str, peer: list[Callable[[], object]], own: list[Callable[[], object]]) -> None:
    rounds = [(timed(first), timed(second)) for first, second in zip(peer, own, strict=True)]
    print(f"{name:<20}" + "".join(f"{median(t) * 1000:9.1f}" for t in zip(*rounds, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench domains", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds <set>/<conversation>.json")
    sets = read_sets(parser.parse_args().folder)
    turns = repeated(sentences(sets), SIZES[-1])
    asked = questions_in(sets)
    questions = asked[:: len(asked) // CALLS + 1]
    print(f"{'CPU time, ms':<20}{'FTS5':>9}{'mempin':>9}")
    with (
        TemporaryDirectory() as folder,
        closing(Mempin(Path(folder, "own"))) as own,
        closing(Fts5(Path(folder, "peer"))) as peer,
    ):
        for end in range(BATCH, len(turns) + 1, BATCH):
            batch = turns[end - BATCH : end]
            peer.add(0, batch)
            items = [{"domain": t.ref, "content": t.text, "timestamp": t.timestamp} for t in batch]
            own.call("import", items=items)
            if end not in SIZES:
                continue
            report(
                f"recent, {end:,}",
                [partial(newest, peer)] * CALLS,
                [partial(own.call, "recent", limit=HITS)] * CALLS,
            )
            report(
                f"search, {end:,}",
                [partial(peer.search, 0, question) for question in questions],
                [partial(search, own, question) for question in questions],
            )
            if refusal := search(own, questions[0]):
                print(f"  refused: {refusal}")


if __name__ == "__main__":
    main()
