"""Two `mempin serve` processes on one database, while either they or it fail."""

import http.client
import itertools
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hosting import until
from postgres import PASSWORD, USER, Postgres
from rest_caller import Caller
from serving import Site
from speaking import call, headers_for, stateless


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        yield site


def start(site, url, count, *args):
    site.env["MEMPIN_URL"] = url
    key = site.key("--backend", "postgres", "--domain", "ana")
    return key, [site.serve("--backend", "postgres", *args) for _ in range(count)]


def over_rest(server, key, text):
    return Caller(server, key).send("POST /memory/write", {"content": text})


def over_mcp(server, key, text):
    message = stateless(call("memory_write", content=text))
    return server.request("POST", "/mcp", message, key, headers_for(message))


def test_a_server_with_a_wrong_password_does_not_start(site, postgres):
    site.env["MEMPIN_URL"] = postgres.url("postgres").replace(PASSWORD, "mistyped")
    error = site.run("--backend", "postgres", "serve", "--port", "0", status=1)
    assert "check the user and the password" in error["message"]


def test_no_answered_write_is_lost_and_none_is_doubled(site, stack):
    # With this default, the server would lose its last commits in a crash.
    postgres = stack.enter_context(Postgres(fsync="off", synchronous_commit="off"))
    url = postgres.url("postgres")
    key, servers = start(site, url, 2)
    answered, unanswered, stopping = [], [], threading.Event()

    def load(client):
        ways = itertools.cycle(itertools.product([over_rest, over_mcp], [0, 1]))
        for number, (send, which) in enumerate(ways):
            server, text = servers[which], f"Note {client}x{number}"
            if stopping.is_set():
                return
            try:
                reply = send(server, key, text)
            except (OSError, http.client.HTTPException):
                assert server is victim
                unanswered.append(text)
                continue
            assert reply.status == 200, reply.body
            # A write that the server had made twice would be answered as a duplicate.
            assert reply.json.get("result", {}).get("structuredContent", reply.json)["stored"]
            answered.append((text, server, send))

    def see_more_writes():
        before = len(answered)
        ways = {
            (s, send) for s in servers if s.process.poll() is None for send in (over_rest, over_mcp)
        }
        until(
            lambda: (
                any(c.done() for c in clients)
                or (len(answered) > before + 40 and {a[1:] for a in answered[before:]} >= ways)
            )
        )

    victim = servers[0]
    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(load, client) for client in range(4)]
        try:
            see_more_writes()
            victim.process.kill()
            victim.process.wait()
            see_more_writes()
            servers[0] = site.serve("--backend", "postgres")
            for crash in False, True, True:
                see_more_writes()
                postgres.stop(crash=crash)
                postgres.start()
            see_more_writes()
        finally:
            stopping.set()
    for client in clients:
        client.result()

    stored = Counter(postgres.sql(url, "SELECT content FROM mempin.memory").splitlines())
    assert set(stored.values()) == {1}
    assert stored.keys() - unanswered == {text for text, *_ in answered}
    assert site.run("--backend", "postgres", "doctor")["ok"]
    assert not any(PASSWORD in server.stop() for server in servers)


@pytest.mark.parametrize(
    "fault",
    [
        "ALTER TABLE mempin.memory RENAME content TO hidden",
        "ALTER TABLE mempin.access_key RENAME hash TO hidden",
    ],
)
def test_a_client_is_told_nothing_of_the_database(postgres, url, site, fault):
    key, [server] = start(site, url, 1)
    postgres.sql(url, fault)
    for send in over_rest, over_mcp:
        reply = send(server, key, "Tea")
        assert reply.status >= 500 or reply.json["result"]["isError"]
        for word in "PostgreSQL", "127.0.0.1", "column", "schema", "`url`":
            assert word not in reply.body.decode()
    assert "does not exist" in server.stop()


@pytest.mark.parametrize("send", [over_rest, over_mcp])
def test_a_client_is_not_asked_to_repeat_what_may_have_been_done(postgres, url, site, proxy, send):
    role = f"user_of_{url.rpartition('/')[2]}"
    postgres.sql(url, f"CREATE ROLE {role} LOGIN SUPERUSER PASSWORD '{PASSWORD}'")
    key, [server] = start(site, proxy.url.replace(f"//{USER}:", f"//{role}:"), 1)
    assert send(server, key, "Tea").status == 200
    # The server keeps its connection, but will get no other.
    postgres.sql(url, f"ALTER ROLE {role} PASSWORD 'changed'")
    proxy.commits = ["is not answered"]
    reply = send(server, key, "Cats")
    assert b"outcome unknown" in reply.body
    assert b"PostgreSQL" not in reply.body
    assert (reply.json.get("retryable", False), reply.headers["Retry-After"]) == (False, None)
    log = server.stop()
    assert "refused the login" in log
    assert PASSWORD not in log
