"""Runs the product in child processes that may use only so much memory and processor time.

A cap on processor time, unlike a clock, does not depend on what else the machine is doing.
"""

import http.client
import json
import os
import signal
import subprocess
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

BUILD = Path(__file__).resolve().parents[2] / "build"
IS_LONG = bool(os.environ.get("TORTURE_LONG"))
MIB = 1 << 20
PIPE = subprocess.PIPE
KEY = "key-of-the-mock"
# No deadline may end the work before a cap does.
FOREVER_MS = 2**31 - 1

Json = dict[str, Any]


def encoded(value: object) -> bytes:
    """Bytes are taken to be JSON already."""
    if isinstance(value, bytes):
        return value
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def caps(mib: int, seconds: int) -> list[str]:
    return ["prlimit", f"--data={mib * MIB}", f"--cpu={seconds}:{seconds + 1}", "--core=0"]


def check_exit(status: int) -> None:
    assert status != -signal.SIGXCPU, "it passed its cap on processor time"
    assert status >= 0, f"it ended with {signal.Signals(-status).name}"


class Talk:
    """A child that answers each line with a line of JSON."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process

    def say(self, line: bytes) -> Any:
        assert self.process.stdin
        assert self.process.stdout
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()
        answer = self.process.stdout.readline()
        if not answer:
            check_exit(self.process.wait())
        return json.loads(answer)


class Client(Talk):
    """mempin.h, through the conformance adapter."""

    def send(self, request: object) -> Any:
        """The final event."""
        return self.say(b"call only " + encoded(request))

    def ask(self, question: object) -> Any:
        return self.say(b"ask only " + encoded(question))

    def __call__(self, op: str, /, **args: object) -> Any:
        event = self.send({"op": op, "args": args})
        assert "result" in event, event
        return event["result"]

    def refusal(self, op: str, /, **args: object) -> str:
        error = self.send({"op": op, "args": args})["error"]
        return f"{error['code']}: {error['message']}"

    def tool(self, name: str, /, **args: object) -> str:
        """What the model reads."""
        return str(self.send({"tool": name, "args": args})["result"]["content"][0]["text"])


class Server:
    """`mempin serve`, and a key to it."""

    def __init__(self, url: str, key: str) -> None:
        self.address, self.key = urlsplit(url).netloc, key

    def post(self, path: str, body: object, headers: dict[str, str] | None = None) -> Any:
        """The status, and the answer's text."""
        sent = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        connection = http.client.HTTPConnection(self.address)
        try:
            connection.request("POST", path, encoded(body), sent | (headers or {}))
            response = connection.getresponse()
            return response.status, response.read().decode()
        finally:
            connection.close()


class Rig(ExitStack):
    """A folder with a store in it. Each child is started through `launcher`."""

    def __init__(self, folder: Path, launcher: list[str]) -> None:
        super().__init__()
        self.folder, self.launcher = folder, launcher

    def start(self, program: str, *args: str) -> subprocess.Popen[bytes]:
        home = str(self.folder)
        process = subprocess.Popen(
            [*self.launcher, BUILD / program, *args],
            cwd=self.folder,
            env={
                "PATH": os.environ["PATH"],
                "HOME": home,
                "TMPDIR": home,
                "MEMPIN_PATH": "store.db",
            },
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
        )
        self.callback(lambda: check_exit(process.returncode))
        return self.enter_context(process)

    def client(self, **options: object) -> Client:
        client = Client(self.start("conformance_adapter"))
        opened = client.say(b"open only " + encoded({"deadline_ms": FOREVER_MS, **options}))
        assert "result" in opened, opened
        return client

    def run(self, *args: str, given: bytes = b"", status: int = 0) -> bytes:
        """What the program prints, or its complaint if it is to fail."""
        process = self.start("mempin", *args)
        printed, complaint = process.communicate(given)
        check_exit(process.returncode)
        assert process.returncode == status, complaint
        return complaint if status else printed

    def file(self, text: bytes) -> str:
        (self.folder / "input.json").write_bytes(text)
        return "input.json"

    def mcp(self, *args: str) -> Talk:
        return Talk(self.start("mempin", "mcp", *args))

    def server(self, *args: str) -> Server:
        key = json.loads(self.run("--json", "keys", "create"))["key"]
        process = self.start("mempin", "--json", "serve", "--port", "0", *args)
        self.callback(process.terminate)
        assert process.stdout
        return Server(json.loads(process.stdout.readline())["url"], key)

    def service(self, answer: Callable[[bytes], object], status: int = 200, **headers: str) -> str:
        """The URL of a mock on loopback, which gives `answer` each request's body."""

        class Handler(BaseHTTPRequestHandler):
            def respond(self) -> None:
                body = encoded(answer(self.rfile.read(int(self.headers["Content-Length"] or 0))))
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name.replace("_", "-"), value)
                self.end_headers()
                self.connection.sendall(body)

            def handle(self) -> None:
                with suppress(ConnectionError):  # A client hangs up on an answer that is too long.
                    super().handle()

            def log_message(self, *_: object) -> None:
                pass

            do_GET = do_POST = respond

        mock = self.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=mock.serve_forever, args=(0.005,)).start()
        self.callback(mock.shutdown)
        return f"http://127.0.0.1:{mock.server_port}"

    def hosted(self, backend: str, url: str, **options: object) -> Client:
        return self.client(
            backend=backend, base_url=url, api_key=KEY, timeout_ms=FOREVER_MS, **options
        )
