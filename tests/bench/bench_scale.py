"""Searches and writes in stores that many users share, at two sizes, called from C."""

import argparse
import random
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import mean, median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import TypeVar

from conversations import Conversation, Turn, read_sets
from from_c import SharedFts5, SharedMempin

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from postgres import Postgres

Store = SharedMempin | SharedFts5
Call = TypeVar("Call")
HELD = 1000  # Domain 0 has this many memories at both sizes.
ROUNDS_OF_FILLING = 2
KINDS = ("fts5", "local", "postgres")


class Users:
    """Each user has had one of the conversations, and then the next ones."""

    def __init__(self, conversations: list[Conversation], count: int) -> None:
        self.conversations, self.count = conversations, count

    def turns(self, domain: int, count: int) -> list[Turn]:
        turns: list[Turn] = []
        while len(turns) < count:
            turns += self.conversations[domain % len(self.conversations)].turns
            domain += 1
        return [replace(turn, ref=str(number)) for number, turn in enumerate(turns[:count])]

    def fill(self, store: Store, memories: int) -> None:
        """In rounds, so that no user's rows lie in one piece."""
        for part in range(ROUNDS_OF_FILLING):
            for domain in range(self.count):
                count = (memories - HELD) // (self.count - 1) if domain else HELD
                first, end = (count * each // ROUNDS_OF_FILLING for each in (part, part + 1))
                store.add(domain, self.turns(domain, end)[first:])

    def search(self, domain: int, chance: random.Random) -> tuple[int, str]:
        questions = self.conversations[domain % len(self.conversations)].questions
        return domain, chance.choice(questions).text

    def write(self, domain: int, chance: random.Random) -> tuple[int, Turn]:
        return domain, chance.choice(chance.choice(self.conversations).turns)


def measure(
    calls: list[Call], timers: Sequence[Callable[[list[Call]], list[float]]]
) -> list[list[float]]:
    """The stores take turns, a few calls each, so that a busy machine slows all alike."""
    times: list[list[float]] = [[] for _ in timers]
    for first in range(0, len(calls), 50):
        for timer, taken in zip(timers, times, strict=True):
            taken += timer(calls[first : first + 50])
    return times


def warm(files: Path) -> None:
    """Whichever store was filled first would otherwise be the one that is read from the disk.

    In another process, since closing a file here would drop SQLite's locks on it.
    """
    command = ["find", "-L", str(files), "-type", "f", "-exec", "cat", "{}", "+"]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)


def open_store(kind: str, path: Path, stack: ExitStack) -> Store:
    store: Store
    if kind == "postgres":
        server = stack.enter_context(Postgres())
        store = SharedMempin(path, backend="postgres", url=server.create_database())
        path.symlink_to(server.folder / "data/base")
    else:
        store = SharedFts5(path) if kind == "fts5" else SharedMempin(path)
    stack.callback(store.close)
    return store


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench scale", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds locomo/<conversation>.json")
    parser.add_argument("--memories", type=int, default=1_000_000, help="at the larger size")
    parser.add_argument("--domains", type=int, default=1000, help="default: %(default)s")
    parser.add_argument("--calls", type=int, default=1000, help="of each kind")
    parser.add_argument("--stores", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument(
        "--keep", type=Path, help="a folder in which the files stay, and are reused"
    )
    args = parser.parse_args()
    if args.keep:
        args.keep.mkdir(parents=True, exist_ok=True)
    users = Users(read_sets(args.folder)["locomo"], args.domains)
    chance = random.Random(1)
    anyone = partial(chance.randrange, 1, args.domains)
    rows = [(kind, size) for kind in args.stores for size in (args.memories // 10, args.memories)]

    with TemporaryDirectory() as temporary, ExitStack() as stack:
        stores: list[Store] = []
        for kind, size in rows:
            path = Path(
                args.keep if args.keep and kind != "postgres" else temporary, f"{kind}{size}"
            )
            is_new, began = not path.exists(), perf_counter()
            stores.append(open_store(kind, path, stack))
            if is_new:
                users.fill(stores[-1], size)
                print(f"filled {path.name} in {perf_counter() - began:.0f} s", file=sys.stderr)
        for folder in filter(None, (args.keep, temporary)):
            warm(Path(folder))
        calls, searchers = range(args.calls), [store.time_searches for store in stores]
        searches = measure([users.search(anyone(), chance) for _ in calls], searchers)
        held = measure([users.search(0, chance) for _ in calls], searchers)
        writers = [store.time_writes for store in stores]
        writes = measure([users.write(anyone(), chance) for _ in calls], writers)

    print(f"Milliseconds, over {args.domains:,} domains")
    print(f"{'':20} search p50    p99  write p50    p99   mean  one user p50")
    for i, (kind, size) in enumerate(rows):
        line = f"{kind:9}{size:>11,}"
        for times in (searches[i], writes[i]):
            line += f"{median(times):11.3f}{quantiles(times, n=100)[98]:7.2f}"
        growth = f"  {median(held[i]) / median(held[i - 1]):.2f} times" if i % 2 else ""
        print(f"{line}{mean(writes[i]):7.2f}{median(held[i]):14.3f}{growth}")


if __name__ == "__main__":
    main()
