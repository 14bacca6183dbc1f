"""The time of a prompt for the tenth message of a chat, beside a search for that message."""

import argparse
import gc
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bench_search import timed
from conversations import facts_and_turns, questions_in, read_sets, repeated, sentences
from engines import Mempin

MEMORIES, FACTS, CHATS, EXCHANGES = 10_000, 500, 60, 10


def chat(engine: Mempin, questions: list[str], answers: list[str], **where: str) -> float:
    """Gives the time of the last call, which has 20 messages."""
    messages = [{"role": "system", "text": "Be brief."}]
    for question, answer in zip(questions, answers, strict=True):
        messages.append({"role": "user", "text": question})
        taken = timed(partial(engine.call, "context", domain=0, messages=messages, **where))
        messages.append({"role": "assistant", "text": answer})
    return taken


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench context", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds <set>/<conversation>.json")
    sets = read_sets(parser.parse_args().folder)
    texts = [turn.text for turn in repeated(sentences(sets), MEMORIES)]
    asked = questions_in(sets)
    times: dict[str, list[float]] = {"search": [], "context": [], "context, with a thread": []}
    gc.freeze()
    with TemporaryDirectory() as folder, closing(Mempin(Path(folder, "store.db"))) as engine:
        engine.call("import", domain=0, items=facts_and_turns(texts, FACTS))
        for number in range(CHATS):
            questions = asked[number::CHATS][:EXCHANGES]
            answers = texts[number::CHATS][: len(questions)]
            times["context"].append(chat(engine, questions, answers))
            times["search"].append(timed(engine.hits, 0, questions[-1]))
            threaded = chat(engine, questions, answers, thread=str(number))
            times["context, with a thread"].append(threaded)
    print(f"{'':<24}{'p50, ms':>8}{'ratio':>8}")
    for name, taken in times.items():
        print(
            f"{name:<24}{median(taken) * 1000:>8.2f}{median(taken) / median(times['search']):>8.2f}"
        )


if __name__ == "__main__":
    main()
