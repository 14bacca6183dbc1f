"""Does each operation with mempin and with the vendor's Python SDK, and compares their requests.

The SDK is the release pinned in tests/requirements.txt. It sends nothing but API requests, and both
are pointed at one loopback mock.
"""

import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
from supermemory import NotFoundError, Supermemory

ADAPTER = Path(__file__).resolve().parents[2] / "build/conformance_adapter"
KEY = "sm_" + "0123456789abcdef" * 2
USER = "user:ana"
TIME = "2026-03-02T08:15:00Z"
TEA = {"content": "Likes tea", "timestamp": TIME}
SENT = {"content": "Likes tea", "date": TIME, "metadata": {"mempin_timestamp": TIME}}
RECEIPT = {"id": "d1", "status": "queued"}
# Every route reads its own part of this.
ANSWER = {
    **RECEIPT,
    "content": "Likes tea",
    "results": [{**RECEIPT, "chunk": "Likes tea"}] * 2,
    "documents": [],
    "namespaces": [],
    "pagination": {"currentPage": 1, "totalItems": 0, "totalPages": 0},
    "count": 0,
    "errors": [{"id": "m1", "error": "no such document"}],
    "deletedDocumentsCount": 0,
}


class Recorder(BaseHTTPRequestHandler):
    def record(self):
        text = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(
            {
                "route": f"{self.command} {self.path}",
                "body": json.loads(text) if text else None,
                "type": self.headers["Content-Type"] if text else None,
                "credential": self.headers["Authorization"],
            }
        )
        reply = json.dumps(ANSWER).encode()
        self.send_response(404 if self.path.endswith("/document/m1") else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST = do_DELETE = record

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def mock():
    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def run_mempin(url, op, args):
    options = {"backend": "supermemory", "api_key": KEY, "base_url": url}
    lines = f"open m {json.dumps(options)}\ncall m {json.dumps({'op': op, 'args': args})}\n"
    done = subprocess.run(
        [ADAPTER], input=lines + "free m null\n", capture_output=True, text=True, timeout=120
    )
    assert "result" in json.loads(done.stdout.splitlines()[1]), done.stdout


def add_batch(sdk, body):
    sdk.documents.batch_add(USER, documents=[{**SENT, "id": d["id"]} for d in body["documents"]])


def forget_fact(sdk, _):
    sdk.documents.delete(USER, ids=["m1"])
    with pytest.raises(NotFoundError):
        sdk.documents.get(USER, "m1")
    sdk.memories.forget(USER, ids=["m1"])


# The SDK's side also gets mempin's first body, for the ids that mempin made up.
CALLS = {
    "write": (TEA, lambda sdk, body: sdk.add(USER, id=body["id"], **SENT)),
    "write_many": ({"items": [TEA, TEA]}, add_batch),
    "search": (
        {"query": "thé?", "limit": 3},
        lambda sdk, _: sdk.search(
            USER, query="thé?", search_mode="hybrid", limit=6, include={"documents": True}
        ),
    ),
    "recent": (
        {"limit": 5, "cursor": "10"},
        lambda sdk, _: sdk.list(USER, "documents", page=3, limit=5, include={"content": True}),
    ),
    "get": ({"id": "d 1"}, lambda sdk, _: sdk.documents.get(USER, "d 1")),
    "forget": ({"id": "m1"}, forget_fact),
    "erase": ({}, lambda sdk, _: sdk.namespaces.delete(USER)),
    "stats": ({}, lambda sdk, _: sdk.list(USER, "documents", limit=1)),
}


def compare(mock, op, args, call_sdk):
    ours = mock.requests = []
    run_mempin(mock.url, op, args)
    theirs = mock.requests = []
    with httpx.Client(trust_env=False, timeout=120) as http:
        call_sdk(Supermemory(api_key=KEY, base_url=mock.url, httpx_client=http), ours[0]["body"])
    assert ours == theirs


@pytest.mark.parametrize("op", CALLS)
def test_an_operation_sends_what_the_sdk_sends(mock, op):
    args, call_sdk = CALLS[op]
    compare(mock, op, {**args, "domain": USER}, call_sdk)


def test_stats_with_no_domain_lists_namespaces(mock):
    compare(mock, "stats", {}, lambda sdk, _: sdk.namespaces.list(page=1, limit=100))
