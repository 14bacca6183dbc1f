"""Copies to and from the hosted backends, each a loopback mock that keeps what it is sent."""

import json
import signal
import threading
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

NOON = "2026-05-04T12:00:00Z"
KEYS = {
    "mnemoverse": "MNEMOVERSE_API_KEY",
    "past": "PAST_API_KEY",
    "supermemory": "SUPERMEMORY_API_KEY",
}


class Refusal(Exception):
    pass


def check_length(*bodies):
    if any(len(body["content"]) > 10_000 for body in bodies):
        raise Refusal(400)


def mnemoverse(held, route, _query, body):
    def find(key, value):
        return next((atom for atom in held if atom[key] == value), None)

    def write(item):
        if find("external_ref", item["external_ref"]):
            return {"stored": False, "error": "external_ref is taken"}
        held.append(item | {"id": str(uuid.uuid4()), "created_at": NOON})
        return {"stored": True, "atom_id": held[-1]["id"]}

    match route[1:]:
        case ["write-batch"]:
            check_length(*body["items"])
            return {"results": [write(item) for item in body["items"]]}
        case ["write"]:
            check_length(body)
            if "error" in (answer := write(body)):
                raise Refusal(409)
            return answer
        case ["atoms", name]:
            return find("external_ref", body["external_ref"]) if body else find("id", name)
    feed = [atom for atom in held[::-1] if body.get("domain") in (None, atom["domain"])]
    start = int(body.get("cursor", 0))
    end = start + body["limit"]
    shown = ("content", "domain", "concepts", "created_at")
    items = [{k: atom[k] for k in shown} | {"atom_id": atom["id"]} for atom in feed[start:end]]
    return {"items": items, "next_cursor": str(end) if end < len(feed) else None}


def past(held, _route, _query, body):
    def ingest(point):
        is_known = any(other["id"] == point["id"] for other in held)
        held.extend([] if is_known else [point])
        return {"sourceId": point["id"], "unchanged": is_known}

    check_length(*body.get("items", [body]))
    return {"items": [ingest(p) for p in body["items"]]} if "items" in body else ingest(body)


def supermemory(held, route, query, body):
    def within(name):
        return [document for document in held if document["space"] == name]

    def add(document):
        held.append(document | {"space": route[1]})
        return {"id": document["id"], "status": "queued"}

    match route[1:]:
        case []:
            names = dict.fromkeys(document["space"] for document in held)
            spaces = [{"namespace": name, "documentCount": len(within(name))} for name in names]
            return {"namespaces": spaces, "pagination": {"totalPages": 1}}
        case [_, "document"]:
            check_length(body)
            return add(body)
        case [_, "document", "batch"]:
            check_length(*body["documents"])
            return {"results": [add(document) for document in body["documents"]]}
        case [name, "document", wanted]:
            return next((document for document in within(name) if document["id"] == wanted), None)
    size, page = int(query["limit"][0]), int(query.get("page", [1])[0])
    found = within(route[1])[::-1]
    return {
        "documents": found[(page - 1) * size :][:size],
        "pagination": {"totalItems": len(found)},
    }


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        cloud, url = self.server, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        _, name, *route = url.path.split("/")
        key = self.headers["X-Api-Key"] or self.headers["Authorization"].removeprefix("Bearer ")
        cloud.keys.setdefault(name, set()).add(key)
        try:
            answer = globals()[name](cloud.held[name], route, parse_qs(url.query), body)
            status = 200 if answer else 404
        except Refusal as refusal:
            status, answer = refusal.args[0], None
        cloud.before_answer()
        data = json.dumps(answer or {"error": "refused"}).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def cloud(mempin):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.held, server.keys = {name: [] for name in KEYS}, {}
        server.before_answer = lambda: None
        url = f"http://127.0.0.1:{server.server_port}"
        server.source = lambda name: [f"--backend={name}", f"--base-url={url}/{name}"]
        server.target = lambda name: [f"--to-backend={name}", f"--to-base-url={url}/{name}"]
        mempin.env |= {variable: f"key-of-{name}" for name, variable in KEYS.items()}
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def essence(memories):
    fields = ("content", "domain", "timestamp", "speaker", "label", "concepts", "metadata")
    return sorted(json.dumps([memory.get(field) for field in fields]) for memory in memories)


@pytest.mark.parametrize("name", ["mnemoverse", "supermemory"])
def test_there_and_back(mempin, cloud, name):
    mempin("import", mempin.notes(120), "--domain=bulk")
    for _ in range(2):
        mempin("write", "Yes.", "--speaker=Ana", "--label=L", "--concept=c", '--metadata={"a":{}}')
    old = mempin.json("write", "Uses Vim.")["id"]
    mempin("write", "Uses Helix.", "--supersedes", old, "--ref=editor")
    room = mempin.json("rooms", "create", "Launch")["address"]
    mempin("--domain", room, "write", "Shared.")
    mempin("keys", "create")

    sent = mempin.json("copy", *cloud.target(name))
    assert (sent["copied"], sent["skipped"], sent["keys"]) == (123, 1, 0)
    back = [*cloud.source(name), "copy", "--to-path=back.db"]
    assert mempin.json(*back)["copied"] == 123
    assert mempin.json(*back)["duplicates"] == 123
    live = [memory for memory in mempin.exported() if memory["id"] != old]
    assert essence(mempin.exported("--path=back.db")) == essence(live)
    one = mempin.json(*cloud.source(name), "--domain=general", "copy", *cloud.target("past"))
    assert one["copied"] == len(cloud.held["past"]) == 3
    assert cloud.keys == {name: {f"key-of-{name}"}, "past": {"key-of-past"}}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("name", KEYS)
