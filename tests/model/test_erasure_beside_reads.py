"""An erasure must empty the WAL, which slow reads that overlap would prevent for ever."""

import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from abi import Client


def test_a_forget_ends_among_overlapping_reads_and_writes(tmp_path):
    path, end = tmp_path / "store.db", threading.Event()

    def read(delay):
        time.sleep(delay)
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            while not end.is_set():
                db.execute("BEGIN").execute("SELECT count(*) FROM memory").fetchall()
                time.sleep(0.1)
                db.execute("ROLLBACK")

    def write():
        with closing(Client({"path": str(path), "domain": "ben"})) as client:
            while not end.wait(0.005):
                client.call({"op": "write", "args": {"content": str(time.time())}})

    with closing(Client({"path": str(path), "domain": "ana"})) as ana, ThreadPoolExecutor() as pool:
        written = ana.call({"op": "write", "args": {"content": "Soon gone."}})["result"]
        jobs = [pool.submit(read, 0), pool.submit(read, 0.05), pool.submit(write)]
        time.sleep(0.2)
        answer = ana.call({"op": "forget", "args": {"id": written["id"]}})
        end.set()
    assert [job.result() for job in jobs] == [None] * 3
    assert answer == {"result": {"erased": 1}}
