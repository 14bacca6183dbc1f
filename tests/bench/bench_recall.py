"""Recall@10: the mean share of a question's evidence turns among its first ten hits."""

import argparse
import json
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from conversations import Conversation, read_sets
from engines import Engine, Fts5, Mempin


def recall(
    kind: Callable[[Path], Engine], conversations: list[Conversation], as_facts: bool
) -> float:
    shares = []
    with TemporaryDirectory() as folder, closing(kind(Path(folder, "store.db"))) as engine:
        for domain, conversation in enumerate(conversations):
            turns = conversation.turns
            engine.add(domain, [replace(t, speaker=None) for t in turns] if as_facts else turns)
            for question in conversation.questions:
                found = question.evidence.intersection(engine.search(domain, question.text))
                shares.append(len(found) / len(question.evidence))
    return fmean(shares)


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench recall", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds <set>/<conversation>.json")
    parser.add_argument("--no-speakers", action="store_true", help="store each turn as a fact")
    parser.add_argument(
        "--embedder",
        type=json.loads,
        help="also search by meaning: the option as JSON, or '\"local\"'",
    )
    parser.add_argument("--last", type=float, default=1, help="only this share of each set")
    args = parser.parse_args()
    engines: dict[str, Callable[[Path], Engine]] = {"FTS5": Fts5, "mempin": Mempin}
    if args.embedder:
        engines["meaning"] = partial(Mempin, embedder=args.embedder)
    sets = read_sets(args.folder)
    print(f"{'recall@10':<16}{'questions':>10}" + "".join(f"{name:>9}" for name in engines))
    for name, whole in sets.items():
        conversations = whole[-round(args.last * len(whole)) :]
        questions = sum(len(conversation.questions) for conversation in conversations)
        shares = (recall(kind, conversations, args.no_speakers) for kind in engines.values())
        print(f"{name:<16}{questions:>10}" + "".join(f"{share:>9.3f}" for share in shares))


if __name__ == "__main__":
    main()
