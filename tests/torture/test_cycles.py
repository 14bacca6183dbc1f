"""A client for each request, in each language, must leave nothing behind.

Each program holds a client of held.db. For each line "COUNT PATH" it creates a client of PATH,
searches and closes, COUNT times, collects its garbage and prints "done".
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"
# Heaps settle slowly, Ruby's by 700 KiB. The long form's slack is 10 bytes a cycle, which is less
# than any one allocation takes.
CYCLES, SLACK_KIB = (100_000, 1024) if os.environ.get("TORTURE_LONG") else (4_000, 512)
BATCH = 500
WORKERS = 4

PROGRAMS = {
    "c": [BUILD / "tests/torture_cycles"],
    # V8 would otherwise go on growing its nursery and compiling, whatever the program keeps.
    "node": ["node", "--expose-gc", "--max-semi-space-size=1", "--no-opt", HERE / "cycles.mjs"],
    "python": [sys.executable, HERE / "cycles.py"],
    "ruby": ["ruby", HERE / "cycles.rb"],
}


def run_batch(process):
    """Most share the held connection, as in a server. The rest open and close the file."""
    for order in (f"{BATCH * 9 // 10} held.db", f"{BATCH // 10} alone.db"):
        print(order, file=process.stdin, flush=True)
        assert process.stdout.readline() == "done\n"
    status = Path(f"/proc/{process.pid}/status").read_text()
    return {
        "kib": int(re.search(r"RssAnon:\s+(\d+)", status)[1]),
        "threads": int(re.search(r"Threads:\s+(\d+)", status)[1]),
        "descriptors": len(os.listdir(f"/proc/{process.pid}/fd")),
    }


@pytest.mark.parametrize("language", PROGRAMS)
def test_memory_descriptors_and_threads_stay_flat(language, tmp_path):
    for store in ("held.db", "alone.db"):
        write = [BUILD / "mempin", "--path", store, "--domain", "ana", "write", "Likes tea"]
        subprocess.run(write, cwd=tmp_path, check=True, capture_output=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(PROGRAMS[language], cwd=tmp_path, **pipes) as process:
        warm = [run_batch(process) for _ in range(5)][2:]
        last = [run_batch(process) for _ in range(CYCLES // BATCH)][-3:]
    assert process.returncode == 0

    def growth(of):
        return min(sample[of] for sample in last) - max(sample[of] for sample in warm)

    print(f"{language}: {CYCLES} cycles, from {warm[-1]} to {last[-1]}")
    assert growth("kib") < SLACK_KIB
    assert growth("descriptors") <= 0
    assert growth("threads") < WORKERS
