"""The fields of the core's events, from real calls through mempin.h: see surfaces.py."""

import json
import shutil
import sys
from base64 import b64encode
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent / folder) for folder in ("model", "net")]

from abi import Client, Json  # noqa: E402
from loopback import Server, answer  # noqa: E402
from stores import embedder, perform  # noqa: E402

# What is inside these belongs to the user or to a service, or is no interface.
OPAQUE = {"metadata", "audiences", "identities", "next_cursor", "parts"}

KEY = "key-7f3a9c2e51"
TIME = "2026-03-02T08:15:00Z"
RECALLED = {
    "content": "Likes tea.",
    "occurredAt": TIME,
    "artifact": {"supersededAt": TIME},
    "sources": [{"sourceId": "note-1", "excerpts": ["I like tea."]}],
}
PENDING = {"results": [RECALLED], "pending": {"count": 1}}
COUNTS = {"episodes": 1, "prototypes": 0, "avg_valence": 0.5, "avg_importance": 0.5}
# The calls whose results have a field that no own store gives, and the service's answer to each.
HOSTED: list[tuple[str, str, Json, Json]] = [
    ("mnemoverse", "stats", {}, {"total_atoms": 1, "domains": ["ana"], **COUNTS}),
    ("mnemoverse", "invite_to_room", {"room_id": "room_1"}, {"join_url": "https://a.example/1"}),
    ("past", "search", {"query": "tea", "include_superseded": True}, PENDING),
    ("past", "context", {"query": "tea", "skip_superseded": False}, {"results": [RECALLED]}),
    ("past", "list_audiences", {}, {"audiences": []}),
    ("past", "list_identities", {}, {"identities": []}),
]


def fields_in(value: object, opaque: set[str] = OPAQUE, within: str = "") -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from fields_in(item, opaque, f"{within}[]")
    elif isinstance(value, dict):
        for key, part in value.items():
            yield (path := f"{within}.{key}" if within else key)
            if key not in opaque:
                yield from fields_in(part, opaque, path)


def lines_of(backend: str, op: str, event: Json) -> Iterator[str]:
    if "result" in event:
        yield f"{op} on {backend}"
        yield from (f"{op} on {backend}: {path}" for path in fields_in(event["result"]))


def own_events() -> Iterator[tuple[str, Json]]:
    """The newest format's steps use every feature, apart from those that only C has."""
    folder = sorted(HERE.glob("format-*"))[-1]
    steps = [json.loads(line) for line in (folder / "steps.jsonl").read_text().splitlines()]
    with TemporaryDirectory() as scratch, chdir(scratch), embedder() as (option, _):
        store = {"path": shutil.copyfile(folder / "memory.db", "memory.db"), "embedder": option}

        def call(op: str, **args: object) -> tuple[str, Json]:
            return op, perform(store, {"as": {"account": "acme"}, "op": op, "args": args})

        yield from ((step["op"], perform(store, step)) for step in steps)
        yield call("history", id=call("recent")[1]["result"]["items"][0]["id"])
        yield call("backup", path="backup.db")
        yield (page := call("copy_out", domain="general"))
        yield call("write", content="Only the target has this.")
        yield from (call("copy_in", part=part) for part in page[1]["result"]["parts"])
        yield call("find", words="only")
        yield call("upload", data=b64encode(b'{"content": "Uploaded."}').decode())
        yield call("catch_up")
        yield call("extract", dry_run=True)
        yield call("use_approval", token="once")
        yield call("try_write")
        yield call("close")
        yield call("recover", path="saved.db")


def hosted_event(backend: str, op: str, args: Json, reply: bytes) -> Json:
    server = Server(reply)
    try:
        options = {"backend": backend, "base_url": server.url, "api_key": KEY}
        return perform(options, {"as": {}, "op": op, "args": args})
    finally:
        server.stop()


def results() -> Iterator[str]:
    for op, event in own_events():
        yield from lines_of("local", op, event)
    for backend, op, args, reply in HOSTED:
        event = hosted_event(backend, op, args, answer(json.dumps(reply).encode()))
        yield from lines_of(backend, op, event)


def errors() -> Iterator[str]:
    """A write that a service fails has every field that an error can have."""
    body = json.dumps({"code": "INTERNAL", "message": "The index is rebuilding."}).encode()
    reply = answer(body, 500, "X-Request-Id: request-1\r\n")
    event = hosted_event("mnemoverse", "write", {"content": "Likes tea."}, reply)
    yield from (f"error: {path}" for path in fields_in(event["error"]))


def unfinished_events() -> Iterator[str]:
    """Those that come before a call's last. With `fetch`, the library sends nothing itself."""
    own, memory = {"path": ":memory:"}, {"content": "Likes tea."}
    hosted = {"backend": "past", "base_url": "http://127.0.0.1:1", "api_key": KEY, "fetch": True}
    calls: list[tuple[str, Json, Json]] = [
        ("progress", own, {"op": "import", "args": {"items": [memory]}, "progress": True}),
        ("embed", own | {"embedder": {"host": True, "model": "any"}}, {"op": "write"}),
        ("http", hosted, {"op": "search", "args": {"query": "tea"}}),
    ]
    for kind, options, request in calls:
        client = Client(options | {"deadline_ms": 1000})
        event = client.call({"args": memory} | request)
        client.close()
        yield from (f"{kind}: {path}" for path in fields_in(event[kind], {"headers"}))
