"""Stands between a client and PostgreSQL, to count what passes and to lose some of it."""

import socket
import threading
from contextlib import suppress
from typing import Literal, Self
from urllib.parse import urlsplit

Fate = Literal["never arrives", "is not answered", "arrives late", "is held"]


def hang_up(*peers: socket.socket) -> None:
    for peer in peers:
        with suppress(OSError):
            peer.shutdown(socket.SHUT_RDWR)


class Proxy:
    def __init__(self, url: str) -> None:
        self._server_port = urlsplit(url).port
        self._listener = socket.create_server(("127.0.0.1", 0))
        port = self._listener.getsockname()[1]
        self.url = url.replace(f":{self._server_port}/", f":{port}/") + "?sslmode=disable"

        self.round_trips = 0
        self.connections = 0
        self.commits: list[Fate | None] = []  # What becomes of the next ones that end a write.
        self.has_cut = threading.Event()
        self.delivers_late = threading.Event()
        self.goes_silent_at_cut = False
        self.is_silent = False  # It takes what clients say, passes on none of it, and stays open.
        self.has_swallowed = threading.Event()
        self.passes_hangups = True
        self.holds_at: bytes | None = None  # A flight with this in it waits for `delivers_late`.

        self._sockets: list[socket.socket] = []
        self._threads = [threading.Thread(target=self._accept)]
        self._threads[0].start()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                server = socket.create_connection(("127.0.0.1", self._server_port))
                self.connections += 1
                for peer in client, server:
                    peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._sockets.append(peer)
                for carry in self._carry_questions, self._carry_answers:
                    self._threads.append(threading.Thread(target=carry, args=(client, server)))
                    self._threads[-1].start()

    def _carry_answers(self, client: socket.socket, server: socket.socket) -> None:
        with suppress(OSError):
            while data := server.recv(65536):
                client.sendall(data)
        if self.passes_hangups:
            hang_up(client, server)

    def _carry_questions(self, client: socket.socket, server: socket.socket) -> None:
        """libpq ends each flight of statements with a Sync message."""
        prepared: dict[bytes, bytes] = {}
        flight, is_writing, commits = b"", False, False
        with suppress(OSError), client.makefile("rb") as stream:
            head = stream.read(4)  # Only the first message has no letter.
            while len(head) >= 4:
                kind, body = head[:-4], stream.read(int.from_bytes(head[-4:], "big") - 4)
                flight += head + body
                if kind == b"P":
                    name, text, _ = body.split(b"\0", 2)
                    prepared[name] = text
                elif kind == b"B":
                    text = prepared[body.split(b"\0", 2)[1]]
                    is_writing = b"ONLY" not in text if text.startswith(b"BEGIN") else is_writing
                    commits = text == b"COMMIT"
                if kind not in (b"P", b"B", b"D", b"E"):
                    # Nobody waits for the end of a read.
                    self.round_trips += kind == b"S" and (is_writing or not commits)
                    fate = self.commits.pop(0) if self.commits and commits and is_writing else None
                    if fate == "is held":  # As if the client had frozen, with its locks.
                        self.delivers_late.wait()
                    elif fate:
                        return self._cut(client, server, flight, fate)
                    if self.holds_at and self.holds_at in flight:
                        self.has_swallowed.set()
                        self.delivers_late.wait()
                    if self.is_silent:
                        self.has_swallowed.set()
                    else:
                        server.sendall(flight)
                    flight, commits = b"", False
                head = stream.read(5)
        if self.passes_hangups:
            hang_up(server)
        return None

    def _cut(self, client: socket.socket, server: socket.socket, flight: bytes, fate: Fate) -> None:
        self.is_silent = self.goes_silent_at_cut
        hang_up(client)
        self.has_cut.set()
        if fate == "arrives late":
            self.delivers_late.wait()
        if fate == "never arrives":
            hang_up(server)
        else:
            server.sendall(flight)  # Its answer finds the client gone, which ends the connection.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.delivers_late.set()
        hang_up(self._listener)
        self._threads[0].join()
        hang_up(*self._sockets)
        for thread in self._threads:
            thread.join()
        for peer in self._listener, *self._sockets:
            peer.close()
