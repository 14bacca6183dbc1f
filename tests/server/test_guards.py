"""What stands between a request and any service: Host, Origin, the path and the key."""

import socket

import pytest
from sealing import lose_table

HEALTH, STATS = "/api/v1/health", "/api/v1/memory/stats"
READ = "/api/v1/memory/read"
PUBLIC = "https://memory.example"


def raw(server, request):
    with socket.create_connection(server.address, timeout=60) as connection:
        connection.sendall(request)
        return connection.makefile("rb").readline().split()[1:2]


def test_it_listens_on_loopback(site):
    assert site.serve().address[0] == "127.0.0.1"


def test_only_its_own_names_are_answered(site):
    server = site.serve("--public-url", f"{PUBLIC}/")
    hosts = {
        "localhost": 200,
        "LOCALHOST:80": 200,
        "[::1]:9": 200,
        "memory.example": 200,
        "other.example": 403,
        "localhost.other.example": 403,
        "memory.example.other.example": 403,
        "localhost:80@other.example": 403,
        "192.0.2.1": 403,
        "[": 403,
        "": 403,
    }
    assert {h: server.request("GET", HEALTH, headers={"Host": h}).status for h in hosts} == hosts
    assert raw(server, b"GET /api/v1/health HTTP/1.0\r\n\r\n") == [b"403"]
    twice = b"GET /api/v1/health HTTP/1.1\r\nHost: localhost\r\nHost: other.example\r\n\r\n"
    assert raw(server, twice) in ([b"400"], [b"403"])


def test_only_its_own_pages_and_those_invited_may_call(site):
    key, server = site.key(), site.serve("--allow-origin", "https://app.example")
    origins = {
        server.url: 200,
        "https://app.example": 200,
        "http://app.example": 403,
        "https://app.example.other.example": 403,
        "http://127.0.0.1:1": 403,
        "null": 403,
    }
    replies = {o: server.request("GET", STATS, key=key, headers={"Origin": o}) for o in origins}
    assert {origin: reply.status for origin, reply in replies.items()} == origins
    shared = [o for o, reply in replies.items() if reply.headers["Access-Control-Allow-Origin"]]
    assert shared == ["https://app.example"]

    invited = {"Origin": "https://app.example"}
    preflight = server.request("OPTIONS", "/mcp", headers=invited)
    assert preflight.status == 204
    assert "POST" in preflight.headers["Access-Control-Allow-Methods"]
    assert preflight.headers["Access-Control-Allow-Credentials"] is None
    assert server.request("GET", "/", headers=invited).status == 403


def test_a_key_is_taken_from_either_header_and_no_other_place(site):
    key, server = site.key(), site.serve()
    for headers in ({"X-Api-Key": key}, {"authorization": f"bearer  {key} "}):
        assert server.request("GET", STATS, headers=headers).status == 200
    for headers in (
        {},
        {"Authorization": f"Basic {key}"},
        {"Authorization": "Bearer "},
        {"Cookie": f"mempin_key={key}"},
        {"X-Api-Key": key[:-1]},
        {"X-Api-Key": f"{key}x"},
        {"X-Api-Key": "\xff\xfe"},
        {"X-Api-Key": "x" * 5000},
    ):
        reply = server.request("GET", f"{STATS}?key={key}", headers=headers)
        assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, "Bearer"), headers
        assert key[:-1].encode() not in reply.body
    assert server.request("GET", f"/{key}{STATS}").status == 404


def test_a_revocation_by_another_process_holds_from_the_next_request(site):
    made, server = site.run("keys", "create"), site.serve()
    assert server.request("GET", STATS, key=made["key"]).status == 200
    site.run("keys", "revoke", made["id"])
    assert server.request("GET", STATS, key=made["key"]).status == 401


def test_a_server_for_one_domain_serves_no_other(site):
    site.run("--domain", "ben", "write", "Ben plays the oboe.")
    site.run("--domain", "ana", "write", "Ana plays the harp.")
    server = site.serve("--domain", "ana")
    found = server.request("POST", READ, {"query": "plays"}, site.key()).json["items"]
    assert [item["content"] for item in found] == ["Ana plays the harp."]
    assert server.request("GET", STATS, key=site.key("--domain", "ben")).status == 403


def test_a_server_for_one_account_serves_no_other(site):
    server = site.serve("--account", "acme")
    assert server.request("GET", STATS, key=site.key("--account", "acme")).status == 200
    assert server.request("GET", STATS, key=site.key("--account", "zenith")).status == 403


def test_paths_that_lead_nowhere(site):
    key, server = site.key(), site.serve()
    paths = {
        "/nothing": 404,
        "/api/v1/memory/stats/": 404,
        "/api/v1/memory/../memory/stats": 404,
        "/api%2Fv1/memory/stats": 404,
        "/api/v1/memory/stats%00": 400,
        "/api/v1/memory/atoms/%": 400,
        "/api/v1/memory/atoms/%ff": 400,
        "/api/v1/memory/stats?a=%00": 400,
    }
    assert {path: server.request("GET", path, key=key).status for path in paths} == paths
    wrong = server.request("PUT", STATS, key=key)
    assert (wrong.status, wrong.headers["Allow"]) == (405, "GET")


def test_no_response_is_cached_sniffed_or_passed_on(site):
    key, server = site.key(), site.serve()
    for reply in (server.request("GET", STATS, key=key), server.request("GET", STATS)):
        assert reply.headers["Cache-Control"] == "no-store"
        assert reply.headers["X-Content-Type-Options"] == "nosniff"
        assert reply.headers["Referrer-Policy"] == "no-referrer"


def test_the_stores_failure_is_told_to_the_log_and_not_to_the_caller(site):
    key, server = site.key(), site.serve()
    lose_table(site.store, "domain")
    reply = server.request("GET", STATS, key=key)
    assert reply.status >= 500
    assert site.store.name.encode() not in reply.body
    assert site.store.name in server.stop()


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["--host", "0.0.0.0"], "unencrypted"),
        (["--host", "memory.example"], "--host needs an address"),
        (["--port", "65536"], "from 0 to 65535"),
        (["--max-body", "33554433"], "--max-body"),
        (["--behind-proxy"], "needs --public-url"),
        (["--public-url", "memory.example"], "a scheme and a host"),
        (["--public-url", f"{PUBLIC}/memory"], "no path"),
        (["--allow-origin", "*"], "--allow-origin"),
        (["--tls-cert", "cert.pem"], "both"),
        (["--tls-cert", "absent.pem", "--tls-key", "absent.key"], "cannot read"),
        (["--tls-cert", __file__, "--tls-key", __file__], "PEM"),
        (["--path", ":memory:"], "no key"),
        (["--signup", "--domain", "ana"], "--signup"),
        (["--domain", " "], "domain"),
        (["--toolset", "other"], "toolset"),
        (["--tools", "memory_sing"], "unknown tool"),
    ],
)
def test_settings_that_cannot_work_are_refused_at_the_start(site, args, words):
    port = [] if "--port" in args else ["--port", "0"]
    assert words in site.run("serve", *port, *args, status=2)["message"]


def test_a_port_in_use_is_named(site):
    port = str(site.serve().address[1])
    assert f"port {port}" in site.run("serve", "--port", port, status=1)["message"]
