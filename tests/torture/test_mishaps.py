"""The Check programs that make allocations fail."""

import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("MEMPIN_BUILD", Path(__file__).resolve().parents[2] / "build"))


@pytest.mark.parametrize("program", ["allocations"])
def test_every_trial_ends_as_it_should(program):
    subprocess.run([BUILD / f"tests/torture_{program}"], check=True)
