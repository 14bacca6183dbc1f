"""Requests that are cut short, and hosts that fork or exit in the middle of them."""

import os
import signal
from pathlib import Path

import pytest
from loopback import PATIENCE, answer, stall


@pytest.fixture(params=["handshake", "request", "answer"])
def stuck(request, serve, authority):
    """A server that stops at this stage, and a function that waits until a client is there."""
    server = serve(answer()[:-1] if request.param == "answer" else stall, tls=authority.tls)
    if request.param != "handshake":
        return server, lambda: server.request(0)

    def listen(connection, peer):
        while peer.recv(65536):
            pass

    server.tls, server.converse = None, listen
    return server, lambda: server.until(lambda: server.peers)


@pytest.mark.parametrize("limit", ["timeout_ms", "deadline_ms"])
def test_a_time_limit_closes_the_request(host, authority, stuck, limit):
    server, _ = stuck
    program = host().client(server.url, ca_file=authority.file, **{limit: 400})
    # A machine under load may use up the time before it has connected.
    while not server.peers:
        assert program.call()["error"]["code"] == "timeout"
    server.await_close(0)


def test_cancel_closes_the_request_and_no_other(serve, host, authority, stuck):
    (server, await_arrival), other = stuck, serve(stall)
    program = host().client(server.url, ca_file=authority.file).client(other.url, slot=1)
    call = program.submit()
    program.submit(slot=1)
    await_arrival()
    program.do("cancel", call)
    assert program.event()["error"]["code"] == "cancelled"
    server.await_close(0)
    other.request(0).peer.sendall(answer())
    assert "result" in program.event()


def test_freeing_the_queue_closes_the_request(host, authority, stuck):
    server, await_arrival = stuck
    program = host().client(server.url, ca_file=authority.file)
    program.submit()
    await_arrival()
    program.do("new_queue")
    server.await_close(0)
    assert program.call({"op": "close"}).keys() == {"result"}


def test_exit_does_not_wait_for_the_request(host, authority, stuck):
    server, await_arrival = stuck
    program = host().client(server.url, ca_file=authority.file)
    program.submit()
    await_arrival()
    program.exit()


@pytest.mark.parametrize("connections", [0, 1, 5, 20])
def test_exit_among_handshakes(serve, host, authority, connections):
    server = serve(stall, tls=authority.tls)
    program = host().client(server.url, ca_file=authority.file)
    for _ in range(30):
        program.submit()
    server.until(lambda: len(server.peers) >= connections)
    program.exit()


def test_close_waits_for_a_request(serve, host):
    server = serve(stall)
    program = host().client(server.url)
    calls = [program.submit(), program.submit({"op": "close"})]
    server.request(0).peer.sendall(answer())
    events = [program.do("wait", PATIENCE * 1000) for _ in calls]
    assert [(call, *event) for call, event in events] == [(call, "result") for call in calls]
    assert program.call()["error"]["code"] == "closed"


def test_cancelling_at_any_moment_gives_one_event_each(serve, host):
    program = host().client(serve().url)
    calls = []
    for lag in range(200):
        calls.append(program.submit())
        program.do("cancel", calls[-1] - lag % 7)
    events = [program.do("wait", PATIENCE * 1000) for _ in calls]
    assert sorted(call for call, _ in events) == calls
    assert all("result" in event or event["error"]["code"] == "cancelled" for _, event in events)
    assert program.do("wait", 0) is None
    assert program.succeeds()


def test_children_have_connections_of_their_own(serve, host, authority, tls):
    server = serve(tls=tls)
    program = host(NODE_EXTRA_CA_CERTS=authority.file).client(server.url)
    assert program.succeeds()
    for _ in range(3):
        program.do("fork")
        assert program.succeeds()
        assert program.do("exit") == 0
    assert program.succeeds()
    assert server.connections() == [0, 1, 2, 3, 0]


def test_the_parents_call_goes_on_and_the_childs_copy_is_cancelled(serve, host):
    server = serve(stall)
    program = host().client(server.url)
    program.submit()
    server.request(0)
    program.do("fork")
    assert program.event()["error"]["code"] == "cancelled"
    assert program.do("exit") == 0
    server.request(0).peer.sendall(answer())
    assert "result" in program.event()
    assert len(server.requests) == 1


def test_the_parents_handshakes_go_on(serve, host, authority):
    server = serve(tls=authority.tls)
    program = host().client(server.url, ca_file=authority.file)
    for _ in range(3):
        for _ in range(10):
            program.submit()
        program.do("fork")
        assert program.do("exit") == 0
    assert all("result" in program.event() for _ in range(30))
    assert len(server.requests) == 30


def test_a_child_does_not_hold_the_parents_connection_open(serve, host):
    server = serve()
    program = host().client(server.url)
    assert program.succeeds()
    assert connections_of(program.do("fork")) == []
    assert program.do("exit") == 0
    assert len(connections_of(program.pid)) == 1


def connections_of(pid):
    """The descriptors that are TCP sockets."""
    rows = Path(f"/proc/{pid}/net/tcp").read_text().splitlines()
    sockets = {f"socket:[{row.split()[9]}]" for row in rows}
    return [fd.name for fd in Path(f"/proc/{pid}/fd").iterdir() if os.readlink(fd) in sockets]


def field(path, name):
    return dict(line.split(":", 1) for line in path.read_text().splitlines())[name]


def test_connections_do_not_outlive_exec(serve, host):
    program = host().client(serve().url)
    assert program.succeeds()
    [fd] = connections_of(program.pid)
    assert int(field(Path(f"/proc/{program.pid}/fdinfo/{fd}"), "flags"), 8) & os.O_CLOEXEC


def test_the_librarys_threads_take_no_signals(serve, host):
    program = host().client(serve().url)
    assert program.succeeds()
    threads = [t for t in Path(f"/proc/{program.pid}/task").iterdir() if int(t.name) != program.pid]
    assert len(threads) >= 2
    for thread in threads:
        blocked = int(field(thread / "status", "SigBlk"), 16)
        assert all(blocked >> (number - 1) & 1 for number in (signal.SIGPIPE, signal.SIGINT))


def test_the_embedded_store_starts_no_driver(host):
    program = host()
    assert program.do("client", 0, {"path": ":memory:", "domain": "ana"}) is None
    assert program.succeeds()
    targets = [os.readlink(fd) for fd in Path(f"/proc/{program.pid}/fd").iterdir()]
    assert not [target for target in targets if "eventfd" in target]
