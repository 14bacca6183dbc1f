"""The Check programs that fail allocations, fill the disk and kill processes."""

import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("MEMPIN_BUILD", Path(__file__).resolve().parents[2] / "build"))


@pytest.mark.parametrize("program", ["allocations", "crashes", "disk", "migration"])
def test_every_trial_ends_as_it_should(program):
    subprocess.run([BUILD / f"tests/torture_{program}"], check=True)
