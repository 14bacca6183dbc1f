"""Runs each target from a fixed seed, or with TORTURE_LONG for five minutes from a random one."""

import os
import subprocess
from pathlib import Path

import pytest
from corpus import lay_out

BUILD = Path(__file__).parents[2] / "build-fuzz"
RUNS = {
    "arguments": 600,
    "dates": 30000,
    "http": 300,
    "import": 600,
    "json": 20000,
    "mcp": 500,
    "model": 4000,
    "options": 1000,
    "replies": 3000,
    "tokenizer": 2000,
}


@pytest.mark.parametrize("target", sorted(path.stem for path in Path(__file__).parent.glob("*.c")))
def test_finds_nothing(target, tmp_path):
    short = ["-seed=1", f"-runs={RUNS[target]}"]
    run = subprocess.run(
        [
            BUILD / f"fuzz_{target}",
            *(["-max_total_time=300"] if os.environ.get("TORTURE_LONG") else short),
            "-timeout=60",
            "-close_fd_mask=2",
            f"-artifact_prefix={BUILD}/{target}-",
            *lay_out(target, tmp_path),
        ],
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    assert run.returncode == 0, run.stderr[-8000:]
    assert "\nDone " in run.stderr
