"""A long mixed load on each own store, with kills, restarts and erasures. A loss fails it.

Two servers share a store. One is killed again and again, and the other's memory is watched.
Every user knows what their domain must hold, and repeats a call until it is answered.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

from engines import LIBRARY

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from postgres import Postgres

PROGRAM = LIBRARY.with_name("mempin")
USERS, REFS, PAUSE = 8, 300, 0.2
WORDS = [f"word{number}" for number in range(2000)]


class Server:
    def __init__(self, command: list[str]) -> None:
        self.command = [*command, "serve", "--port=0"]
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen(
            self.command, env={}, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        assert self.process.stdout
        with self.process.stdout as lines:
            self.address = json.loads(lines.readline())["url"].removeprefix("http://").rstrip("/")

    def close(self) -> None:
        self.process.kill()
        self.process.wait()

    def mebibytes(self) -> float:
        """What it has allocated, without the files that it has mapped."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("RssAnon:")[2].split()[0]) / 1024

    def post(self, key: str, operation: str, args: dict[str, object]) -> tuple[int, Any]:
        with closing(HTTPConnection(self.address, timeout=60)) as connection:
            path = f"/api/v1/operations/{operation}"
            method, body = "POST", json.dumps(args)
            if operation == "erase":
                method, path, body = "DELETE", f"/api/v1/memory/domain/{args['domain']}", ""
            connection.request(method, path, body, {"X-Api-Key": key})
            answer = connection.getresponse()
            return answer.status, json.load(answer)


class Store:
    def __init__(self, stack: ExitStack, folder: Path, postgres: Postgres | None) -> None:
        self.folder, self.postgres = folder, postgres
        where = [f"--path={folder / 'memory.db'}"]
        if postgres:
            where = ["--backend=postgres", f"--url={postgres.create_database()}"]
        self.command = [str(PROGRAM), "--json", *where]
        self.keys = [self.run(f"--domain=u{n}", "keys", "create")["key"] for n in range(USERS)]
        self.steady, self.victim = (
            stack.enter_context(closing(Server(self.command))) for _ in range(2)
        )
        self.counts: Counter[str] = Counter()
        self.memory: list[float] = []

    def run(self, *words: str) -> Any:
        return json.loads(subprocess.check_output([*self.command, *words], env={}))

    def check(self, *other: str) -> None:
        """While the users are at work, one of them may be in the middle of an erase."""
        command = [str(PROGRAM), "--json", *other] if other else self.command
        done = subprocess.run([*command, "doctor"], env={}, stdout=subprocess.PIPE, check=False)
        problems = json.loads(done.stdout)["problems"]
        assert [each for each in problems if "erase has not finished" not in each] == [], problems
        self.counts["checks"] += 1

    def holds(self, word: str) -> bool:
        return any(word.encode() in path.read_bytes() for path in self.folder.glob("memory.db*"))

    def disturb(self, chance: random.Random, end: Event) -> None:
        """Only this thread stops a process, so the program's own commands must succeed."""
        while not end.wait(chance.uniform(2, 8)):
            self.memory.append(self.steady.mebibytes())
            self.victim.close()
            self.victim.start()
            self.counts["kills"] += 1
            if self.counts["kills"] % 10:
                continue
            if self.postgres:
                self.postgres.stop(crash=chance.random() < 0.5)
                self.postgres.start()
                self.counts["restarts"] += 1
            else:
                self.run("backup", str(copy := self.folder / "copy.db"))
                self.check(f"--path={copy}")
                copy.unlink()
                self.counts["backups"] += 1
            self.check()


