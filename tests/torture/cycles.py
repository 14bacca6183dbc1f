"""See test_cycles.py."""

import gc
import sys

from mempin import Memory


def open_and_search(path: str) -> Memory:
    memory = Memory(path=path, domain="ana")
    assert memory.search("tea")[0].content == "Likes tea"
    return memory


with open_and_search("held.db"):
    for line in sys.stdin:
        count, path = line.split()
        for _ in range(int(count)):
            open_and_search(path).close()
        gc.collect()
        print("done", flush=True)
