"""The core's `context`, `capture` and `extract` around a framework's run. See docs/recall.md."""

from __future__ import annotations

import asyncio
import inspect
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import Context as Variables
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from . import _awaiting, _blocking
from ._client import Plan, check_callback
from ._errors import InvalidInputError, MempinError
from ._frameworks import AnyMemory, DomainOf, for_checking, resolved, sync_view
from ._models import Extract
from ._recalled import Recalled
from ._results import Context
from ._values import ABSENT, Domain, Time
from ._warnings import warn_once

_DEGRADED = (
    "recall may miss memories, since the embedder failed or some have no vector; "
    "`check` says which, and `reindex` adds the vectors"
)
# With the code alone, since a service's own words may quote a memory.
_FAILED = "{} failed ({}), and the chat went on without it; `on_error` is told of each failure"
# Long enough for an extraction with nothing to do, so that it does not outlive the run.
_LEARN_WAIT_SECONDS = 0.02
_CALLBACKS = ("on_error", "on_recall", "before_capture")
# A loop holds its tasks weakly.
_tasks: set[asyncio.Task[None]] = set()


class Turn(TypedDict):
    """A message's text. Words that announce a call to a tool have the role `tool`."""

    role: Literal["user", "assistant", "tool"]
    text: str


class CaptureOptions(TypedDict, total=False):
    domain: Domain | DomainOf
    thread: str | Callable[[Any], str | None] | None
    deadline_ms: int | None
    on_error: Callable[[MempinError], object] | None
    before_capture: Callable[[Turn], str | Literal[False] | None] | None


class RecallOptions(CaptureOptions, total=False):
    limit: int | None
    max_chars: int | None
    max_tokens: int | None
    skip_superseded: bool | None
    required: bool
    on_recall: Callable[[Recalled], object] | None


@dataclass
class Chat:
    """A conversation so far, with the framework's own id of it and the application's context."""

    thread: str | None = None
    context: object = None
    turns: list[Turn] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    """Where each turn stands in the framework's own list."""
    ids: dict[int, str] = field(default_factory=dict)
    """The framework's own ids of turns, by their index in `turns`."""
    is_delegated: bool = False
    """Its "user" is a model that called a tool, so it is no part of a thread and is not stored."""

    def add(self, place: int, role: Literal["user", "assistant", "tool"], text: str) -> None:
        self.turns.append({"role": role, "text": text})
        self.places.append(place)

    def up_to_user(self) -> list[Turn]:
        """What follows the user's last message is the run itself."""
        users = [at for at, turn in enumerate(self.turns) if turn["role"] == "user"]
        return self.turns[: users[-1] + 1] if users else []


@dataclass(frozen=True)
class Changes:
    """What one model call gets. Places are those of the framework's own list."""

    profile: str
    blocks: Mapping[int, str]
    reasoning_from: int

    def instructions(self, own: str | None) -> str | None:
        return f"{own}\n\n{self.profile}" if own and self.profile else own or self.profile or None


def _changes(places: Sequence[int], context: Context | None) -> Changes:
    """After a failure the earlier blocks are missing, so the reasoning on them no longer holds."""
    if context is None:
        return Changes("", {}, places[-1] + 1 if places else 0)
    if context.degraded:
        warn_once(_DEGRADED)
    blocks = {places[block.index]: block.text for block in context.earlier}
    if context.text and context.message_index is not None:
        blocks[places[context.message_index]] = context.text
    cut = min(context.reasoning_from or 0, len(places))
    return Changes(context.profile, blocks, places[cut - 1] + 1 if cut else 0)


