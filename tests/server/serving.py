"""Runs the real program as a server on loopback, with a home and a store of its own."""

import http.client
import json
import os
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("MEMPIN_PROGRAM", str(ROOT / "build/mempin"))


def eventually(condition: Callable[[], object]) -> None:
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    raise AssertionError("it never came true")


class Reply:
    def __init__(self, response: http.client.HTTPResponse) -> None:
        self.status, self.headers, self.body = response.status, response.headers, response.read()

    @property
    def json(self) -> Any:
        return json.loads(self.body)


class Server:
    def __init__(self, process: subprocess.Popen[bytes], log: Path) -> None:
        self.process, self.log = process, log
        assert process.stdout
        with process.stdout:
            line = process.stdout.readline()
        assert line, log.read_text()
        self.url: str = json.loads(line)["url"]
        self.address = (urlsplit(self.url).hostname or "", urlsplit(self.url).port or 0)

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection(*self.address, timeout=60)

    def request(
        self,
        method: str,
        path: str,
        body: object = None,
        key: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        """A body that is not bytes is sent as JSON."""
        sent = {"Authorization": f"Bearer {key}"} if key else {}
        if body is not None and not isinstance(body, bytes):
            body, sent["Content-Type"] = json.dumps(body).encode(), "application/json"
        connection = self.connect()
        try:
            connection.request(method, path, body, {**sent, **(headers or {})})
            return Reply(connection.getresponse())
        finally:
            connection.close()

    def stop(self) -> str:
        """Returns the log. An exit status other than 0 is a crash, or a sanitizer's finding."""
        self.process.terminate()
        assert self.process.wait(60) == 0, self.log.read_text()[-4000:]
        return self.log.read_text()


class Site:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.servers: list[Server] = []
        self.store = folder / "store.db"
        self.env = {k: v for k, v in os.environ.items() if k.endswith("SAN_OPTIONS")}
        self.env |= {"HOME": str(folder / "home"), "MEMPIN_PATH": str(self.store)}

    def run(self, *args: str, status: int = 0) -> Any:
        """Runs a command with --json, and returns its result, or its error if it is to fail."""
        done = subprocess.run(
            [PROGRAM, "--json", *args], env=self.env, capture_output=True, timeout=120, check=False
        )
        assert done.returncode == status, done.stderr.decode()
        return json.loads(done.stderr)["error"] if status else json.loads(done.stdout)

    def key(self, *args: str) -> str:
        return str(self.run("keys", "create", *args)["key"])

    def serve(self, *args: str, launcher: Sequence[str] = ()) -> Server:
        """A `launcher` must end by becoming the program."""
        port = () if "--port" in args else ("--port", "0")
        log = self.folder / f"server-{len(self.servers)}.log"
        with log.open("wb") as errors:
            command = [*launcher, PROGRAM, "--json", "serve", *port, *args]
            process = subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, stderr=errors)
        self.servers.append(Server(process, log))
        return self.servers[-1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            for server in self.servers:
                if server.process.returncode is None:
                    server.stop()
        finally:
            for server in self.servers:
                server.process.kill()
                server.process.wait()
