"""Recall@10 before and after feedback on every other question, for those and for the rest."""

import argparse
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from conversations import Conversation, Question, read_sets
from engines import Mempin


def teach(engine: Mempin, domain: int, question: Question, miss: float | None) -> None:
    """Rates only what a search shows, since that is all that an agent would have seen."""
    hits = engine.hits(domain, question.text)
    engine.rate(domain, [hit["id"] for hit in hits if hit["ref"] in question.evidence], 1)
    if miss is not None:
        engine.rate(domain, [h["id"] for h in hits if h["ref"] not in question.evidence], miss)


def measure(engine: Mempin, domain: int, question: Question) -> tuple[float, float]:
    """Recall@10, and the reciprocal rank of the first evidence among the ten."""
    found = [ref in question.evidence for ref in engine.search(domain, question.text)]
    return sum(found) / len(question.evidence), 1 / (found.index(True) + 1) if any(found) else 0


def replay(conversations: list[Conversation], miss: float | None) -> dict[str, list[float]]:
    """For each half of the questions: both measures before, and then both after."""
    rows: dict[str, list[tuple[float, ...]]] = defaultdict(list)
    with TemporaryDirectory() as folder, closing(Mempin(Path(folder, "store.db"))) as engine:
        for domain, conversation in enumerate(conversations):
            questions = conversation.questions
            engine.add(domain, conversation.turns)
            before = [measure(engine, domain, question) for question in questions]
            for question in questions[::2]:
                teach(engine, domain, question, miss)
            for number, question in enumerate(questions):
                after = measure(engine, domain, question)
                rows["other" if number % 2 else "rated"].append(before[number] + after)
    return {half: list(map(fmean, zip(*row, strict=True))) for half, row in rows.items()}


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench feedback", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds <set>/<conversation>.json")
    parser.add_argument("--miss", type=float, help="also rate the other hits, with this outcome")
    args = parser.parse_args()
    print(f"{'':<16}{'questions':<10}{'recall@10':>16}{'MRR@10':>18}")
    for name, conversations in read_sets(args.folder).items():
        for half, (recall, rank, new_recall, new_rank) in replay(conversations, args.miss).items():
            print(
                f"{name:<16}{half:<10}{recall:>7.3f} -> {new_recall:.3f}"
                f"{rank:>9.3f} -> {new_rank:.3f}"
            )


if __name__ == "__main__":
    main()