class Recall:
    """Recall and capture with one set of options."""

    def __init__(
        self, memory: AnyMemory, options: Mapping[str, Any], kind: Any, learn: bool = False
    ) -> None:
        """Refuses a bad option now, since a model call goes on after a failure."""
        memory = sync_view(memory)
        self._client, self._learns = memory._client, learn
        for name in options.keys() - kind.__optional_keys__:
            raise InvalidInputError("invalid_option", f"`{name}` is not an option here")
        self._limits = dict(options)
        self._on_error = self._limits.pop("on_error", None)
        self._on_recall = self._limits.pop("on_recall", None)
        self._before_capture = self._limits.pop("before_capture", None)
        self._required = self._limits.pop("required", False)
        self._domain = self._limits.pop("domain", ABSENT)
        self._thread = self._limits.pop("thread", None)

        for name in _CALLBACKS:
            check_callback(name, options.get(name), "invalid_option")
        for name in (*_CALLBACKS, "domain", "thread"):
            if inspect.iscoroutinefunction(options.get(name)):
                message = f"`{name}` is not awaited; use a plain def"
                raise InvalidInputError("invalid_option", message)
        for name, flag in (("required", self._required), ("learn", learn)):
            if not isinstance(flag, bool):
                raise InvalidInputError("invalid_option", f"`{name}` must be True or False")
        domain = for_checking(memory, self._domain)
        thread = None if callable(self._thread) else self._thread
        args = {**self._limits, "domain": domain, "thread": thread}
        self._client.admit("context", args, as_options=True)
        if learn:
            self._client.admit("extract", {"domain": domain, "host": True}, as_options=True)

    @contextmanager
    def _reported(self, work: str = "recall or capture", is_fatal: bool = False) -> Iterator[None]:
        try:
            yield
        except MempinError as error:
            if self._on_error:
                with suppress(Exception):
                    self._on_error(error)
            elif not is_fatal:
                warn_once(_FAILED.format(work, error.code))
            if is_fatal:
                raise

    def scope(self, chat: Chat) -> dict[str, Any]:
        domain = resolved("domain", self._domain, chat.context)
        if chat.is_delegated:
            return {"domain": domain}
        thread = resolved("thread", self._thread, chat.context) or chat.thread
        return {"domain": domain, "thread": thread}

    def _recalling(self, chat: Chat) -> Plan[Changes]:
        context = None
        with self._reported(is_fatal=self._required):
            args = {"messages": chat.turns, **self._limits, **self.scope(chat)}
            start = time.perf_counter()
            context = yield from self._client.run("context", Context, args)
            if self._on_recall:
                with suppress(Exception):
                    self._on_recall(Recalled.of(context, time.perf_counter() - start))
        return _changes(chat.places, context)

    def _apply_before_capture(self, turn: Turn) -> Turn:
        """A turn with no words keeps its place in the thread, and is not stored."""
        if not self._before_capture or turn["role"] == "tool" or not turn["text"]:
            return turn
        try:
            text = self._before_capture(turn.copy())
        except Exception as error:
            message = f"`before_capture` raised {type(error).__name__}, so nothing was stored"
            raise InvalidInputError("invalid_option", message) from error
        return {"role": turn["role"], "text": text if isinstance(text, str) else ""}

    def storing(self, chat: Chat, output: object, timestamp: Time | None = None) -> Plan[None]:
        """A capture that raises. A run's output is an answer only if it is text."""
        answer: Turn = {"role": "assistant", "text": output if isinstance(output, str) else ""}
        if not chat.is_delegated and (turns := chat.up_to_user()):
            args = {
                "messages": [
                    {**self._apply_before_capture(turn), "id": chat.ids.get(at)}
                    for at, turn in enumerate(turns)
                ],
                "answer": self._apply_before_capture(answer)["text"] or None,
                "timestamp": timestamp,
                "deadline_ms": self._limits.get("deadline_ms"),
            }
            yield from self._client.run("capture", dict, args | self.scope(chat))

    def _capturing(self, chat: Chat, output: object) -> Plan[None]:
        with self._reported():
            yield from self.storing(chat, output)

    def _learning(self, chat: Chat, model: Extract) -> Plan[None]:
        with self._reported("extraction"):
            yield from self._client.learn(resolved("domain", self._domain, chat.context), model)

    def changes(self, chat: Chat) -> Changes:
        return _blocking.run(self._recalling(chat))

    async def achanges(self, chat: Chat) -> Changes:
        return await _awaiting.run(self._recalling(chat))

    def capture(self, chat: Chat, output: object) -> None:
        _blocking.run(self._capturing(chat, output))

    async def acapture(self, chat: Chat, output: object) -> None:
        await _awaiting.run(self._capturing(chat, output))

    def learn(self, chat: Chat, model: Extract) -> None:
        if self._learns:
            work = self._learning(chat, model)
            thread = threading.Thread(target=_blocking.run, args=[work], name="mempin")
            thread.start()
            thread.join(_LEARN_WAIT_SECONDS)

    async def alearn(self, chat: Chat, model: Extract) -> None:
        if self._learns:
            # With none of the run's variables, or the model's answer would join the run's stream.
            task = Variables().run(asyncio.create_task, _awaiting.run(self._learning(chat, model)))
            _tasks.add(task)
            task.add_done_callback(_tasks.discard)
            await asyncio.wait([task], timeout=_LEARN_WAIT_SECONDS)
