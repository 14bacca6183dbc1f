"""Too much, too often and too slow: each is told so, and nobody else waits."""

import http.client
import json
import select
import socket
import sqlite3
import time
from contextlib import ExitStack, closing, contextmanager

import pytest

HEALTH, STATS, WRITE = "/api/v1/health", "/api/v1/memory/stats", "/api/v1/memory/write"
RECENT = "/api/v1/memory/recent"
SEARCH = "/memories?domain=general&q=tea"


def connect(server):
    return socket.create_connection(server.address, timeout=60)


def head(key, *lines, path=WRITE):
    start = [f"POST {path} HTTP/1.1", "Host: localhost", f"X-Api-Key: {key}"]
    return "\r\n".join([*start, "Content-Type: application/json", *lines, "", ""]).encode()


@contextmanager
def unread_page(server, path, key, receive_buffer=None):
    """Yields the answer with its head read, and its body left to wait."""
    request = f"GET {path} HTTP/1.1\r\nHost: localhost\r\nCookie: mempin_key={key}\r\n\r\n"
    with connect(server) as connection, http.client.HTTPResponse(connection) as answer:
        if receive_buffer:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        connection.sendall(request.encode())
        answer.begin()
        yield answer


def make_search_large(server, key):
    """SEARCH is then answered with 21 MB, once escaped, which no socket holds."""
    for i in range(4):
        server.request("POST", WRITE, {"content": f"Tea {i} " + '"' * 900_000}, key)


def status_on(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    response.read()
    return response.status


def is_closed(connection):
    try:
        return connection.recv(1) == b""
    except ConnectionResetError:
        return True


def test_a_body_may_be_as_long_as_the_limit_and_no_longer(site):
    key, server = site.key(), site.serve("--max-body", "2000")
    body = json.dumps({"content": "Uses Neovim."}).encode()
    json_type = {"Content-Type": "application/json"}
    assert server.request("POST", WRITE, body.ljust(2000), key, json_type).status == 200
    for size in (2001, 5_000_000):
        reply = server.request("POST", WRITE, body.ljust(size), key, json_type)
        assert reply.status == 413
        assert b"--max-body" in reply.body


def test_a_body_of_unknown_length_has_the_same_limit(site):
    key, server = site.key(), site.serve("--max-body", "2000")
    with connect(server) as connection:
        chunks = (b"400\r\n" + b" " * 1024 + b"\r\n") * 3 + b"0\r\n\r\n"
        connection.sendall(head(key, "Transfer-Encoding: chunked") + chunks)
        assert status_on(connection) == 413


def test_a_huge_or_keyless_body_is_refused_before_it_is_sent(site):
    key, server = site.key(), site.serve()
    with connect(server) as huge, connect(server) as keyless:
        huge.sendall(head(key, f"Content-Length: {10**12}"))
        keyless.sendall(head("wrong", "Content-Length: 100", "Expect: 100-continue"))
        assert (status_on(huge), status_on(keyless)) == (413, 401)


def test_a_body_that_would_swell_when_parsed_is_refused(site):
    key, server = site.key(), site.serve()
    for path in ("/api/v1/memory/read", "/mcp"):
        reply = server.request("POST", path, {"query": 'a"', "more": [{}] * 130_000}, key)
        assert (reply.status, b"JSON values" in reply.body) == (413, True)
    assert server.request("POST", WRITE, {"content": '"{,' * 300_000}, key).status == 200


def test_a_body_that_is_held_back_does_not_outlast_its_key(site):
    kept, revoked = site.run("keys", "create"), site.run("keys", "create")
    server, body = site.serve("--rate-limit", "1"), b'{"content": "Uses Neovim."}'
    with connect(server) as first, connect(server) as second:
        for connection, key in ((first, kept), (second, revoked)):
            wait = "Expect: 100-continue"
            connection.sendall(head(key["key"], f"Content-Length: {len(body)}", wait))
            assert connection.recv(100).startswith(b"HTTP/1.1 100")
        site.run("keys", "revoke", revoked["id"])
        time.sleep(1.05)  # For as long as a check is trusted.
        first.sendall(body)
        second.sendall(body)
        assert (status_on(first), status_on(second)) == (200, 401)


def test_unfinished_bodies_use_up_only_their_own_keys_share(site):
    key, other, server = site.key(), site.key(), site.serve("--max-body", str(32 * 2**20))
    large, padding = {"content": "." * 200_000}, b" " * (32 * 2**20 - 1)
    with ExitStack() as stalled:
        for _ in range(9):
            connection = stalled.enter_context(connect(server))
            connection.sendall(head(key, f"Content-Length: {len(padding) + 1}") + padding)
        assert server.request("POST", WRITE, large, other).status == 200
        assert server.request("POST", WRITE, {"content": "Uses Neovim."}, key).status == 200
        connection.sendall(b" ")
        assert status_on(connection) == 429


def test_unread_answers_use_up_only_their_own_keys_share(site):
    key, other, server = site.key(), site.key(), site.serve()
    make_search_large(server, key)
    with ExitStack() as unread:
        answers = [unread.enter_context(unread_page(server, SEARCH, key)) for _ in range(7)]
        assert [answer.status for answer in answers] == [200] * 7
        replies = [server.request("POST", RECENT, {"limit": 1}, k) for k in (key, other)]
        assert [reply.status for reply in replies] == [429, 200]
        assert replies[0].headers["Retry-After"] == "1"


def unread_draft(stack, server):
    """Posts a text that the page gives back six times as long, and reads only the answer's head."""
    connection = stack.enter_context(socket.socket())
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 256)
    connection.connect(server.address)
    body = b"content=" + b'"' * 31_000
    lines = f"Host: localhost\r\nContent-Length: {len(body)}"
    connection.sendall(f"POST /memories HTTP/1.1\r\n{lines}\r\n\r\n".encode() + body)
    answer = stack.enter_context(http.client.HTTPResponse(connection))
    answer.begin()
    return int(answer.headers["Content-Length"])


