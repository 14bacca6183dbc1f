"""threads.c under ThreadSanitizer, on each kind of backend."""

import json
import os
import subprocess
import sys
import uuid
from collections import Counter
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest
from postgres import Postgres

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/net"))

from loopback import Server, answer, hang_up, stall  # noqa: E402

ROUNDS = 150 if os.environ.get("TORTURE_LONG") else 6
# What a call shares with every other call of its client.
SHARED = {
    "domain": "ana",
    "author": "tester",
    "metadata": {"app": {"name": "torture", "tags": ["a", "b"]}},
    "headers": {"X-Trace": "1"},
    "descriptions": {"memory_read": "Looks things up."},
    "deadline_ms": 120_000,
    "timeout_ms": 300,
}
INTERRUPTIONS = {"cancelled", "closed", "timeout"}


def run_threads(options, also=frozenset()):
    """Gives the ids of the acknowledged writes."""
    command = [ROOT / "build-threads/tests/torture_threads", str(ROUNDS)]
    done = subprocess.run(
        [*command, json.dumps(SHARED | options)],
        env={"TSAN_OPTIONS": "second_deadlock_stack=1 atexit_sleep_ms=0"},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    events = [json.loads(line) for line in done.stdout.splitlines()]
    codes = Counter(event["error"]["code"] for event in events if "error" in event)
    print(f"{len(events)} calls, of which {dict(codes)}")
    assert "cancelled" in codes
    assert set(codes) <= INTERRUPTIONS | also
    written = {e["result"]["id"] for e in events if e.get("result", {}).get("stored")}
    assert written
    return written


def assert_kept(written, *store):
    def run(command):
        program = [ROOT / "build/mempin", "--json", *store, command]
        return subprocess.run(program, check=True, stdout=subprocess.PIPE).stdout

    assert written <= {json.loads(line)["id"] for line in run("export").splitlines()}
    run("doctor")


@contextmanager
def service(body_for):
    """Answers most requests, and drops or ignores a few."""
    numbers = count(1)

    def reply(request):
        number = next(numbers)
        if number % 41 == 0:
            hang_up()(request)
        elif number % 97 == 0:
            stall(request)
        else:
            request.peer.sendall(answer(json.dumps(body_for(request)).encode()))

    server = Server(reply)
    try:
        yield server.url
    finally:
        server.stop()


def test_the_embedded_store(tmp_path):
    path = str(tmp_path / "memory.db")
    assert_kept(run_threads({"path": path}), "--path", path)


def test_the_embedded_store_with_an_embedder(tmp_path):
    def vectors(request):
        texts = enumerate(json.loads(request.body)["input"])
        return {"data": [{"index": i, "embedding": [1, len(text), 2]} for i, text in texts]}

    path = str(tmp_path / "memory.db")
    with service(vectors) as url:
        options = {"path": path, "embedder": {"url": url, "model": "m"}}
        assert_kept(run_threads(options), "--path", path)


@pytest.mark.parametrize("backend", ["mnemoverse", "past", "supermemory"])
def test_a_hosted_backend(backend):
    def any_service(_):
        """One answer that each of them takes for a write and for an empty search."""
        ids = dict.fromkeys(["atom_id", "sourceId", "id"], str(uuid.uuid4()))
        return ids | {"stored": True, "status": "queued", "items": [], "results": []}

    with service(any_service) as url:
        options = {"backend": backend, "base_url": url, "api_key": "key-7f3a9c2e51"}
        run_threads(options | {"audience": "team", "level": "low"}, {"network_error"})


def test_the_postgres_pool():
    with Postgres(fsync="off") as server:
        url = server.create_database()
        written = run_threads({"backend": "postgres", "url": url, "pool_size": 3})
        assert_kept(written, "--backend", "postgres", "--url", url)
