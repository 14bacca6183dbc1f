"""A process that hosts the library: tests/net/host.c, with no environment but what it is given."""

import json
import os
import subprocess
import tempfile
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from postgres import PASSWORD

Json = dict[str, Any]

BUILD = Path(os.environ.get("MEMPIN_BUILD", Path(__file__).resolve().parents[2] / "build"))
PATIENCE = 60
EMBEDDER = {"host": True, "model": "hashed-words"}


def until(condition: Callable[[], object]) -> None:
    """For what happens inside the database, which announces nothing."""
    limit = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < limit
        time.sleep(0.01)


def vector_of(text: str) -> list[float]:
    vector = [0.01] * 16
    for word in text.split():
        vector[zlib.crc32(word.encode()) % len(vector)] += 1
    return vector


class Host:
    def __init__(self, **env: str) -> None:
        env |= {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        self._ended: dict[int, Json] = {}
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            BUILD / "tests/net_host", env=env, stdin=pipe, stdout=pipe, stderr=self._stderr
        )

    def do(self, command: str, number: int = 0, value: object = "") -> Any:
        assert self.process.stdin
        assert self.process.stdout
        self.process.stdin.write(f"{command} {number} {json.dumps(value)}\n".encode())
        self.process.stdin.flush()
        line = self.process.stdout.readline().decode()
        assert PASSWORD not in line
        return json.loads(line)

    def client(self, slot: int = 0, **options: object) -> Self:
        """Only a test's own limits may end a call: this one outlasts the test's patience."""
        usual = {"backend": "postgres", "deadline_ms": 300_000}
        assert self.do("client", slot, usual | options) is None
        return self

    def submit(self, op: str, slot: int = 0, deadline_ms: int | None = None, **args: object) -> int:
        return int(self.do("submit", slot, {"op": op, "args": args, "deadline_ms": deadline_ms}))

    def event(self, call: int) -> Json:
        """The call's last. Meanwhile this process is every call's embedder."""
        while call not in self._ended:
            heard = self.do("wait", PATIENCE * 1000)
            assert heard, "no answer"
            number, event = heard
            if asked := event.get("embed"):
                vectors = [vector_of(text) for text in asked["texts"]]
                self.do("feed", number, {"request": asked["request"], "vectors": vectors})
            else:
                self._ended[number] = event
        return self._ended.pop(call)

    def result(self, call: int) -> Any:
        event = self.event(call)
        assert "result" in event, event
        return event["result"]

    def __call__(self, op: str, slot: int = 0, **args: Any) -> Any:
        return self.result(self.submit(op, slot, **args))

    def error(self, op: str, slot: int = 0, **args: Any) -> Any:
        event = self.event(self.submit(op, slot, **args))
        assert "error" in event, event
        return event["error"]

    def contents(self, slot: int = 0, **args: Any) -> list[str]:
        """In the order of writing."""
        page = self("export", slot, **args)
        rest = page["next_cursor"] and self.contents(slot, **args | {"cursor": page["next_cursor"]})
        return [memory["content"] for memory in page["items"]] + (rest or [])

    def assert_store_is_sound(self) -> None:
        assert self("check")["problems"] == []

    def __enter__(self) -> Self:
        return self

    def exit(self) -> None:
        """Neither the library nor libpq may have printed anything."""
        if self._stderr.closed:
            return
        with self._stderr, self.process:
            try:
                self.process.communicate(timeout=PATIENCE)
            finally:
                self.process.kill()
            self._stderr.seek(0)
            assert (self.process.returncode, self._stderr.read().decode()) == (0, "")

    def __exit__(self, *_: object) -> None:
        self.exit()