def test_unread_drafts_with_no_key_have_one_share_between_them(site):
    server = site.serve()
    with ExitStack() as stack:
        sizes = [unread_draft(stack, server) for _ in range(700)]
    assert sizes[0] > 186_000 > 10_000 > sizes[-1]


def test_each_key_has_its_own_rate(site):
    key, other, server = site.key(), site.key(), site.serve("--rate-limit", "2")
    replies = [server.request("GET", STATS, key=key) for _ in range(3)]
    assert [reply.status for reply in replies] == [200, 200, 429]
    assert 1 <= int(replies[-1].headers["Retry-After"]) <= 30
    assert server.request("GET", STATS, key=other).status == 200


def test_a_connection_too_many_is_told_when_to_return(site):
    server = site.serve("--max-connections", "2")
    with ExitStack() as streams:
        for key in (site.key(), site.key()):
            stream = server.connect()
            streams.callback(stream.close)
            stream.request("GET", f"/{key}/sse", headers={"Accept": "text/event-stream"})
            assert streams.enter_context(stream.getresponse()).status == 200
        reply = server.request("GET", HEALTH)
        assert (reply.status, reply.headers["Retry-After"]) == (429, "1")


def test_clients_that_stall_delay_nobody(site):
    key, server = site.key(), site.serve()
    with ExitStack() as stalled:
        for sent in (b"", b"GET /api/v1/hea", head(key, "Content-Length: 100") + b'{"con') * 50:
            stalled.enter_context(connect(server)).sendall(sent)
        assert server.request("POST", WRITE, {"content": "Uses Neovim."}, key).status == 200


def test_a_client_that_does_not_read_delays_nobody(site):
    key, server = site.key(), site.serve("--rate-limit", "0")
    for i in range(20):
        server.request("POST", WRITE, {"content": f"Note {i}: " + "long " * 1900}, key)
    with socket.socket() as deaf:
        deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        deaf.connect(server.address)
        deaf.sendall((head(key, "Content-Length: 2", path=RECENT) + b"{}") * 60)
        for _ in range(80):
            assert server.request("GET", STATS, key=key).status == 200


def test_those_who_stall_are_dropped(site):
    key, server = site.key(), site.serve("--idle-seconds", "1")
    with connect(server) as silent, connect(server) as partial, connect(server) as trickling:
        partial.sendall(head(key, "Content-Length: 100") + b"{")
        trickling.sendall(b"GET /api/v1/health HTTP/1.1\r\nX-Slow: ")
        trickling.settimeout(0.1)
        for _ in range(600):
            try:
                trickling.sendall(b"x")
                assert is_closed(trickling)
                break
            except TimeoutError:
                continue
            except ConnectionError:
                break
        else:
            raise AssertionError("a trickle kept the connection open")
        assert is_closed(silent)
        assert is_closed(partial)


def test_idle_connections_give_way_when_room_is_short(site):
    server = site.serve("--max-connections", "2")
    with connect(server) as oldest, connect(server), connect(server):
        assert is_closed(oldest)


def test_unread_answers_give_way_when_room_is_short(site):
    key, other, server = site.key(), site.key(), site.serve("--max-connections", "2")
    make_search_large(server, key)
    with unread_page(server, SEARCH, key) as older, unread_page(server, SEARCH, key) as newer:
        time.sleep(1.05)  # For as long as a crowded server waits.
        assert server.request("GET", STATS, key=other).status == 200
        with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
            older.read()
        assert len(newer.read()) > 20_000_000


def test_a_download_that_is_being_read_outlasts_an_unread_answer(site):
    key, other, server = site.key(), site.key(), site.serve("--max-connections", "2")
    for i in range(16):
        server.request("POST", WRITE, {"content": f"{i} " + "." * 900_000, "domain": "big"}, key)
    make_search_large(server, other)
    # Two keys, since one's share of two connections is a single call.
    with (
        unread_page(server, "/download?domain=big", key, receive_buffer=65536) as download,
        unread_page(server, SEARCH, other, receive_buffer=65536) as unread,
    ):
        assert (download.status, unread.status) == (200, 200)
        time.sleep(1.05)  # For as long as a crowded server waits.
        start = download.read(7_000_000)  # More than the sockets held, and not all.
        assert server.request("GET", STATS, key=other).status == 200
        assert len((start + download.read()).splitlines()) == 16
        with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
            unread.read()


@pytest.mark.parametrize("pause", [0, 1.05], ids=["at once", "checked again"])
def test_no_keys_calls_can_take_every_connection(site, pause):
    key, other, server = site.key(), site.key(), site.serve("--max-connections", "6")
    body = b'{"content": "Uses Neovim."}'
    with ExitStack() as held:
        writer = held.enter_context(closing(sqlite3.connect(site.store)))
        writer.execute("BEGIN IMMEDIATE")
        calls = [held.enter_context(connect(server)) for _ in range(4)]
        for call in calls:  # Every key is accepted before any call begins.
            call.sendall(head(key, f"Content-Length: {len(body)}", "Expect: 100-continue"))
            assert call.recv(100).startswith(b"HTTP/1.1 100")
        time.sleep(pause)
        for call in calls:
            call.sendall(body)
        (refused,) = select.select(calls, [], [], 60)[0]
        assert status_on(refused) == 429
        assert server.request("GET", STATS, key=other).status == 200
        writer.rollback()
        assert [status_on(call) for call in calls if call is not refused] == [200] * 3
