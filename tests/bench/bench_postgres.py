"""What a frozen worker costs everyone else on PostgreSQL, and how a hot domain is shared."""

import argparse
import itertools
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import quantiles

from engines import Mempin

sys.path += [str(Path(__file__).resolve().parents[1] / name) for name in ("support", "postgres")]
from postgres import Postgres
from proxy import Proxy

WORKERS = 4
LOCKED = [f"locked{number}" for number in range(16)]
TURN = {"content": "I switched to Neovim.", "speaker": "Ana"}
Call = Callable[[], object]


class Scene:
    """A new database. A worker is a pool of connections, as a process of its own would have."""

    def __init__(self, server: Postgres, stack: ExitStack) -> None:
        self.url, self.stack = server.create_database(), stack
        stack.callback(server.drop_database, self.url)
        self.threads = stack.enter_context(ThreadPoolExecutor(128))
        self.admin = self.client("admin")
        self.admin.call("write", **TURN)

    def client(self, worker: object, url: str = "", **options: object) -> Mempin:
        url = f"{url or self.url + '?sslmode=disable'}&application_name={worker}"
        store = Mempin(Path("unused"), None, backend="postgres", url=url, **options)
        return self.stack.enter_context(closing(store))

    def writer(self, worker: object, domain: str) -> Call:
        return partial(self.client(worker, domain=domain).call, "write", **TURN)

    @contextmanager
    def frozen(self, domains: Sequence[str], waiting: Sequence[Call]) -> Iterator[None]:
        """A worker has those domains' locks meanwhile, and each of those calls has begun."""
        with Proxy(self.url) as proxy:
            proxy.commits = ["is held"] * len(domains)
            stores = [self.client("frozen", proxy.url, domain=d, pool_size=32) for d in domains]
            calls = [self.threads.submit(store.call, "write", **TURN) for store in stores]
            while proxy.commits:
                time.sleep(0.01)
            calls += [self.threads.submit(call) for call in waiting]
            try:
                yield
            finally:
                proxy.delivers_late.set()
            for call in calls:
                call.result()

    def repeat(self, calls: Sequence[Call], seconds: float) -> tuple[float, list[list[float]]]:
        """Calls a second in all, and each caller's times in milliseconds."""

        def keep_calling(call: Call) -> list[float]:
            marks = [time.perf_counter()]
            while marks[-1] < began + seconds:
                call()
                marks.append(time.perf_counter())
            return [(end - start) * 1000 for start, end in itertools.pairwise(marks)]

        began = time.perf_counter()
        times = list(self.threads.map(keep_calling, calls))
        return sum(map(len, times)) / (time.perf_counter() - began), times


def neighbours(scene: Scene, seconds: float, other_call: str) -> tuple[float, list[list[float]]]:
    writers = [scene.writer(number, f"user{number}") for number in range(WORKERS)]
    ids = {d: scene.admin.call("write", domain=d, **TURN)["id"] for d in ("elsewhere", LOCKED[0])}
    items = [{"domain": f"many{number}", **TURN} for number in range(100)]
    call = {
        "": partial(scene.admin.call, "stats"),
        "forget": partial(scene.admin.call, "forget", id=ids["elsewhere"]),
        "forget there": partial(scene.admin.call, "forget", id=ids[LOCKED[0]]),
        "write_many": partial(scene.admin.call, "write_many", items=items),
    }[other_call]
    with scene.frozen(LOCKED[:1], [call]):
        return scene.repeat(writers, seconds)


def same_pool(scene: Scene, seconds: float, locked: int) -> tuple[float, list[list[float]]]:
    search = partial(scene.client(0).call, "search", query="neovim", domain="general")
    with scene.frozen(LOCKED[:locked], [scene.writer(0, domain) for domain in LOCKED[:locked]]):
        return scene.repeat([search], seconds)


def hot(scene: Scene, seconds: float, count: int, locked: int) -> tuple[float, list[list[float]]]:
    writers = [scene.writer(w, f"hot{d}") for w in range(WORKERS) for d in range(count)]
    waiting = [scene.writer(w, domain) for w in range(WORKERS) for domain in LOCKED[:locked]]
    with scene.frozen(LOCKED[:locked], waiting):
        return scene.repeat(writers, seconds)


# The first row of each is the others' peer.
TABLES = {
    "Four workers write, while a fifth is frozen": {
        "and nothing else": partial(neighbours, other_call=""),
        "and a forget by id, elsewhere": partial(neighbours, other_call="forget"),
        "and one in the frozen domain": partial(neighbours, other_call="forget there"),
        "and a write to 100 domains": partial(neighbours, other_call="write_many"),
    },
    "Searches in a pool of 8": {
        "with no locked domain": partial(same_pool, locked=0),
        "where writes wait for 16": partial(same_pool, locked=16),
    },
    "Four workers write to the same domains": {
        "one": partial(hot, count=1, locked=0),
        "one, and each waits for 8 locked": partial(hot, count=1, locked=8),
        "eight": partial(hot, count=8, locked=0),
    },
}


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench postgres", description=__doc__)
    parser.add_argument("--seconds", type=float, default=5, help="for each row, up to 10")
    args = parser.parse_args()
    with Postgres(max_connections=300) as server:
        for title, rows in TABLES.items():
            print(f"{title:44}{'a second':>9}{'ratio':>7}{'p99 ms':>9}{'least/most':>12}")
            peer = 0.0
            for name, measure in rows.items():
                with ExitStack() as stack:
                    rate, times = measure(Scene(server, stack), args.seconds)
                peer = peer or rate
                p99 = quantiles(itertools.chain(*times, times[0][:1]), n=100, method="inclusive")[
                    98
                ]
                share = min(map(len, times)) / max(map(len, times))
                print(
                    f"  {name:42}{rate:9.0f}{rate / peer:7.2f}{p99:9.1f}{share:12.2f}", flush=True
                )


if __name__ == "__main__":
    main()
