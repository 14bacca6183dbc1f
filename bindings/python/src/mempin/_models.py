"""Runs the functions of `embedder` and `extractor`. The core times them out: docs/c-api.md."""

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
Extract: TypeAlias = Callable[[dict[str, Any]], object]
"""Gets `{"messages", "schema"}`, and gives the model's answer as JSON text or as a value."""
Function: TypeAlias = Callable[[Any], Any]

# Set while an embedder runs: one that uses a memory would otherwise call itself without end.
_embedding = ContextVar("mempin_embedding", default=False)


def _name_of(function: object) -> str:
    """The model that it, or the object whose method it is, names. Failing that, its own name."""
    owner = getattr(function, "__self__", function)
    for attribute in ("model", "model_name"):
        if isinstance(name := getattr(owner, attribute, None), str) and name:
            return name
    return f"function:{getattr(function, '__qualname__', type(function).__qualname__)}"


def _split(given: object, key: str, refusal: str) -> tuple[object, Function | None]:
    if isinstance(given, Mapping):
        settings = dict(given)
        if callable(function := settings.pop(key, None)):
            return settings | {"host": True}, function
        if function is None and not settings.get("host"):
            return settings, None
    raise InvalidInputError("invalid_option", refusal)


def take_functions(options: dict[str, Any]) -> dict[str, Function]:
    """Leaves the options as the core takes them, and gives the function for each kind of event."""
    embed = extract = None
    if callable(given := options.get("embedder")):
        given = {"embed": given, "model": _name_of(given)}
    if not isinstance(given, str | None):
        forms = '"local", a function, or a mapping with `local`, `url` or `embed`'
        options["embedder"], embed = _split(given, "embed", f"`embedder` must be {forms}")
    if callable(given := options.get("extractor")):
        given = {"extract": given}
    if given is not None:
        forms = "a function, or a mapping with `url` or `extract`"
        options["extractor"], extract = _split(given, "extract", f"`extractor` must be {forms}")
    functions = {"embed": embed, "extract": extract}
    return {kind: function for kind, function in functions.items() if function is not None}


def _numbers(vector: Any) -> list[float]:
    if isinstance(vector, str | bytes | Mapping):
        raise TypeError(f"a vector is a {type(vector).__name__}, not a list of numbers")
    return [float(value) for value in vector]


class Attempt:
    """One run of the function, on a thread or task of its own, so that a call can time out."""

    def __init__(
        self,
        function: Function,
        request: Mapping[str, Any],
        feed: Callable[[bytes], None],
        loop: AbstractEventLoop | None = None,
    ) -> None:
        self._function, self._request, self._loop = function, request, loop
        self._embeds = "texts" in request
        self._feed: Callable[[bytes], None] | None = feed
        self._lock = threading.Lock()
        self._task: Task[Any] | None = None

    def start(self) -> None:
        from inspect import iscoroutinefunction  # Slow to import.

        run = copy_context().run
        try:
            if self._embeds and _embedding.get():
                raise RecursionError("an embedder cannot itself search by meaning")
            if self._loop and iscoroutinefunction(self._function):
                run(self._work)
            else:
                # A hung function must not hold up the exit.
                threading.Thread(target=run, args=[self._work], daemon=True).start()
        except RuntimeError as error:
            self._fail(error)

    def stop(self) -> None:
        """After this the queue may be freed. A thread runs on, and its answer is dropped."""
        with self._lock:
            self._feed = None
        if self._task:
            with suppress(RuntimeError):  # Its loop has closed.
                self._task.get_loop().call_soon_threadsafe(self._task.cancel)

    def _work(self) -> None:
        _embedding.set(self._embeds)
        try:
            asked = {key: value for key, value in self._request.items() if key != "request"}
            outcome = self._function(asked["texts"] if self._embeds else asked)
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

    async def _settle(self, outcome: Awaitable[object]) -> None:
        import asyncio

        self._task = asyncio.current_task()
        if self._feed is None:
            self.stop()
        try:
            self._succeed(await outcome)
        except (Exception, asyncio.CancelledError) as error:
            self._fail(error)

    def _succeed(self, outcome: Any) -> None:
        if self._embeds:
            self._answer(vectors=[_numbers(vector) for vector in outcome])
        else:
            dump = getattr(outcome, "model_dump", None)  # An SDK's structured output.
            self._answer(answer=dump(mode="json") if dump else outcome)

    def _fail(self, error: BaseException) -> None:
        self._answer(failure="cut_off", message=f"{type(error).__name__}: {error}")

    def _answer(self, **fields: object) -> None:
        answer = json.dumps({"request": self._request["request"], **fields}, allow_nan=False)
        with self._lock:
            if self._feed:
                self._feed(answer.encode())
