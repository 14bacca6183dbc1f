"""A search with a filter that keeps 1% of one large domain, beside the same search with none."""

import argparse
import gc
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from bench_search import BATCH, QUESTIONS, timed
from conversations import Turn, questions_in, read_sets, repeated, sentences
from engines import Mempin

MEMORIES = 100_000
FILTERS: dict[str, dict[str, Any]] = {
    "none": {},
    "thread": {"thread": "7"},
    "speaker": {"speaker": "7"},
    "ref_prefix": {"ref_prefix": "7/"},
    "where, equal": {"where": {"group": 7}},
    "where, range": {"where": {"rank": {"$gte": 7000, "$lt": 8000}}},
}


def record(number: int, turn: Turn) -> dict[str, object]:
    """Every filter's matches are spread over the whole domain."""
    group = number % 100
    return {
        "content": turn.text,
        "thread": str(group),
        "speaker": str(group),
        "ref": f"{group}/{number}",
        "metadata": {"group": group, "rank": number * 7919 % MEMORIES},
    }


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench filters", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds <set>/<conversation>.json")
    sets = read_sets(parser.parse_args().folder)
    records = [record(*pair) for pair in enumerate(repeated(sentences(sets), MEMORIES))]
    asked = questions_in(sets)
    gc.freeze()
    with TemporaryDirectory() as folder, closing(Mempin(Path(folder, "store.db"))) as engine:
        for first in range(0, MEMORIES, BATCH):
            engine.call("import", domain=0, items=records[first : first + BATCH])
        searches = [partial(engine.hits, 0, **filters) for filters in FILTERS.values()]
        questions = asked[:: max(1, len(asked) // QUESTIONS)]
        times = [[timed(search, text) for search in searches] for text in questions]
    medians = [median(column) * 1000 for column in zip(*times, strict=True)]
    print(f"{'filter':<16}{'p50, ms':>8}{'ratio':>8}")
    for name, taken in zip(FILTERS, medians, strict=True):
        print(f"{name:<16}{taken:>8.2f}{taken / medians[0]:>8.2f}")


if __name__ == "__main__":
    main()
