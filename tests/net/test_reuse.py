"""Connections are kept, and keeping them neither repeats a request nor fails one."""

import contextlib
import socket
import threading

import pytest
from loopback import answer, hang_up, stall


def test_clients_share_a_connection(serve, host, authority, tls):
    server, program = serve(tls=tls), host()
    for user in ("ana", "ben", "cy"):
        assert program.client(server.url, domain=user, ca_file=authority.file).succeeds()
    assert server.connections() == [0, 0, 0]


def test_a_burst_runs_at_once_and_its_connections_are_kept(serve, host):
    size = 200
    server = serve(stall)
    program = host().client(server.url)
    for first in (0, size):
        for _ in range(size):
            program.submit()
        server.request(first + size - 1)
        for request in server.requests[first:]:
            request.peer.sendall(answer())
        assert all("result" in program.event() for _ in range(size))
    assert len(server.peers) == size


def test_a_request_is_not_sent_again_when_a_kept_connection_dies(serve, send, authority, tls):
    server = serve(answer(), hang_up(), answer(), tls=tls)
    deliveries = [send(server.url, ca_file=authority.file)["delivery"] for _ in range(3)]
    assert deliveries == ["answered", "cut_off", "answered"]
    assert len(server.requests) == 3


def test_it_is_still_cut_off_when_the_service_has_then_gone(serve, send):
    def crash(request):
        server.listener.shutdown(socket.SHUT_RDWR)
        hang_up()(request)

    server = serve(answer(), crash)
    assert [send(server.url)["delivery"] for _ in range(2)] == ["answered", "cut_off"]


def test_a_write_that_may_be_stored_is_not_stored_twice(serve, host):
    server = serve(answer(), hang_up(), answer())
    program = host().client(server.url)
    assert program.succeeds()
    program.client(server.url, backend="mnemoverse", api_key="mk_live_7f3a9c2e51")
    error = program.call({"op": "write", "args": {"content": "Uses Neovim."}})["error"]
    assert error["message"].startswith("outcome unknown")
    assert server.connections() == [0, 0]


def close(peer):
    socket.socket.shutdown(peer, socket.SHUT_RDWR)


def say_timeout(peer):
    peer.sendall(answer(status=408))


def say_farewell(peer):
    """Ends TLS and leaves TCP open, as a server does that waits for the client's farewell."""
    peer.setblocking(False)
    with contextlib.suppress(OSError):
        peer.unwrap()


@pytest.mark.parametrize(
    ("is_tls", "ending"),
    [(False, close), (False, say_timeout), (True, close), (True, say_timeout),
     (True, say_farewell)],
)  # fmt: skip
def test_an_idle_connection_that_was_ended_fails_no_call(serve, send, authority, is_tls, ending):
    answered = threading.Event()

    def hold(request):
        # Or the ending could wait for the answer to be acknowledged, and come too late.
        request.peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        request.peer.sendall(answer())
        answered.set()
        server.until(lambda: len(server.requests) > 1)

    server = serve(hold, answer(), tls=authority.tls if is_tls else None)
    assert send(server.url, ca_file=authority.file)["status"] == 200
    assert answered.wait(30)  # Two threads must not be in one TLS connection.
    ending(server.request(0).peer)
    assert send(server.url, ca_file=authority.file)["status"] == 200
    assert server.connections() == [0, 1]
