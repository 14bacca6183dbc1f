"""Each test that takes `store` or `memory` runs on a file and on PostgreSQL."""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import json_service
import mempin
import pytest
from postgres import Postgres, program

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/server"))

from serving import Site  # noqa: E402


class Store:
    def __init__(self, options, stack):
        self.options, self.stack = options, stack

    def open(self, domain="ana", **options):
        scope = {"domain": domain} if domain else {}
        return self.stack.enter_context(mempin.Memory(**self.options, **scope, **options))

    def start(self, code):
        """Another process, in which `memory(**options)` opens Ana's."""
        opening = f"mempin.Memory(domain='ana', **{self.options!r}, **options)"
        script = f"import json, mempin, os, sys\nmemory = lambda **options: {opening}\n{code}"
        pipe = subprocess.PIPE
        process = subprocess.Popen([sys.executable, "-c", script], stdin=pipe, stdout=pipe)
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def holds(self, text):
        """In the bytes of the files, or in any row of the database."""
        if "path" in self.options:
            files = Path(self.options["path"]).parent.iterdir()
            # Closing a file here would drop this process's locks on it.
            return (
                subprocess.run(["grep", "-qaiF", "-e", text, *files], check=False).returncode == 0
            )
        dump = subprocess.check_output([program("pg_dump"), "--data-only", self.options["url"]])
        return text.lower().encode() in dump.lower() or text.encode().hex().encode() in dump


@pytest.fixture(scope="session")
def postgres():
    with Postgres(fsync="off", autovacuum="off") as server:
        yield server


@pytest.fixture(params=["file", "postgres"])
def store(request, tmp_path):
    options = {"path": str(tmp_path / "memory.db")}
    if request.param == "postgres":
        url = request.getfixturevalue("postgres").create_database()
        options = {"backend": "postgres", "url": url}
    with ExitStack() as stack:
        yield Store(options, stack)


@pytest.fixture
def memory(store):
    return store.open()


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as made:
        yield made


@pytest.fixture
def service():
    with json_service.serving() as service:
        yield service
