"""Runs the programs built from host.c and send.c, with no environment but what a test gives."""

import json
import os
import select
import subprocess
from pathlib import Path

import pytest
from loopback import PATIENCE, Authority, Server

BUILD = Path(os.environ.get("MEMPIN_BUILD", Path(__file__).resolve().parents[2] / "build"))
SEARCH = {"op": "search", "args": {"query": "editor"}}


class Program:
    def __init__(self, name, env):
        env = {k: v for k, v in os.environ.items() if k.endswith("SAN_OPTIONS")} | env
        self.process = subprocess.Popen(
            BUILD / "tests" / name, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.pid = self.process.pid

    def say(self, line):
        self.process.stdin.write(line.encode() + b"\n")
        self.process.stdin.flush()
        assert select.select([self.process.stdout], [], [], 2 * PATIENCE)[0], "no reply"
        return json.loads(self.process.stdout.readline())

    def exit(self):
        with self.process:
            self.process.stdin.close()
            try:
                assert self.process.wait(PATIENCE) == 0
            finally:
                self.process.kill()


class Host(Program):
    def do(self, command, number=0, value=""):
        text = value if isinstance(value, str) else json.dumps(value)
        return self.say(f"{command} {number} {text}")

    def client(self, url, slot=0, **options):
        # Only a test's own limits may end a call: these outlast the test's patience.
        usual = {"backend": "past", "api_key": "past_sk_7f3a9c2e51", "domain": "ana"}
        usual |= {"base_url": url, "timeout_ms": 300_000, "deadline_ms": 300_000}
        assert self.do("client", slot, usual | options) is None
        return self

    def submit(self, request=SEARCH, slot=0):
        return self.do("submit", slot, request)

    def event(self):
        return self.do("wait", PATIENCE * 1000)[1]

    def call(self, request=SEARCH, slot=0):
        self.submit(request, slot)
        return self.event()

    def succeeds(self, slot=0):
        event = self.call(slot=slot)
        assert "result" in event, event
        return True


@pytest.fixture
def start():
    programs = []

    def start(kind, name, env):
        programs.append(kind(name, env))
        return programs[-1]

    yield start
    for program in programs:
        program.exit()


@pytest.fixture
def host(start):
    """Starts a host of the ABI, with these environment variables."""
    return lambda **env: start(Host, "net_host", env)


@pytest.fixture
def send(start):
    """Sends one request through the driver alone, so with no retry, and returns its outcome."""
    program = start(Program, "net_send", {})
    usual = {"method": "POST", "headers": {}, "body": "{}", "timeout_ms": PATIENCE * 1000}
    return lambda url, **order: program.say(json.dumps(usual | {"url": url} | order))


@pytest.fixture
def serve():
    servers = []

    def serve(*replies, **options):
        servers.append(Server(*replies, **options))
        return servers[-1]

    yield serve
    for server in servers:
        server.stop()


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="session")
def stranger(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("stranger"))


@pytest.fixture(params=["http", "https"])
def tls(request, authority):
    return authority.tls if request.param == "https" else None