class User:
    def __init__(self, store: Store, number: int) -> None:
        self.store, self.number, self.chance = store, number, random.Random(number)
        self.held: dict[str, str] = {}

    def call(self, operation: str, **args: object) -> Any:
        for _ in range(600):
            server = self.chance.choice([self.store.steady, self.store.victim])
            with suppress(OSError, HTTPException, json.JSONDecodeError):
                status, answer = server.post(self.store.keys[self.number], operation, args)
                if status == 200:
                    self.store.counts["calls"] += 1
                    return answer
                assert status == 503, (operation, status, answer)
                assert self.store.postgres, (operation, answer)
            self.store.counts["retries"] += 1
            time.sleep(0.1)
        raise SystemExit(f"{operation} got no answer for a minute")

    def text(self) -> str:
        """Its first word is in no other."""
        words = self.chance.choices(WORDS, k=self.chance.randrange(3, 60))
        first = f"u{self.number}x" + "".join(self.chance.choices("bcdfghjklm", k=12))
        return " ".join([first, *words])

    def put(self) -> None:
        ref, content = f"r{self.chance.randrange(REFS)}", self.text()
        self.call("put", ref=ref, content=content)
        self.held[ref] = content
        self.store.counts["writes"] += 1

    def search(self) -> None:
        if self.held:
            content = self.chance.choice(list(self.held.values()))
            hits = [hit["content"] for hit in self.call("search", query=content)["items"]]
            assert content in hits
            assert set(re.findall(r"\bu(\d+)x", " ".join(hits))) == {str(self.number)}, hits

    def chat(self) -> None:
        messages = [{"role": "user", "content": self.text()}]
        thread = f"t{self.chance.getrandbits(32)}"
        self.call("context", messages=messages, thread=thread)
        self.call("capture", messages=messages, answer=self.text(), thread=thread)
        assert len(self.call("recent", thread=thread)["items"]) == 2
        self.store.counts["writes"] += 1

    def note_erased(self, content: str) -> None:
        assert not self.store.holds(content.split()[0])
        self.store.counts["erasures"] += 1

    def forget(self) -> None:
        if self.held:
            ref = self.chance.choice(list(self.held))
            self.call("forget", ref=ref)
            self.note_erased(self.held.pop(ref))

    def audit(self) -> None:
        page = self.call("export", ref_prefix="r", limit=REFS)
        assert {item["ref"]: item["content"] for item in page["items"]} == self.held
        self.store.counts["audits"] += 1

    def erase(self) -> None:
        self.audit()
        self.call("erase", domain=f"u{self.number}")
        if self.held:
            self.note_erased(self.held.popitem()[1])
        self.held.clear()

    def live(self, end: Event) -> None:
        shares: dict[Callable[[], None], int] = {
            self.put: 400,
            self.search: 400,
            self.chat: 150,
            self.forget: 30,
            self.audit: 19,
            self.erase: 1,
        }
        while not end.wait(self.chance.expovariate(1 / PAUSE)):
            self.chance.choices(list(shares), list(shares.values()))[0]()
        self.audit()


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench soak", description=__doc__)
    parser.add_argument("--minutes", type=int, default=60)
    seconds, end = 60 * parser.parse_args().minutes, Event()
    with ExitStack() as stack:
        stores = {
            name: Store(stack, Path(stack.enter_context(TemporaryDirectory())), server)
            for name, server in [("local", None), ("postgres", stack.enter_context(Postgres()))]
        }
        with ThreadPoolExecutor(len(stores) * (USERS + 1)) as pool:
            jobs = [pool.submit(each.disturb, random.Random(0), end) for each in stores.values()]
            for store in stores.values():
                jobs += [pool.submit(User(store, number).live, end) for number in range(USERS)]
            try:
                wait(jobs, seconds, FIRST_EXCEPTION)
            finally:
                end.set()
        for job in jobs:
            job.result()
        for name, store in stores.items():
            store.run("doctor")
            size = len(store.memory) // 6
            sixths = [median(store.memory[n * size :][:size]) for n in range(6)]
            print(f"{name}: nothing lost in", *(f"{n:,} {of};" for of, n in store.counts.items()))
            print("  MiB in each sixth of the run:", *(f"{each:.1f}" for each in sixths))


if __name__ == "__main__":
    main()
