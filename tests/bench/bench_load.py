"""One file under load: searches and writes at once, and what heavy work does to a neighbour."""

import argparse
import gc
import json
import random
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import count, cycle
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from conversations import questions_in, read_sets, repeated, sentences
from engines import LIBRARY, Mempin

PROGRAM = LIBRARY.with_name("mempin")
USERS, OF_A_USER, ROUNDS = 64, 500, 5


def request(operation: str, **args: object) -> bytes:
    return json.dumps({"op": operation, "args": args}).encode()


def rate(engine: Mempin, requests: Iterator[bytes], at_once: int, calls: int) -> float:
    """Calls a second. Each answer starts the next call, as from so many threads."""
    abi, start = engine.abi, time.perf_counter()
    for number in range(calls + at_once):
        if number >= at_once:
            event = abi.mempin_wait(engine.queue, -1)
            if not abi.mempin_event_json(event).startswith(b'{"result"'):
                raise SystemExit(abi.mempin_event_json(event))
            abi.mempin_event_free(event)
        if number < calls:
            text = next(requests)
            abi.mempin_submit(engine.queue, engine.client, text, len(text))
    return calls / (time.perf_counter() - start)


def compare(name: str, engine: Mempin, requests: Iterator[bytes], at_once: int, calls: int) -> None:
    pairs = [
        (rate(engine, requests, 1, calls), rate(engine, requests, at_once, calls))
        for _ in range(ROUNDS)
    ]
    alone, together = (median(each) for each in zip(*pairs, strict=True))
    print(f"{name:<44}{alone:>9,.0f}{together:>9,.0f}{median(b / a for a, b in pairs):>8.2f}")


def p99(search: Callable[[], object], is_done: Callable[[], bool]) -> float:
    """Of searches that come two milliseconds apart."""
    times: list[float] = []
    while len(times) < 2 or not is_done():
        time.sleep(0.002)
        start = time.perf_counter()
        search()
        times.append(1000 * (time.perf_counter() - start))
    return quantiles(times, n=100, method="inclusive")[98]


def disturb(store: Path, file: Path, few: Path, questions: list[str]) -> None:
    asked = cycle(questions)
    work: dict[str, tuple[dict[str, object], str, dict[str, object]]] = {
        "import": ({}, "import", {"path": str(file), "domain": "newcomer"}),
        "check": ({}, "check", {}),
        "backup": ({}, "backup", {"path": f"{store}.backup"}),
        "reindex": ({}, "reindex", {}),
        "embedding": ({"embedder": "local"}, "import", {"path": str(few), "domain": "embedded"}),
    }
    with closing(Mempin(store, embedder="none")) as neighbour, ThreadPoolExecutor() as pool:

        def search() -> object:
            return neighbour.hits(0, next(asked))

        end = time.perf_counter() + 3
        idle = p99(search, lambda: time.perf_counter() > end)
        for name, (options, operation, args) in work.items():
            with closing(Mempin(store, None, deadline_ms=600_000, **options)) as other:
                job = pool.submit(other.call, operation, **args)
                busy = p99(search, job.done)
                job.result()
            print(f"{f'A neighbour during {name}':<44}{idle:>9.2f}{busy:>9.2f}{busy / idle:>8.2f}")


def delete_beside(store: Path, *command: str) -> None:
    times = []
    with closing(Mempin(store, embedder="none")) as engine:
        words = [str(PROGRAM), "--path", str(store), "--embedder=none", *command]
        with subprocess.Popen(words, stdout=subprocess.DEVNULL) as other:
            began = time.perf_counter()
            while other.poll() is None:
                written = engine.call("write", domain=1, content="Soon gone.")
                start = time.perf_counter()
                engine.call("forget", domain=1, id=written["id"])
                times.append(time.perf_counter() - start)
                time.sleep(0.05)
        if other.returncode:
            raise SystemExit(f"{command[0]} failed")
    taken = time.perf_counter() - began
    print(
        f"The slowest of {len(times)} deletions, {taken:.1f} s of {command[0]}: {max(times):.3f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench load", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds <set>/<conversation>.json")
    parser.add_argument("--memories", type=int, default=100_000, help="of the largest user")
    args = parser.parse_args()
    sets = read_sets(args.folder)
    turns = repeated(sentences(sets), max(args.memories, USERS * OF_A_USER))
    questions = questions_in(sets)
    random.Random(1).shuffle(questions)
    gc.freeze()
    with TemporaryDirectory() as name, ExitStack() as stack:
        store, file, few = (Path(name, each) for each in ("store.db", "all.jsonl", "few.jsonl"))
        lines = [json.dumps({"content": turn.text, "speaker": "user"}) for turn in turns]
        file.write_text("\n".join(lines[: args.memories]))
        few.write_text("\n".join(lines[:2000]))
        engine = stack.enter_context(closing(Mempin(store, embedder="none")))
        for user in range(USERS):
            engine.add(user, turns[user * OF_A_USER :][:OF_A_USER])
        engine.call("import", domain="large", path=str(file))

        texts = (turns[n % len(turns)].text for n in count())
        searches = cycle([request("search", domain="large", query=text) for text in questions])
        spread = (
            request("write", domain=n % USERS, speaker="user", content=next(texts)) for n in count()
        )
        narrow = (request("write", domain=2, speaker="user", content=text) for text in texts)
        print(f"{'Calls a second':<44}{'alone':>9}{'at once':>9}{'ratio':>8}")
        compare("8 searches of the largest user", engine, searches, 8, 500)
        compare(f"{USERS} writers, each a user", engine, spread, USERS, 640)
        compare(f"{USERS} writers, for one user", engine, narrow, USERS, 640)
        print(f"{'A search, p99 in ms':<44}{'idle':>9}{'busy':>9}{'ratio':>8}")
        disturb(store, file, few, questions)
        delete_beside(store, "doctor")
        delete_beside(store, "backup", f"{store}.second")


if __name__ == "__main__":
    main()
