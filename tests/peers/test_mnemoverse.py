"""Gives each tool call to mempin and to the vendor's MCP server, and compares their requests.

The vendor's server is the release pinned in package.json. It sends nothing but API requests, and
both are pointed at one loopback mock.
"""

import json
import os
import queue
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("MEMPIN_PROGRAM", ROOT / "build/mempin")
SERVER = ROOT / "node_modules/@mnemoverse/mcp-memory-server/dist/index.js"
KEY = "mk_live_" + "0123456789abcdef" * 2
PATIENCE = 120
ID = "5d0c7a52-1b6e-4f3a-9c21-7e8d40aa13f6"
ATOM = {"atom_id": ID, "content": "Likes tea", "domain": "ana", "created_at": "2026-03-02T08:15Z"}
ROOM = {"room_id": "room_1", "address": "xroom:room_1", "name": "Kite", "role": "owner"}
ANSWERS = {
    "POST /memory/write": {"stored": True, "atom_id": ID},
    "POST /memory/feedback": {"updated_count": 1},
    "GET /memory/stats": {"total_atoms": 1, "domains": ["ana"]},
    "GET /memory/rooms": [ROOM],
    "POST /memory/rooms": ROOM,
    "POST /memory/rooms/join": ROOM,
    "POST /memory/rooms/room%2F1/invites": {"share_message": "Join with mnvr_1"},
    "GET /vault/secrets": {"secrets": []},
}


def answer(route, body):
    """The query "nothing" and the domain "empty" find nothing, and the feed never ends."""
    if route in ANSWERS:
        return ANSWERS[route]
    if body.get("query") == "nothing" or body.get("domain") == "empty":
        return {"items": [], "next_cursor": None}
    return {"items": [ATOM] * body.get("limit", 1), "next_cursor": body.get("cursor", "") + "c"}


class Recorder(BaseHTTPRequestHandler):
    def do_POST(self):
        text = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.loads(text) if text else None
        route = f"{self.command} {self.path.removeprefix('/api/v1')}"
        headers = {n: self.headers[n] for n in ("X-Api-Key", "Authorization", "Content-Type")}
        self.server.requests.put({"route": route, "body": body, "headers": headers})
        reply = json.dumps(answer(route, body)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass


class Pair:
    def __init__(self, mock, vendor, env):
        self.mock, self.vendor, self.env = mock, vendor, env

    def tell_vendor(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.vendor.stdin, flush=True)

    def ask_vendor(self, method, **params):
        watchdog = threading.Timer(PATIENCE, self.vendor.kill)
        watchdog.start()
        try:
            self.tell_vendor(id=1, method=method, params=params)
            return json.loads(self.vendor.stdout.readline())["result"]
        finally:
            watchdog.cancel()

    def recorded(self):
        return [self.mock.requests.get() for _ in range(self.mock.requests.qsize())]

    def theirs(self, tool, args):
        result = self.ask_vendor("tools/call", name=tool, arguments=args)
        assert not result.get("isError"), result
        return self.recorded()

    def ours(self, tool, args):
        options = ["--backend", "mnemoverse", "--tools", tool]
        command = [PROGRAM, *options, "call", tool, json.dumps(args), "--approve"]
        subprocess.run(command, env=self.env, check=True, timeout=PATIENCE)
        return self.recorded()


@pytest.fixture(scope="module")
def pair():
    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as mock:
        mock.requests = queue.Queue()
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{mock.server_port}/api/v1"
        env = {"MNEMOVERSE_API_URL": url, "MNEMOVERSE_API_KEY": KEY, "DO_NOT_TRACK": "1"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([shutil.which("node"), SERVER], env=env, **pipes) as vendor:
            try:
                both = Pair(mock, vendor, env)
                both.ask_vendor(
                    "initialize",
                    protocolVersion="2025-06-18",
                    capabilities={},
                    clientInfo={"name": "test", "version": "1"},
                )
                both.tell_vendor(method="notifications/initialized")
                # Intended difference: it checks the key on starting, and mempin sends nothing.
                assert mock.requests.get(timeout=PATIENCE)["route"] == "GET /memory/stats"
                yield both
            finally:
                vendor.kill()
                mock.shutdown()


FILTERS = {"since": "2026-01-01T00:00:00Z", "until": "2026-06-01T12:00:00Z", "exclude_author": "b"}
SAME = [
    ("memory_write", {"content": "Likes tea"}),
    ("memory_write", {"content": ' Thé\n"🍵" ', "concepts": ["tea", "Drink"], "domain": " Ana "}),
    ("memory_write", {"content": "Likes tea", "domain": ""}),
    ("memory_read", {"query": "tea"}),
    ("memory_read", {"query": "tea", "top_k": 9, "domain": "ana", "order_by": "recency"} | FILTERS),
    ("memory_read", {"query": "nothing"}),
    ("memory_read", {"query": "nothing"} | FILTERS),
    ("memory_read", {"query": "nothing", "domain": "Ana"}),
    ("memory_read", {"query": "nothing", "domain": "xroom:room_1"}),
    ("memory_list_recent", {}),
    ("memory_list_recent", {"limit": 25, "cursor": "c", "domain": "ana"} | FILTERS),
    ("memory_list_recent", {"domain": "empty"}),
    ("memory_stats", {}),
    ("memory_create_room", {"name": "Kite"}),
    ("memory_create_room", {"name": "Kite", "description": "Plans"}),
    ("memory_invite_to_room", {"room_id": "room/1"}),
    ("memory_invite_to_room", {"room_id": "room/1", "scope": "read", "expires_in_days": 2}),
    ("memory_join_room", {"code": " mnvr_1 "}),
    ("memory_list_rooms", {}),
    ("vault_list", {}),
]


@pytest.mark.parametrize(("tool", "args"), SAME)
def test_the_requests_are_the_same(pair, tool, args):
    theirs = pair.theirs(tool, args)
    assert theirs
    assert pair.ours(tool, args) == theirs


def test_every_tool_of_the_vendor_is_compared(pair):
    names = {tool["name"] for tool in pair.ask_vendor("tools/list")["tools"]}
    assert names == {tool for tool, _ in SAME} | {"memory_feedback"}


def test_feedback_is_the_same_under_the_later_name_of_its_argument(pair):
    (theirs,) = pair.theirs("memory_feedback", {"atom_ids": [ID], "outcome": -0.5})
    assert pair.ours("memory_feedback", {"memory_ids": [ID], "outcome": -0.5}) == [theirs]


def test_we_leave_out_an_id_that_is_no_uuid(pair):
    (theirs,) = pair.theirs("memory_feedback", {"atom_ids": [ID, "x"], "outcome": 1})
    (ours,) = pair.ours("memory_feedback", {"memory_ids": [ID, "x"], "outcome": 1})
    assert theirs["body"] == {"atom_ids": [ID, "x"], "outcome": 1}
    assert ours["body"] == {"atom_ids": [ID], "outcome": 1}


def test_we_send_times_in_utc_and_a_last_day_whole(pair):
    args = {"query": "tea", "since": "2026-01-01T02:00:00+02:00", "until": "2026-01-31"}
    (theirs,) = pair.theirs("memory_read", args)
    (ours,) = pair.ours("memory_read", args)
    assert args.items() <= theirs["body"].items()
    times = {"since": "2026-01-01T00:00:00Z", "until": "2026-01-31T23:59:59.999999Z"}
    assert ours["body"] == theirs["body"] | times
