"""MCP by hand, on each transport, for what no client library would send."""

import json
import queue
import subprocess
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from typing import Any

from serving import PROGRAM, Server, Site

Message = dict[str, Any]
STATELESS = "2026-07-28"
CAN_ASK: Message = {"elicitation": {}}


def request(method: str, number: object = 1, /, **params: object) -> Message:
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def call(name: str, number: object = 1, /, **arguments: object) -> Message:
    return request("tools/call", number, name=name, arguments=arguments)


def cancel(number: object) -> Message:
    return {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": number}}


def answer(question: Message, action: str) -> Message:
    return {"jsonrpc": "2.0", "id": question["id"], "result": {"action": action}}


def initialize(revision: str = "2025-11-25", capabilities: Message = CAN_ASK) -> Message:
    return request("initialize", 0, protocolVersion=revision, capabilities=capabilities)


def stateless(message: Message, capabilities: Message = CAN_ASK, **params: object) -> Message:
    meta = {
        "io.modelcontextprotocol/protocolVersion": STATELESS,
        "io.modelcontextprotocol/clientCapabilities": capabilities,
    }
    return message | {"params": message["params"] | params | {"_meta": meta}}


def headers_for(message: Message) -> dict[str, str]:
    """Those that a stateless request needs on Streamable HTTP."""
    name = {"Mcp-Name": message["params"]["name"]} if "name" in message["params"] else {}
    return {"MCP-Protocol-Version": STATELESS, "Mcp-Method": message["method"], **name}


def text_of(reply: Message) -> str:
    return str(reply["result"]["content"][0]["text"])


def encoded(message: object) -> bytes:
    return message if isinstance(message, bytes) else json.dumps(message).encode()


def events_in(lines: Iterable[bytes]) -> Iterator[bytes]:
    return (line.removeprefix(b"data: ").strip() for line in lines if line.startswith(b"data: "))


class Talk:
    """Whatever the server says arrives in one inbox, in order."""

    def __init__(self) -> None:
        self._inbox: queue.Queue[bytes] = queue.Queue()
        self._listeners: list[threading.Thread] = []

    def _listen(self, messages: Iterable[bytes]) -> None:
        def collect() -> None:
            for message in messages:
                self._inbox.put(message)

        self._listeners.append(threading.Thread(target=collect, daemon=True))
        self._listeners[-1].start()

    def send(self, message: object) -> None:
        raise NotImplementedError

    def hear(self) -> Any:
        return json.loads(self._inbox.get(timeout=60))

    def ask(self, message: object) -> Any:
        self.send(message)
        return self.hear()

    def last_words(self) -> list[Any]:
        """Waits for the server to end every stream, and returns what was not yet heard."""
        for listener in self._listeners:
            listener.join(60)
            assert not listener.is_alive()
        return [self.hear() for _ in range(self._inbox.qsize())]


class Stdio(Talk):
    def __init__(self, site: Site, *args: str) -> None:
        super().__init__()
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [PROGRAM, "mcp", *args], env=site.env, stdin=pipe, stdout=pipe
        )
        assert self.process.stdin
        assert self.process.stdout
        self.input = self.process.stdin
        self._listen(self.process.stdout)

    def send(self, message: object) -> None:
        self.input.write(encoded(message) + b"\n")
        self.input.flush()

    def stop(self) -> list[Any]:
        with self.process:
            self.input.close()
            words = self.last_words()
        assert self.process.returncode == 0
        return words


class OverHttp(Talk):
    def __init__(self, server: Server, key: str) -> None:
        super().__init__()
        self.server, self.key = server, key

    def stop(self) -> list[Any]:
        self.server.stop()
        return self.last_words()


class Sse(OverHttp):
    def __init__(self, server: Server, key: str) -> None:
        super().__init__(server, key)
        self.connection = server.connect()
        self.connection.request("GET", "/sse", headers={"X-Api-Key": key})
        response = self.connection.getresponse()
        self.path = next(events_in(response)).decode()

        def follow() -> Iterator[bytes]:
            with closing(self.connection), response, suppress(OSError):
                yield from events_in(response)

        self._listen(follow())

    def send(self, message: object) -> None:
        reply = self.server.request("POST", self.path, encoded(message), self.key)
        if reply.status != 202:
            self._inbox.put(reply.body)


class Streamable(OverHttp):
    def __init__(self, server: Server, key: str) -> None:
        super().__init__(server, key)
        self.session: dict[str, str] = {}

    def send(self, message: object) -> None:
        headers = self.session | {"X-Api-Key": self.key}
        if isinstance(message, dict) and "_meta" in message.get("params", {}):
            headers |= headers_for(message)
        connection = self.server.connect()
        connection.request("POST", "/mcp", encoded(message), headers)

        def follow() -> Iterator[bytes]:
            with closing(connection), connection.getresponse() as response:
                if session := response.headers["Mcp-Session-Id"]:
                    self.session = {"Mcp-Session-Id": session}
                if response.headers["Content-Type"] == "text/event-stream":
                    yield from events_in(response)
                elif body := response.read():
                    yield body

        # What gets no reply is waited for, so that it arrives before whatever is sent next.
        if isinstance(message, dict) and not {"id", "method"} <= message.keys():
            for refusal in follow():
                self._inbox.put(refusal)
        else:
            self._listen(follow())