def test_it_says_first_what_is_lost_and_resumes_a_write_that_was_cut_off(
    mempin, cloud, name, number
):
    mempin("import", mempin.notes(110))
    stored, ended = threading.Event(), threading.Event()
    cloud.before_answer = lambda: cloud.held[name] and (stored.set() or ended.wait(120))
    process = mempin.start("copy", *cloud.target(name))
    assert stored.wait(120)
    process.send_signal(number)
    out, err = process.communicate(timeout=120)
    ended.set()
    assert process.returncode == -number
    assert out.startswith(b"This does not carry over:\n")
    assert b"feedback" in out
    assert b"keys, rooms and vault" in out
    assert (b"run it again" in err) == (number == signal.SIGINT)

    result = mempin.json("copy", *cloud.target(name))
    assert (result["copied"], result["duplicates"], len(cloud.held[name])) == (10, 100, 110)


@pytest.mark.parametrize("name", KEYS)
def test_a_memory_that_is_refused_keeps_no_other_out(mempin, cloud, name):
    ids = [mempin.json("write", text)["id"] for text in ("First.", "x " * 6000, "Last.")]
    error = mempin.error("copy", *cloud.target(name))
    assert error["code"] == "incomplete"
    assert "2 of the source's 3 memories" in error["message"]
    assert [problem.split(":")[0] for problem in error["problems"]] == [f"memory {ids[1]}"]
    assert ids[1] in mempin("copy", *cloud.target(name), status=1).err
    assert [memory["content"] for memory in cloud.held[name]] == ["First.", "Last."]


@pytest.mark.parametrize("name", KEYS)
def test_standing_and_extracted_facts_arrive_as_plain_ones(mempin, cloud, name):
    for content in ("Is allergic to nuts.", "Lives in Turku."):
        mempin("--path=seed.db", "write", content)
    facts = mempin.exported("--path=seed.db")
    facts[0]["standing"] = True
    facts[1]["source"] = {"id": "01900000-0000-7000-8000-000000000001", "quote": "moved to turku"}
    path = mempin.folder / "facts.jsonl"
    path.write_text("".join(json.dumps(fact) + "\n" for fact in facts))
    mempin("import", path)
    assert mempin.exported() == facts

    result = mempin.json("copy", *cloud.target(name))
    assert result["copied"] == 2
    assert [held["content"] for held in cloud.held[name]] == [fact["content"] for fact in facts]
    assert any("standing" in note for note in result["left_behind"])


def test_a_source_that_lists_less_than_it_counts_is_short(mempin, cloud):
    for domain in ("ana", "ben@example.com"):
        mempin(*cloud.source("supermemory"), "--domain", domain, "write", "Likes tea.")
    copy = [*cloud.source("supermemory"), "copy", "--to-backend=local"]
    assert "1 of the source's 2 memories" in mempin.error(*copy)["message"]
    assert mempin.json(*copy, "--domain=ben@example.com")["copied"] == 1
    assert [memory["domain"] for memory in mempin.exported()] == ["ana", "ben@example.com"]


@pytest.mark.parametrize("name", ["mnemoverse", "supermemory"])
def test_an_empty_service_is_no_failure(mempin, cloud, name):
    assert mempin.json(*cloud.source(name), "copy", "--to-backend=local")["copied"] == 0


def test_a_dry_run_and_a_refusal_send_nothing(mempin, cloud):
    mempin("write", "Likes tea.")
    for name in KEYS:
        result = mempin.json("copy", "--dry-run", *cloud.target(name))
        assert result["copied"] == 1
        assert result["left_behind"]

    error = mempin.error(*cloud.source("past"), "copy", "--to-path=new.db")
    assert error["code"] == "unsupported"
    assert "cannot list" in error["message"]
    merging = mempin.error("copy", "--all-accounts", *cloud.target("past"), status=2)
    assert "one at a time" in merging["message"]

    alike = [*cloud.source("mnemoverse"), "copy"]
    assert "same place" in mempin.error(*alike, status=2)["message"]
    elsewhere = mempin.error(*alike, *cloud.target("mnemoverse"), status=2)
    assert "MEMPIN_TO_API_KEY" in elsewhere["message"]
    assert cloud.keys == {}


def test_the_target_can_have_a_key_of_its_own(mempin, cloud):
    mempin("--account=ana", "write", "Likes tea.")
    mempin.env["MEMPIN_TO_API_KEY"] = "another-key"
    mempin("--account=ana", "copy", *cloud.target("past"))
    assert cloud.keys == {"past": {"another-key"}}
