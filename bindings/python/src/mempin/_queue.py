"""The library's queues and events, with their lifetimes."""

import json
from typing import Any

from ._errors import CLASSES, MempinError
from ._native import lib

Event = tuple[str, Any, dict[str, Any]]
"""Its kind, its body, and the notices beside that."""

FINAL = ("result", "error")


def take(event: object) -> Event:
    """Reads an event and frees it."""
    try:
        body: dict[str, Any] = json.loads(lib.mempin_event_json(event))
    finally:
        lib.mempin_event_free(event)
    kind = next(iter(body))
    return kind, body.pop(kind), body


def result_of(event: Event) -> Any:
    kind, body, _ = event
    if kind == "error":
        error = CLASSES.get(body["code"], MempinError)(body["code"], body["message"])
        vars(error).update(body)
        raise error
    return body


def _exhausted(what: str) -> MempinError:
    return MempinError("out_of_memory", f"the process has run out of {what}")


class Queue:
    _handle: object = None

    def __init__(self) -> None:
        # Kept here, since at exit a module's names may go before its objects do.
        self._free = lib.mempin_queue_free
        self._handle = lib.mempin_queue_new()
        if self._handle is None:
            raise _exhausted("memory")

    def fileno(self) -> int:
        descriptor: int = lib.mempin_queue_fd(self._handle)
        if descriptor < 0:
            raise _exhausted("file descriptors")
        return descriptor

    def submit(self, client: object, request: bytes) -> int:
        call: int = lib.mempin_submit(self._handle, client, request)
        if not call:
            raise _exhausted("memory")
        return call

    def feed(self, call: int, answer: bytes) -> None:
        lib.mempin_feed(self._handle, call, answer)

    def cancel(self, call: int) -> None:
        if self._handle is not None:
            lib.mempin_cancel(self._handle, call)

    def next(self) -> tuple[int, Event] | None:
        event = lib.mempin_next(self._handle)
        return None if event is None else (lib.mempin_event_id(event), take(event))

    def close(self) -> None:
        """Cancels whatever is in flight."""
        handle, self._handle = self._handle, None
        if handle is not None:
            self._free(handle)

    __del__ = close
