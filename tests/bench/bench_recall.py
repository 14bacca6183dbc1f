"""Recall@10: the mean share of a question's evidence turns among its first ten hits."""

import argparse
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from conversations import Conversation, read_sets
from engines import ENGINES, Engine


def recall(kind: type[Engine], conversations: list[Conversation], as_facts: bool) -> float:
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
    args = parser.parse_args()
    sets = read_sets(args.folder)
    print(f"{'recall@10':<16}{'questions':>10}{'FTS5':>8}{'mempin':>8}")
    for name, conversations in sets.items():
        questions = sum(len(conversation.questions) for conversation in conversations)
        peer, ours = (recall(kind, conversations, args.no_speakers) for kind in ENGINES)
        print(f"{name:<16}{questions:>10}{peer:>8.3f}{ours:>8.3f}")


if __name__ == "__main__":
    main()
