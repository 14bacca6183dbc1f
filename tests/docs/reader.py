"""Someone who tries the examples, with a home of their own and loopback for every service."""

import json
import os
import re
import subprocess
import threading
from collections.abc import Callable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, TypeVar

import pytest
from manual import ROOT, Block, block

Test = TypeVar("Test", bound=Callable[..., None])

RUN: set[Block] = set()
"""The blocks that have a test, once the tests are imported."""


def runs(page: str, words: str, name: str = "example") -> Callable[[Test], Test]:
    """Gives a test, under that name, the text of the page's one block that holds the words."""
    found = block(page, words)
    RUN.add(found)
    return pytest.mark.parametrize(name, [found.text], ids=[str(found)])


# A server takes a free port and the background, and must end cleanly with the script.
SHELL = """
set -euo pipefail
servers=()
mempin() {
    [[ " $* " == *' serve '* ]] || { command mempin "$@"; return; }
    mkfifo listening
    "$(type -P mempin)" "$@" --port 0 --json >listening 2>>server.log &
    servers+=($!)
    read -r SERVER <listening || { cat server.log >&2; exit 1; }
    rm listening
    SERVER=$(cut -d '"' -f 4 <<<"$SERVER")
}
trap 'for id in "${servers[@]}"; do kill $id && wait $id || exit 1; done' EXIT
"""

ATOM = {
    "atom_id": "5d0c7a52-1b6e-4f3a-9c21-7e8d40aa13f6",
    "content": "From Mnemoverse.",
    "domain": "user:ana",
    "created_at": "2026-03-02T08:15:00",
}
DESKS = [
    {
        "id": "r1",
        "occurredAt": "2026-04-20T08:15:00Z",
        "content": "Desk: floor 6.",
        "sources": [{"sourceId": "s1", "excerpts": ["I now sit on floor 6."]}],
    },
    {
        "id": "r2",
        "occurredAt": "2026-01-09T14:00:00Z",
        "content": "Desk: floor 2.",
        "artifact": {"id": "a2", "kind": "claim", "supersededAt": "2026-04-20T08:15:00Z"},
        "sources": [],
    },
]
FACT = {"id": "m1", "memory": "From Supermemory.", "system": {"updatedAt": "2026-04-20T08:15:00Z"}}
ANSWERS: dict[str, Callable[[Any], object]] = {
    "/memory/read": lambda _: {"items": [ATOM]},
    "/memory/recent": lambda _: {"items": [ATOM], "next_cursor": None},
    f"/memory/atoms/{ATOM['atom_id']}": lambda _: ATOM | {"id": ATOM["atom_id"]},
    "/api/v1/recall": lambda _: {"results": DESKS},
    "/ns/user:ana/search": lambda _: {"results": [FACT]},
    "/embeddings": lambda body: {
        "data": [{"index": n, "embedding": [1, 0]} for n, _ in enumerate(body["input"])]
    },
}


class Answering(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = ANSWERS.get(self.path.replace("%3A", ":"))
        self.send_response(200 if answer else 404)
        self.end_headers()
        if answer:
            self.wfile.write(json.dumps(answer(json.loads(body or "{}"))).encode())

    do_GET = do_POST

    def log_message(self, *_: object) -> None:
        pass


class Services(ThreadingHTTPServer):
    """One mock for the three hosted services and an embedder."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Answering)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()


def replaced(text: str, changes: Mapping[str, str]) -> str:
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    return text


class Reader:
    def __init__(self, folder: Path, services: str) -> None:
        self.folder, self.services = folder, services
        (folder / "node_modules").symlink_to(ROOT / "node_modules")
        addresses = ("MNEMOVERSE_API_URL", "PAST_API_HOST", "SUPERMEMORY_BASE_URL")
        self.env = dict.fromkeys(addresses, services) | {
            "HOME": str(folder / "home"),
            "PATH": f"{ROOT / 'build'}:{os.environ['PATH']}",
        }

    def run(self, *command: str, stdin: str = "") -> str:
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.env,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def check_stays_here(self, source: str) -> None:
        """A server's public URL is only a name that it answers to."""
        source = re.sub(r"--public-url \S+", "", source).replace(self.services, "")
        assert not re.findall(r"\w+://\S*|0\.0\.0\.0|--port", source)

    def shell(self, source: str) -> str:
        self.check_stays_here(source)
        return self.run("bash", "-c", SHELL + source)

    def node(self, source: str) -> str:
        self.check_stays_here(source)
        (self.folder / "example.mjs").write_text(source)
        return self.run("node", "example.mjs")

    def contents(self, options: str = "") -> list[str]:
        """What the program finds in a store."""
        lines = self.shell(f"mempin {options} export").splitlines()
        return [json.loads(line)["content"] for line in lines]
