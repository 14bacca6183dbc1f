"""What a key may store and send, and what an address may try without one."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from browsing import Visitor, signed_up
from rest_caller import Caller
from sealing import edited
from speaking import Sse, call, headers_for, stateless

KIB, STATS = 1024, "/api/v1/memory/stats"


def over_rest(server, key, text):
    return Caller(server, key).send("POST /memory/write-batch", {"items": [{"content": text}]})


def as_operation(server, key, text):
    return Caller(server, key).send("POST /operations/write", {"content": text})


def over_mcp(server, key, text):
    message = stateless(call("memory_write", content=text))
    return server.request("POST", "/mcp", message, key, headers_for(message))


def beside_a_stream(server, key, text):
    return server.request("POST", Sse(server, key).path, call("memory_write", content=text), key)


def on_the_page(server, key, text):
    visitor = Visitor(server, key)
    return visitor.post("/memories", token=visitor.token(), content=text)


WAYS = [over_rest, as_operation, over_mcp, on_the_page]


@pytest.mark.parametrize("send", WAYS)
def test_a_key_stores_no_more_bytes_than_its_cap(site, send):
    key, server = site.key("--domain", "ana", "--max-bytes", "3000"), site.serve()
    replies = [send(server, key, text) for text in ("é" * 1000, "è" * 1000, "Tea")]
    assert b"max_bytes" in replies[1].body or b"is full" in replies[1].body
    assert replies[1].headers["Retry-After"] is None
    assert Caller(server, key).recent() == ["Tea", "é" * 1000]


def test_a_cap_on_bytes_is_listed_and_needs_an_own_store(site):
    site.key("--max-bytes", str(2**40))
    assert site.run("keys", "list")["keys"][0]["max_bytes"] == 2**40
    hosted = ("--backend", "mnemoverse", "--base-url", site.serve().url, "--domain", "ana")
    error = site.run(*hosted, "keys", "create", "--max-bytes", "9", status=2)
    assert "cannot count a domain's bytes" in error["message"]


@pytest.mark.parametrize("send", [*WAYS, beside_a_stream])
def test_a_key_sends_only_so_much_in_a_minute(site, send):
    key, other = site.key("--domain", "ana"), site.key("--domain", "ben")
    server = site.serve("--byte-limit", "10000")
    first, second = (send(server, key, letter * 9000) for letter in "ab")
    assert (first.status < 400, second.status) == (True, 429)
    assert (b"Wait a minute" if send is on_the_page else b"10000 bytes a minute") in second.body
    assert 1 <= int(second.headers["Retry-After"]) <= 60
    assert server.request("GET", STATS, key=key).status == 200
    assert send(server, other, "c" * 20000).status < 400  # More than a minute's, and all of it.


@pytest.mark.parametrize("send", [*WAYS, beside_a_stream])
def test_a_sign_up_sends_little_at_once(site, send):
    server = site.serve("--signup")
    key = signed_up(server).key
    refused = send(server, key, "a" * 128 * KIB)
    assert (refused.status, b"from a sign-up" in refused.body) == (413, True)
    assert send(server, key, "🌱" * 10_000).status < 400


@pytest.mark.parametrize(
    "items", [[{"content": "tea " * 30_000}], [{"content": "a"}] * 200], ids=["text", "values"]
)
def test_a_sign_up_sends_little_in_a_minute(site, items):
    server = site.serve("--signup", "--byte-limit", "0")
    visitor, ana = Caller(server, signed_up(server).key), Caller(server, site.key())
    for caller, statuses in ((visitor, {200, 429}), (ana, {200})):
        replies = [caller.send("POST /memory/write-batch", {"items": items}) for _ in range(20)]
        assert {reply.status for reply in replies} == statuses


def test_a_sign_up_stores_little_even_with_a_key_from_before_there_was_a_cap(site):
    server = site.serve("--signup")
    visitor = signed_up(server)
    visitor.post("/new-key", token=visitor.token())
    keys = site.run("keys", "list")["keys"]
    assert [key["max_bytes"] for key in keys] == [8 * KIB * KIB] * 2

    who = ("--account", keys[0]["account"], "--domain", keys[0]["domain"])
    notes = [{"content": f"{i} " + "." * 1_040_000} for i in range(8)]
    (site.folder / "notes.json").write_text(json.dumps(notes))
    site.run(*who, "import", str(site.folder / "notes.json"))
    for key in (visitor.key, site.key(*who)):
        assert b"max_bytes" in as_operation(server, key, "a" * 100_000).body


def test_an_address_with_bad_keys_is_limited_and_its_good_ones_are_not(site):
    proxy = ("--behind-proxy", "--public-url", "https://memory.example")
    good, server = site.key(), site.serve("--bad-key-limit", "3", *proxy)

    def get(key, path=STATS, address="192.0.2.1"):
        return server.request("GET", path, key=key, headers={"X-Forwarded-For": address})

    assert [get(key).status for key in (None, "wrong", "wrong")] == [401] * 3
    for refused in (get(None), get("wrong"), get(None, "/wrong/sse"), get(None, "/memories")):
        assert (refused.status, b"no valid key" in refused.body) == (429, True)
        assert 1 <= int(refused.headers["Retry-After"]) <= 20
    assert get("wrong", address="192.0.2.2").status == 401
    assert [get(key).status for key in (good, site.key())] == [200, 200]
    assert [get(None, path).status for path in ("/", "/api/v1/health")] == [200, 200]


def test_a_visitor_at_a_limited_address_can_still_sign_in(site):
    key, server = site.key(), site.serve("--bad-key-limit", "1")
    assert [Visitor(server).post("/sign-in", key="wrong").status for _ in range(2)] == [401, 429]
    stale = Visitor(server, "wrong").get("/memories")
    assert (stale.status, b"/sign-in" in stale.body) == (429, True)
    assert "Max-Age=0" in stale.headers["Set-Cookie"]
    assert Visitor(server).post("/sign-in", key=key).status == 303


def test_good_keys_get_through_a_flood_from_their_own_address(site):
    keys, server = [site.key(), *["wrong"] * 9] * 30, site.serve("--bad-key-limit", "1")
    assert server.request("GET", STATS).status == 401
    with ThreadPoolExecutor(16) as pool:
        statuses = list(pool.map(lambda key: server.request("GET", STATS, key=key).status, keys))
    assert statuses == [200, *[429] * 9] * 30


def test_probes_of_health_cause_only_a_write_now_and_then(site):
    site.key()
    with edited(site.store) as store:
        store.executescript(
            "CREATE TABLE probes (at); CREATE TRIGGER counts BEFORE INSERT ON setting"
            " BEGIN INSERT INTO probes VALUES (julianday('now') * 86400); END"
        )
    server = site.serve()
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda _: server.request("GET", "/api/v1/ready"), range(200))
        assert {reply.status for reply in replies} == {200}
    with closing(sqlite3.connect(site.store)) as store:
        count, seconds = store.execute("SELECT count(*), max(at) - min(at) FROM probes").fetchone()
    assert 1 <= count <= 1.1 + seconds / 2
    assert {file.name for file in site.folder.glob("store*")} <= {
        f"store.db{end}" for end in ("", "-wal", "-shm")
    }
