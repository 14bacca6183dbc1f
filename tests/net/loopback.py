"""Loopback servers that misbehave to order, and the certificates for them."""

import contextlib
import select
import socket
import ssl
import subprocess
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

PATIENCE = 60
NO_RESULTS = b'{"results":[]}'


def answer(body: bytes = NO_RESULTS, status: int = 200, headers: str = "") -> bytes:
    head = f"HTTP/1.1 {status} Status\r\nContent-Length: {len(body)}\r\n{headers}\r\n"
    return head.encode("latin-1") + body


@dataclass
class Request:
    connection: int
    line: str
    headers: dict[str, str]
    body: bytes
    peer: socket.socket


# Bytes are sent as they are. After a function, the server waits for the connection's next request.
Reply = bytes | Callable[[Request], object]


def stall(request: Request) -> None:
    """Leaves the request unanswered."""


def hang_up(after: bytes = b"") -> Reply:
    def reply(request: Request) -> None:
        request.peer.sendall(after)
        request.peer.shutdown(socket.SHUT_RDWR)

    return reply


def endless(head: bytes, piece: bytes) -> Reply:
    def reply(request: Request) -> None:
        request.peer.sendall(head)
        while True:
            request.peer.sendall(piece)

    return reply


def tunnel(port: int) -> Reply:
    """A proxy's part, which leads to one loopback port whatever was asked for."""

    def reply(request: Request) -> None:
        with socket.create_connection(("127.0.0.1", port)) as far:
            request.peer.sendall(b"HTTP/1.1 200 OK\r\nX-Request-Id: the-proxy's\r\n\r\n")
            while True:
                source = select.select([request.peer, far], [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                (request.peer if source is far else far).sendall(data)

    return reply


class Server:
    """Gives its replies in order, and the last one from then on."""

    def __init__(
        self, *replies: Reply, tls: ssl.SSLContext | None = None, address: str = "127.0.0.1"
    ) -> None:
        self.replies = replies or (answer(),)
        self.tls = tls
        self.requests: list[Request] = []
        self.peers: list[socket.socket] = []
        self.closed: set[int] = set()
        self.changed = threading.Condition()
        self.listener = socket.create_server((address, 0), backlog=512)
        self.port = self.listener.getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://{address}:{self.port}"
        self.acceptor = threading.Thread(target=self.accept, daemon=True)
        self.acceptor.start()

    def accept(self) -> None:
        with self.listener, contextlib.suppress(OSError):
            while True:
                peer = self.listener.accept()[0]
                peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                with self.changed:
                    self.peers.append(peer)
                    self.changed.notify_all()
                threading.Thread(target=self.serve, args=[len(self.peers) - 1], daemon=True).start()

    def serve(self, connection: int) -> None:
        peer = self.peers[connection]
        with contextlib.suppress(OSError):
            if self.tls:
                peer = self.tls.wrap_socket(peer, server_side=True, do_handshake_on_connect=False)
                self.peers[connection] = peer
                peer.do_handshake()
            self.converse(connection, peer)
        peer.close()
        with self.changed:
            self.closed.add(connection)
            self.changed.notify_all()

    def converse(self, connection: int, peer: socket.socket) -> None:
        with peer.makefile("rb") as stream:
            while line := stream.readline().decode("latin-1").strip():
                headers = {}
                while header := stream.readline().decode("latin-1").strip():
                    name, _, value = header.partition(":")
                    headers[name.lower()] = value.strip()
                body = stream.read(int(headers.get("content-length", 0)))
                request = Request(connection, line, headers, body, peer)
                with self.changed:
                    reply = self.replies[min(len(self.requests), len(self.replies) - 1)]
                    self.requests.append(request)
                    self.changed.notify_all()
                if isinstance(reply, bytes):
                    peer.sendall(reply)
                else:
                    reply(request)

    def until(self, condition: Callable[[], object]) -> None:
        with self.changed:
            assert self.changed.wait_for(condition, PATIENCE)

    def request(self, index: int) -> Request:
        self.until(lambda: len(self.requests) > index)
        return self.requests[index]

    def await_close(self, connection: int) -> None:
        self.until(lambda: connection in self.closed)

    def connections(self) -> list[int]:
        """The connection that each request came by."""
        return [request.connection for request in self.requests]

    def stop(self) -> None:
        with contextlib.suppress(OSError):
            self.listener.shutdown(socket.SHUT_RDWR)
        self.acceptor.join()
        for peer in self.peers:
            with contextlib.suppress(OSError):
                socket.socket.shutdown(peer, socket.SHUT_RDWR)
        self.until(lambda: len(self.closed) == len(self.peers))


class Authority:
    """A throwaway certificate authority."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.file = str(folder / "ca.pem")
        self.make("ca", "-addext", "keyUsage=keyCertSign")
        self.tls = self.issue("server", "IP:127.0.0.1,IP:127.0.0.2,DNS:memory.invalid")

    def make(self, name: str, *more: str) -> None:
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        files = f"-subj /CN={name}-{self.folder.name} -keyout {name}.key -out {name}.pem"
        arguments = [*command.split(), *files.split(), *more]
        subprocess.run(arguments, cwd=self.folder, check=True, capture_output=True)

    def issue(self, name: str, names: str) -> ssl.SSLContext:
        extensions = ["-addext", f"subjectAltName={names}", "-addext", "basicConstraints=CA:FALSE"]
        self.make(name, "-CA", "ca.pem", "-CAkey", "ca.key", *extensions)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.folder / f"{name}.pem", self.folder / f"{name}.key")
        return context
