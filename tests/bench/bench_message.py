"""The time of a prompt as its last message grows tenfold, beside FTS5's search for its words."""

import argparse
import gc
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bench_search import timed
from conversations import (
    Conversation,
    questions_in,
    read_sets,
    repeated,
    sentences,
)
from engines import Fts5, Mempin

LENGTHS = (100, 1000, 10_000, 100_000)
BATCH, MESSAGES, PEER_MESSAGES = 10_000, 41, 3


def messages_of(sets: dict[str, list[Conversation]], length: int) -> list[str]:
    """Each has something pasted, and then a question."""
    prose = " ".join(turn.text for turn in sentences(sets))
    asked = questions_in(sets)
    starts = range(0, len(prose) - length, (len(prose) - length) // MESSAGES + 1)
    return [
        f"{prose[start : start + length]}\n{question}"[-length:]
        for start, question in zip(starts, asked[:: len(asked) // MESSAGES], strict=False)
    ]


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench message", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds <set>/<conversation>.json")
    parser.add_argument("--memories", type=int, default=100_000, help="default: %(default)s")
    args = parser.parse_args()
    sets = read_sets(args.folder)
    turns = repeated(sentences(sets), args.memories)
    gc.freeze()
    with (
        TemporaryDirectory() as folder,
        closing(Mempin(Path(folder, "own"))) as own,
        closing(Fts5(Path(folder, "peer"))) as peer,
    ):
        for first in range(0, len(turns), BATCH):
            own.add(0, turns[first : first + BATCH])
            peer.add(0, turns[first : first + BATCH])
        print(f"{args.memories:,} memories, medians of CPU time in ms")
        print(f"{'characters':>10}{'FTS5':>9}{'mempin':>9}{'growth':>8}")
        last = 0.0
        for length in LENGTHS:
            texts = messages_of(sets, length)
            chats = [[{"role": "user", "text": text}] for text in texts]
            ms = median(timed(partial(own.call, "context", domain=0, messages=c)) for c in chats)
            sample = texts[:: MESSAGES // PEER_MESSAGES + 1] if length <= LENGTHS[2] else []
            peers = (
                f"{median(timed(peer.search, 0, t) for t in sample) * 1000:.0f}" if sample else ""
            )
            print(
                f"{length:>10,}{peers:>9}{ms * 1000:>9.2f}" + (f"{ms / last:>8.2f}" if last else "")
            )
            last = ms


if __name__ == "__main__":
    main()
