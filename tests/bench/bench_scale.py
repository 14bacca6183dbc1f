"""Searches and writes in stores that many users share, at two sizes."""

import argparse
import random
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter

from conversations import Conversation, Turn, read_sets
from engines import Mempin, PrefixedFts5

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from postgres import Postgres

Store = Mempin | PrefixedFts5
Job = Callable[[Store], object]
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

    def search(self, domain: int, chance: random.Random) -> Job:
        question = chance.choice(self.conversations[domain % len(self.conversations)].questions)
        return lambda store: store.search(domain, question.text)

    def write(self, domain: int, chance: random.Random) -> Job:
        turn = chance.choice(chance.choice(self.conversations).turns)
        return lambda store: store.write(domain, turn)


def milliseconds(job: Job, store: Store) -> float:
    began = perf_counter()
    job(store)
    return (perf_counter() - began) * 1000


def measure(jobs: list[Job], stores: list[Store]) -> list[list[float]]:
    """The stores take turns, a few jobs each, so that a busy machine slows all alike."""
    times: list[list[float]] = [[] for _ in stores]
    for first in range(0, len(jobs), 50):
        for store, taken in zip(stores, times, strict=True):
            taken += [milliseconds(job, store) for job in jobs[first : first + 50]]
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
        store = Mempin(path, backend="postgres", url=server.create_database())
        path.symlink_to(server.folder / "data/base")
    else:
        store = PrefixedFts5(path) if kind == "fts5" else Mempin(path)
    stack.callback(store.close)
    return store


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench scale", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds locomo/<conversation>.json")
    parser.add_argument("--memories", type=int, default=1_000_000, help="at the larger size")
    parser.add_argument("--domains", type=int, default=1000, help="default: %(default)s")
    parser.add_argument("--calls", type=int, default=1000, help="of each kind")
    parser.add_argument("--stores", nargs="+", choices=KINDS, default=KINDS)
    args = parser.parse_args()
    users = Users(read_sets(args.folder)["locomo"], args.domains)
    chance = random.Random(1)
    anyone = partial(chance.randrange, 1, args.domains)
    rows = [(kind, size) for kind in args.stores for size in (args.memories // 10, args.memories)]

    with TemporaryDirectory() as folder, ExitStack() as stack:
        stores = [open_store(kind, Path(folder, f"{kind}{size}"), stack) for kind, size in rows]
        for (kind, size), store in zip(rows, stores, strict=True):
            taken = milliseconds(partial(users.fill, memories=size), store) / 1000
            print(f"filled {kind} with {size:,} in {taken:.0f} s", file=sys.stderr)
        calls = range(args.calls)
        warm(Path(folder))
        searches = measure([users.search(anyone(), chance) for _ in calls], stores)
        held = measure([users.search(0, chance) for _ in calls], stores)
        writes = measure([users.write(anyone(), chance) for _ in calls], stores)

    print(f"Milliseconds, over {args.domains:,} domains")
    print(f"{'':20}{'search p50':>11}{'p99':>7}{'write p50':>11}{'p99':>7}{'one user p50':>14}")
    for i, (kind, size) in enumerate(rows):
        line = f"{kind:9}{size:>11,}"
        for times in (searches[i], writes[i]):
            line += f"{median(times):11.2f}{quantiles(times, n=100)[98]:7.2f}"
        growth = f"  {median(held[i]) / median(held[i - 1]):.2f} times" if i % 2 else ""
        print(f"{line}{median(held[i]):14.2f}{growth}")


if __name__ == "__main__":
    main()
