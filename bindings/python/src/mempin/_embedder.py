"""The `embedder` option, and its function at work. The core keeps the time: docs/c-api.md."""

from __future__ import annotations

import json
import threading
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from contextvars import ContextVar, copy_context
from typing import TYPE_CHECKING, Any, SupportsFloat, TypeAlias

from ._errors import InvalidInputError

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop, Task

Vectors: TypeAlias = Iterable[Iterable[SupportsFloat]]
Embed: TypeAlias = Callable[[list[str]], Vectors | Awaitable[Vectors]]


# Set while an embedder runs: one that uses a memory would otherwise call itself without end.
_embedding = ContextVar("mempin_embedding", default=False)


def _name_of(function: object) -> str:
    """The model that it, or the object whose method it is, names. Failing that, its own name."""
    owner = getattr(function, "__self__", function)
    for attribute in ("model", "model_name"):
        if isinstance(name := getattr(owner, attribute, None), str) and name:
            return name
    return f"function:{getattr(function, '__qualname__', type(function).__qualname__)}"


def split(given: object) -> tuple[object, Embed | None]:
    """The option as the core takes it, and the function that answers its `embed` events."""
    if callable(given):
        return {"host": True, "model": _name_of(given)}, given
    if given is None or isinstance(given, str):
        return given, None
    if isinstance(given, Mapping):
        settings = dict(given)
        if callable(function := settings.pop("embed", None)):
            return settings | {"host": True}, function
        if function is None and not settings.get("host"):
            return settings, None
    message = '`embedder` must be "local", a function, or a mapping with `local`, `url` or `embed`'
    raise InvalidInputError("invalid_option", message)


def _numbers(vector: Any) -> list[float]:
    if isinstance(vector, str | bytes | Mapping):
        raise TypeError(f"a vector is a {type(vector).__name__}, not a list of numbers")
    return [float(value) for value in vector]


class Attempt:
    """One run of the function, beside the call that waits for it, which it thus cannot hold up."""

    def __init__(
        self,
        function: Embed,
        request: Mapping[str, Any],
        feed: Callable[[bytes], None],
        loop: AbstractEventLoop | None = None,
    ) -> None:
        self._function, self._request, self._loop = function, request, loop
        self._feed: Callable[[bytes], None] | None = feed
        self._lock = threading.Lock()
        self._task: Task[Any] | None = None

    def start(self) -> None:
        from inspect import iscoroutinefunction  # Slow to import.

        run = copy_context().run
        try:
            if _embedding.get():
                raise RecursionError("an embedder cannot itself search by meaning")
            if self._loop and iscoroutinefunction(self._function):
                run(self._work)
            else:
                # A hung function must not hold up the exit.
                threading.Thread(target=run, args=[self._work], daemon=True).start()
        except RuntimeError as error:
            self._fail(error)

    def stop(self) -> None:
        """After this the queue is left alone, and so may be freed. A thread runs on unheard."""
        with self._lock:
            self._feed = None
        if self._task:
            with suppress(RuntimeError):  # Its loop has closed.
                self._task.get_loop().call_soon_threadsafe(self._task.cancel)

    def _work(self) -> None:
        _embedding.set(True)
        try:
            outcome = self._function(self._request["texts"])
            if not isinstance(outcome, Awaitable):
                self._succeed(outcome)
                return
            import asyncio

            if self._loop:
                asyncio.run_coroutine_threadsafe(self._settle(outcome), self._loop)
            else:
                asyncio.run(self._settle(outcome))
        except BaseException as error:
            self._fail(error)

    async def _settle(self, outcome: Awaitable[Vectors]) -> None:
        import asyncio

        self._task = asyncio.current_task()
        if self._feed is None:
            self.stop()
        try:
            self._succeed(await outcome)
        except (Exception, asyncio.CancelledError) as error:
            self._fail(error)

    def _succeed(self, vectors: Vectors) -> None:
        self._answer(vectors=[_numbers(vector) for vector in vectors])

    def _fail(self, error: BaseException) -> None:
        self._answer(failure="cut_off", message=f"{type(error).__name__}: {error}")

    def _answer(self, **fields: object) -> None:
        answer = json.dumps({"request": self._request["request"], **fields}, allow_nan=False)
        with self._lock:
            if self._feed:
                self._feed(answer.encode())
