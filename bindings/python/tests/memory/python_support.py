"""A loopback service, and a way to run a program of its own."""

import json
import os
import subprocess
import sys
import textwrap
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[4]
KEY = "mk_live_7f3a9c2e51d84b06"
ROOM = "xroom:room_01"
PATIENCE = 60


class _Handler(BaseHTTPRequestHandler):
    server: "Service"

    def do_POST(self) -> None:
        self.server.bodies.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        self.do_GET()

    def do_GET(self) -> None:
        service = self.server
        service.arrived.release()
        if service.hangs:
            self.rfile.read(1)
            service.abandoned.release()
            return
        body = json.dumps(service.reply).encode()
        self.send_response(service.status)
        self.send_header("content-length", str(len(body)))
        self.send_header("x-request-id", "r1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


class Service(ThreadingHTTPServer):
    """Stands for Mnemoverse. While it `hangs`, it tells when a caller hangs up."""

    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.hangs, self.status = False, 200
        self.reply: object = {"stored": True, "atom_id": "a1"}
        self.bodies: list[Any] = []
        self.arrived, self.abandoned = threading.Semaphore(0), threading.Semaphore(0)
        # Past PATIENCE, so that a call that ends was stopped by the test.
        self.options = {
            "backend": "mnemoverse",
            "api_key": KEY,
            "base_url": f"http://127.0.0.1:{self.server_port}",
            "timeout_ms": 120_000,
            "deadline_ms": 120_000,
        }
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()


def start(source: str, *args: str, **env: str) -> "subprocess.Popen[str]":
    Path("program.py").write_text(textwrap.dedent(source))
    pipe = subprocess.PIPE
    command = [sys.executable, "program.py", *args]
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, text=True, env=os.environ | env
    )


def finish(process: "subprocess.Popen[str]") -> str:
    """What it printed. It must succeed, with nothing on stderr."""
    try:
        output, noise = process.communicate(timeout=PATIENCE)
    finally:
        process.kill()
    assert (process.returncode, noise) == (0, ""), noise
    return output.strip()


def descriptors() -> int:
    return len(os.listdir("/proc/self/fd"))
