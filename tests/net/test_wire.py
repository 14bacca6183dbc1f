"""What the driver sends, and what it makes of each kind of answer."""

import gzip
import socket

import pytest
from loopback import answer, endless, hang_up, stall

CAP = 32 << 20
GZIP = "Content-Encoding: gzip\r\n"


@pytest.mark.parametrize(
    ("method", "body", "length"),
    [("GET", "", None), ("POST", "", "0"), ("PUT", "{}", "2"), ("DELETE", "", None),
     ("DELETE", '{"é":1}', "8")],
)  # fmt: skip
def test_each_method_carries_its_body(serve, send, method, body, length):
    server = serve()
    assert send(server.url + "/a%2Fb/./c?d=%20", method=method, body=body)["status"] == 200
    request = server.request(0)
    assert request.line == f"{method} /a%2Fb/./c?d=%20 HTTP/1.1"
    assert (request.body.decode(), request.headers.get("content-length")) == (body, length)
    assert "content-type" not in request.headers


def test_a_large_body_does_not_wait_for_permission(serve, send):
    server = serve()
    assert send(server.url, body="x" * (3 << 20))["status"] == 200
    assert len(server.request(0).body) == 3 << 20
    assert "expect" not in server.request(0).headers


def test_headers_go_as_latin1_and_may_be_empty(serve, send):
    server = serve()
    send(server.url, headers={"A": "Zoë £ÿ", "B": "", "C": " \t", "Content-Type": "text/x"})
    sent = server.request(0).headers
    assert [sent[name] for name in ("a", "b", "c", "content-type")] == ["Zoë £ÿ", "", "", "text/x"]


@pytest.mark.parametrize(
    ("reply", "retry_after", "request_id"),
    [
        (answer(headers="RETRY-AFTER:\t2 \r\nX-Request-Id:r:1\r\n"), "2", "r:1"),
        (answer(headers=f"X-Request-Id: {'r' * 200}\r\nRetry-After: \x1b[2J\r\n"), "", ""),
        (answer(headers="X-Request-Id: \xff\r\n"), "", ""),
        (b"HTTP/1.1 103 Early Hints\r\nRetry-After: 9\r\n\r\n" + answer(), "", ""),
    ],
)
def test_headers_of_the_answer(serve, send, reply, retry_after, request_id):
    outcome = send(serve(reply).url)
    assert outcome["status"] == 200
    assert (outcome["retry_after"], outcome["request_id"]) == (retry_after, request_id)


@pytest.mark.parametrize(
    "reply",
    [
        answer(gzip.compress(b"[1]"), headers=GZIP),
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n[\r\n2\r\n1]\r\n0\r\n\r\n",
        hang_up(b"HTTP/1.0 200 OK\r\n\r\n[1]"),
    ],
    ids=["gzip", "chunked", "until closed"],
)
def test_each_framing_is_read(serve, send, reply):
    assert send(serve(reply).url)["body"] == "[1]"


def test_an_answer_may_fill_the_cap(serve, send):
    assert send(serve(answer(b"x" * CAP)).url)["size"] == CAP


@pytest.mark.parametrize(
    "make_reply",
    [
        lambda: f"HTTP/1.1 200 OK\r\nContent-Length: {CAP + 1}\r\n\r\n".encode(),
        lambda: answer(gzip.compress(bytes(CAP + 1), 1), headers=GZIP),
        lambda: endless(b"HTTP/1.1 200 OK\r\n\r\n", bytes(1 << 16)),
        lambda: endless(b"HTTP/1.1 200 OK\r\n", b"A: %b\r\n" % (b"b" * 1000)),
        lambda: endless(b"", b"HTTP/1.1 103 Early Hints\r\n\r\n" * 100),
    ],
    ids=["declared", "once decoded", "endless body", "endless headers", "endless hints"],
)
def test_an_oversized_answer_is_dropped(serve, send, make_reply):
    server = serve(make_reply())
    outcome = send(server.url)
    assert (outcome["delivery"], outcome["size"]) == ("oversized", 0)
    server.await_close(0)


@pytest.mark.parametrize(
    "start_of_answer",
    [
        b"",
        b"HTTP/1.1 200 OK\r\nContent-",
        b"HTTP/1.1 100 Continue\r\n\r\n",
        answer()[:-1],
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n[\r\n",
        answer(b"not gzip at all", headers=GZIP),
        b"SSH-2.0-other\r\n",
    ],
    ids=range(7),
)
def test_a_broken_answer_is_cut_off(serve, send, authority, tls, start_of_answer):
    outcome = send(serve(hang_up(start_of_answer), tls=tls).url, ca_file=authority.file)
    assert (outcome["delivery"], outcome["status"], outcome["size"]) == ("cut_off", 0, 0)


def test_a_refused_connection_is_unreachable(send):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        outcome = send(f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert outcome["delivery"] == "unreachable"
    assert outcome["problem"].endswith("Connection refused")


def test_silence_times_out(serve, send):
    assert send(serve(stall).url, timeout_ms=50)["delivery"] == "timed_out"


def test_only_http_is_spoken(serve, send, tmp_path):
    server = serve()
    (tmp_path / "file").write_text("text")
    for url in (f"file://{tmp_path}/file", server.url.replace("http", "gopher")):
        assert send(url, method="GET", body="")["delivery"] == "unreachable"
    assert not server.peers


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_redirects_are_not_followed(serve, host, status):
    elsewhere = serve()
    server = serve(answer(status=status, headers=f"Location: {elsewhere.url}\r\n"))
    assert "redirects are never followed" in host().client(server.url).call()["error"]["message"]
    assert (len(server.requests), elsewhere.peers) == (1, [])
