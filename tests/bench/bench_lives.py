"""What reaches the prompt after months of chats. docs/performance.md explains the columns."""

import argparse
import json
import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from datetime import datetime
from itertools import product
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import mempin

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
import small_model

Json = dict[str, Any]
COLUMNS = ("direct", "paraphrase", "followup", "implicit", "current", "stale", "silent")
CLAIMS = (
    "Keeps the {} in the attic.|Lent the {} to a cousin.|Wants to sell the {}.|Had the {} mended.|"
    "Was given the {} as a present.|Paid too much for the {}.|Has lost the manual of the {}.|"
    "Bought the {} second-hand.|Would like the {} in blue.|Cleans the {} on Sundays."
)
THINGS = (
    "kettle ladder tent teapot mower raincoat blender barrow scooter suitcase toaster racket lamp "
    "rug mirror clock stool vase easel drill hammock umbrella radio globe sledge trunk fan iron "
    "basket blanket candlestick compass crate cushion flask grater hose jug kite lantern mallet "
    "pail rake sieve spade thermos torch tray tripod whisk"
)


class Oracle:
    """An extractor that knows the labels, so that all but the model is measured."""

    def __init__(self, life: Json) -> None:
        self.labels: list[Json] = life["facts"]

    def __call__(self, request: Any) -> Json:
        brief = json.loads(request["messages"][-1]["content"])
        turns = [turn["text"] for turn in brief["turns"] if turn["speaker"] == "user"]
        said = [label for label in self.labels if any(label["quote"] in turn for turn in turns)]
        return {"facts": [self.propose(each, brief) for each in said if not each["retracted"]]}

    def propose(self, label: Json, brief: Json) -> Json:
        old = self.labels[label["replaces"]]["text"] if label["replaces"] is not None else None
        return label | {"replaces": [fact["n"] for fact in brief["known"] if fact["text"] == old]}


def live(memory: mempin.Memory, life: Json, tally: Counter[str] | None) -> None:
    """Extracts after each chat if there is a `tally`."""
    for thread in life["threads"]:
        history: list[Any] = []
        for turn in thread["turns"]:
            history += [{"role": role, "text": turn[role]} for role in ("user", "assistant")]
            memory.capture(history, thread=thread["id"], timestamp=turn["at"])
        if tally is not None:
            tally["runs"] += 1
            with suppress(mempin.MempinError):
                tally.update({**memory.extract().to_dict(), "ended well": 1})


def crowd(memory: mempin.Memory, life: Json) -> None:
    """Spreads 500 other facts over the life's months."""
    first, last = (datetime.fromisoformat(life["threads"][i]["turns"][0]["at"]) for i in (0, -1))
    texts = [claim.format(thing) for claim, thing in product(CLAIMS.split("|"), THINGS.split())]
    for number, text in enumerate(texts):
        memory.write(text, timestamp=first + (last - first) * number / len(texts))


def latest(lines: list[str]) -> str:
    return max((re.findall(r"\d{4}-\d\d-\d\d", line)[0] for line in lines), default="")


def judge(context: mempin.Context, probe: Json, life: Json) -> Iterator[tuple[str, float]]:
    lines = f"{context.profile}\n{context.text}".lower().splitlines()

    def having(words: list[str]) -> list[str]:
        return [line for line in lines if "[" in line and any(word in line for word in words)]

    wanted = having(probe["need"])
    if probe["kind"] == "changed":
        outdated = [line for line in having(probe["stale"]) if line not in wanted]
        yield "current", latest(wanted) > latest(outdated)
        yield "stale", bool(outdated) and not wanted
    else:
        yield probe["kind"], not context.text if probe["kind"] == "silent" else bool(wanted)
    yield "leaks", bool(having(life["never"]))
    yield "chars", len(context.profile + context.text)


def measure(lives: list[Json], embedder: str, extractor: Any, is_crowded: bool) -> str:
    figures: dict[str, list[float]] = defaultdict(list)
    tally: Counter[str] = Counter()
    for life in lives:
        options: Json = {"embedder": embedder, "time_zone": life["time_zone"], "domain": "user"}
        if extractor:
            options["extractor"] = Oracle(life) if extractor is Oracle else extractor
        with (
            TemporaryDirectory() as folder,
            mempin.Memory(path=Path(folder, "memory.db"), **options) as memory,
        ):
            if is_crowded:
                crowd(memory, life)
            live(memory, life, tally if extractor else None)
            if embedder != "none":
                memory.reindex()  # In case the model was still being downloaded.
            for number, probe in enumerate(life["probes"]):
                context = memory.context(messages=probe["messages"], thread=f"probe {number}")
                for column, value in judge(context, probe, life):
                    figures[column].append(value)
    shares = "".join(f"{fmean(figures[column]):>11.2f}" for column in COLUMNS)
    row = f"{shares}{sum(figures['leaks']):>7}{fmean(figures['chars']):>7.0f}"
    return f"{row}\n{dict(tally)}" if isinstance(extractor, dict) else row


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench lives", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="by default, tests/bench/lives/*.json")
    parser.add_argument("--embedder", default="local")
    parser.add_argument("--small-model", action="store_true", help="extract with a real one")
    args = parser.parse_args()
    paths = args.files or sorted(Path(__file__).with_name("lives").glob("*.json"))
    lives = [json.loads(path.read_bytes()) for path in paths]
    print(f"{'':34}{''.join(f'{column:>11}' for column in COLUMNS)}  leaks  chars")
    with ExitStack() as stack:
        setups: list[tuple[str, str, Any, bool]] = [
            ("words", "none", None, False),
            ("meaning", args.embedder, None, False),
            ("meaning, labels", args.embedder, Oracle, False),
            ("words, labels, 500 more facts", "none", Oracle, True),
            ("meaning, labels, 500 more facts", args.embedder, Oracle, True),
        ]
        if args.small_model:
            extractor = stack.enter_context(small_model.serving(os.cpu_count() or 1))
            setups = [("meaning, small model", args.embedder, extractor, False)]
        for setup in setups:
            print(f"{setup[0]:34}{measure(lives, *setup[1:])}", flush=True)


if __name__ == "__main__":
    main()
