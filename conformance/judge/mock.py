"""A loopback service that allows only the requests it was told of, and answers as scripted."""

import json
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from .patterns import Failure, Json, Values, compare, fill

CREDENTIAL_HEADERS = ("authorization", "x-api-key")
# Timers count whole milliseconds, and may round down.
TIMER_SLACK_MS = 5


@dataclass(frozen=True)
class Credential:
    header: str
    prefix: str
    key: str


class Mock(ThreadingTCPServer):
    daemon_threads = True
    block_on_close = False

    def __init__(self, bound: Values) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_address[1]}"
        self.connections: list[socket.socket] = []
        self._bound = bound
        self._changed = threading.Condition()
        self._script: list[Values] = []
        self._credential: Credential | None = None
        self._failure: Failure | None = None
        self._last_arrival = time.monotonic()
        self._thread = threading.Thread(target=self.serve_forever, daemon=True)
        self._thread.start()

    def server_close(self) -> None:
        # Shutting the listener wakes serve_forever(), which would otherwise finish its poll.
        for connection in [self.socket, *self.connections]:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.shutdown()
        super().server_close()

    def expect(self, exchanges: list[Values], credential: Credential | None) -> None:
        with self._changed:
            self._credential = credential
            for exchange in exchanges:
                times = exchange.get("times", 1)
                self._script.append(exchange | {"after_ms": 0} if times > 1 else exchange)
                self._script.extend([exchange] * (times - 1))

    def verify(self) -> None:
        """Raises Failure unless exactly the expected requests have come."""
        with self._changed:
            # A client that timed out may have been quicker than the mock's thread.
            self._changed.wait_for(lambda: self._failure or not self._script, timeout=1)
            if self._failure:
                raise self._failure
            if self._script:
                raise Failure(f"the request {self._script[0]['request']} never came")

    def reply_to(self, request: str, headers: dict[str, str], body: bytes) -> Json:
        with self._changed:
            self._changed.notify_all()
            try:
                return fill(self._admit(request, headers, body)["reply"], self._bound)
            except Failure as failure:
                self._failure = self._failure or failure
                return {"status": 418, "text": "the case does not allow this request"}

    def _admit(self, request: str, headers: dict[str, str], body: bytes) -> Values:
        text = body.decode(errors="replace")
        if not self._script or not self._credential:
            raise Failure(f"unexpected request: {request} {text[:700]}")
        expected = self._script.pop(0)
        compare(expected["request"], request, self._bound, "the request", whole=True)
        try:
            sent = {"body": json.loads(body)} if body else {}
        except ValueError:
            raise Failure(f"the body of {request} is not JSON: {text[:700]}") from None
        wanted = {"body": expected["body"]} if "body" in expected else {}
        compare(wanted, sent, self._bound, request, whole=True)
        named = {name.lower(): value for name, value in expected.get("headers", {}).items()}
        compare(named, headers, self._bound, f"{request} headers", whole=False)
        _check_credential(self._credential, headers, request + text)

        now = time.monotonic()
        waited_ms, self._last_arrival = 1000 * (now - self._last_arrival), now
        if waited_ms + TIMER_SLACK_MS < expected.get("after_ms", 0):
            raise Failure(f"{request} came too soon: after {waited_ms:.0f} ms")
        return expected


def _check_credential(credential: Credential, headers: dict[str, str], rest: str) -> None:
    sent = {name: headers[name] for name in CREDENTIAL_HEADERS if name in headers}
    if sent != ({credential.header: credential.prefix + credential.key} if credential.key else {}):
        raise Failure(f"the credential headers are {sent}")
    others = [value for name, value in headers.items() if name != credential.header]
    if is_secret(credential.key) and any(credential.key in text for text in [rest, *others]):
        raise Failure("the key was sent outside its header")


def is_secret(key: str) -> bool:
    """A shorter key may be an ordinary word."""
    return len(key) >= 8


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Mock

    def handle(self) -> None:
        self.server.connections.append(self.connection)
        with suppress(OSError):
            super().handle()

    def _answer(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): ", ".join(self.headers.get_all(name, [])) for name in self.headers}
        # Not self.path, in which leading slashes are merged.
        reply = self.server.reply_to(self.requestline.rpartition(" ")[0], headers, body)
        if reply == "hang":
            self.rfile.read()
        if isinstance(reply, str):
            self.close_connection = True
            return
        is_json = "json" in reply
        text = json.dumps(reply["json"]) if is_json else reply.get("text", "")
        content = text.encode()
        own = {name.lower(): value for name, value in reply.get("headers", {}).items()}
        usual = {"content-type": "application/json"} if is_json else {}
        self.send_response_only(reply.get("status", 200))
        for name, value in (usual | {"content-length": str(len(content))} | own).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = do_OPTIONS = _answer
