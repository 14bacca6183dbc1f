"""Runs the real program, in an empty folder, with a home and a store of its own."""

import json
import os
import subprocess
from pathlib import Path

import json_service
import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("MEMPIN_PROGRAM", ROOT / "build/mempin")


class Mempin:
    program = PROGRAM

    def __init__(self, folder):
        self.folder = folder
        self.store = folder / "store.db"
        self.started = []
        self.env = {k: v for k, v in os.environ.items() if k.endswith("SAN_OPTIONS")}
        self.env |= {"HOME": folder / "home", "TMPDIR": folder / "tmp", "MEMPIN_PATH": self.store}
        self.env["TMPDIR"].mkdir()

    def start(self, *args, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(
            [self.program, *args], cwd=self.folder, env=self.env, **pipes | options
        )
        self.started.append(process)
        return process

    def __call__(self, *args, status=0, input=None, **options):
        """Checks the exit status, and returns stdout and stderr as `out` and `err`."""
        process = self.start(*args, **options)
        data = input.encode() if isinstance(input, str) else input
        out, err = process.communicate(data, timeout=120)
        process.out, process.err = (out or b"").decode(), (err or b"").decode()
        assert process.returncode == status, process.out + process.err
        return process

    def json(self, *args, **options):
        done = self("--json", *args, **options)
        assert done.err == ""
        assert done.out.count("\n") == 1
        return json.loads(done.out)

    def acted(self, *args, **options):
        """As `json`, for a result that names its store, and without that name."""
        result = self.json(*args, **options)
        assert result.pop("store")
        return result

    def error(self, *args, status=1, **options):
        done = self("--json", *args, status=status, **options)
        assert done.out == ""
        return json.loads(done.err)["error"]

    def contents(self, *args):
        return [item["content"] for item in self.json(*args)["items"]]

    def exported(self, *args):
        return [json.loads(line) for line in self("export", *args).out.split("\n")[:-1]]

    def notes(self, count):
        """Writes a file of different memories, and returns its path."""
        path = self.folder / "notes.jsonl"
        lines = (json.dumps({"content": f"Parcel {n} is in bay {n % 97}."}) for n in range(count))
        path.write_text("\n".join(lines) + "\n")
        return path


@pytest.fixture
def mempin(tmp_path):
    program = Mempin(tmp_path)
    yield program
    for process in program.started:
        with process:
            process.kill()


@pytest.fixture
def service():
    with json_service.serving() as service:
        yield service
