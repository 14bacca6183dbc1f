"""What the framework adapters share: the core's tools, and `context` and `capture` round a run."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict

from ._client import check_callback
from ._errors import InvalidInputError, MempinError
from ._memory import AsyncMemory, Memory
from ._result import Tool, ToolResult
from ._results import Context
from ._values import Domain, fields_of
from ._warnings import warn_once

AnyMemory: TypeAlias = Memory | AsyncMemory

_DEGRADED = (
    "recall may miss memories, since the embedder failed or some have no vector; "
    "`check` says which, and `reindex` adds the vectors"
)
# With the code alone, since a service's own words may quote a memory.
_FAILED = (
    "recall or capture failed ({}), and the chat went on without it; "
    "`on_error` is told of each failure"
)


class Turn(TypedDict):
    """A message's text. Words that announce a call to a tool have the role `tool`."""

    role: Literal["user", "assistant", "tool"]
    text: str


class CaptureOptions(TypedDict, total=False):
    domain: Domain
    thread: str | None
    deadline_ms: int | None
    on_error: Callable[[MempinError], object] | None
    before_capture: Callable[[Turn], str | Literal[False] | None] | None


class RecallOptions(CaptureOptions, total=False):
    limit: int | None
    max_chars: int | None
    max_tokens: int | None
    skip_superseded: bool | None
    required: bool


@dataclass(frozen=True)
class Chat:
    """A conversation so far, and the framework's own id of it."""

    turns: Sequence[Turn]
    thread: str | None = None

    def up_to_user(self) -> list[Turn]:
        """What follows the user's last message is the run itself."""
        users = [at for at, turn in enumerate(self.turns) if turn["role"] == "user"]
        return list(self.turns[: users[-1] + 1]) if users else []


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """For an adapter's imports, which fail if the framework is missing or too old."""
    try:
        yield
    except ImportError as error:
        advice = f"{error}. This adapter needs: pip install 'mempin[{extra}]'"
        raise type(error)(advice, name=error.name) from error


def _text_of(context: Context) -> str:
    if context.degraded:
        warn_once(_DEGRADED)
    return context.text


def _views(memory: AnyMemory) -> tuple[Memory, AsyncMemory]:
    if not isinstance(memory, AnyMemory):
        raise InvalidInputError("invalid_argument", "`memory` must be a Memory or an AsyncMemory")
    return memory.as_sync(), memory.as_async()


class CoreTool:
    """One tool. `approved` says that the framework granted this call."""

    def __init__(self, memory: Memory, tool: Tool) -> None:
        self._sync, self._async = _views(memory)
        self.name, self.description, self.schema = tool.name, tool.description, tool.input_schema
        # An `approve` callback takes the place of the framework's approval step.
        self.may_ask = tool.may_need_approval and memory._client._approve is None

    def must_ask(self, args: Mapping[str, Any] | str) -> bool:
        return self.may_ask and self._sync.needs_approval(self.name, args)

    def call(self, args: Mapping[str, Any] | str, approved: bool) -> ToolResult:
        return self._sync.call(self.name, args, approved=approved or None)

    async def acall(self, args: Mapping[str, Any] | str, approved: bool) -> ToolResult:
        return await self._async.call(self.name, args, approved=approved or None)


def tools_of(memory: AnyMemory) -> list[CoreTool]:
    view, _ = _views(memory)
    return [CoreTool(view, tool) for tool in view.tools]


class Recall:
    """Recall and capture with one set of options."""

    def __init__(self, memory: AnyMemory, options: Mapping[str, Any], kind: Any) -> None:
        """Refuses a bad option now, since a model call goes on after a failure."""
        self._sync, self._async = _views(memory)
        for name in options.keys() - kind.__optional_keys__:
            raise InvalidInputError("invalid_option", f"`{name}` is not an option here")
        self._limits = dict(options)
        self._on_error = self._limits.pop("on_error", None)
        self._before_capture = self._limits.pop("before_capture", None)
        self._required = self._limits.pop("required", False)
        self._scope = {name: options[name] for name in ("domain", "deadline_ms") if name in options}

        check_callback("on_error", self._on_error, "invalid_option")
        check_callback("before_capture", self._before_capture, "invalid_option")
        for name in ("on_error", "before_capture"):
            if inspect.iscoroutinefunction(options.get(name)):
                message = f"`{name}` is not awaited; use a plain def"
                raise InvalidInputError("invalid_option", message)
        if not isinstance(self._required, bool):
            raise InvalidInputError("invalid_option", "`required` must be True or False")
        self._admit(**fields_of(self._limits, "invalid_option"))
        self._thread = self._limits.pop("thread", None)

    def _admit(self, deadline_ms: object = None, **args: object) -> None:
        self._sync._client.ask(
            "admit", op="context", args=args, deadline_ms=deadline_ms, as_options=True
        )

    @contextmanager
    def _reported(self, is_fatal: bool) -> Iterator[None]:
        try:
            yield
        except MempinError as error:
            if self._on_error:
                with suppress(Exception):
                    self._on_error(error)
            elif not is_fatal:
                warn_once(_FAILED.format(error.code))
            if is_fatal:
                raise

    def _context_arguments(self, chat: Chat) -> dict[str, Any]:
        query = chat.up_to_user()[-1]["text"]
        return {"query": query, "thread": self._thread or chat.thread, **self._limits}

    def _screened(self, turn: Turn) -> Turn:
        """A turn with no words keeps its place in the thread, and is not stored."""
        if not self._before_capture or turn["role"] == "tool" or not turn["text"]:
            return turn
        try:
            text = self._before_capture(turn.copy())
        except Exception as error:
            message = f"`before_capture` raised {type(error).__name__}, so nothing was stored"
            raise InvalidInputError("invalid_option", message) from error
        return {"role": turn["role"], "text": text if isinstance(text, str) else ""}

    def _capture_arguments(self, chat: Chat, output: object) -> dict[str, Any]:
        """A run's output is an answer only if it is text."""
        answer: Turn = {"role": "assistant", "text": output if isinstance(output, str) else ""}
        said = {
            "messages": [self._screened(turn) for turn in chat.up_to_user()],
            "answer": self._screened(answer)["text"] or None,
        }
        return {**said, "thread": self._thread or chat.thread, **self._scope}

    def block(self, chat: Chat) -> str:
        text = ""
        with self._reported(self._required):
            if chat.up_to_user():
                text = _text_of(self._sync.context(**self._context_arguments(chat)))
        return text

    async def ablock(self, chat: Chat) -> str:
        text = ""
        with self._reported(self._required):
            if chat.up_to_user():
                text = _text_of(await self._async.context(**self._context_arguments(chat)))
        return text

    def capture(self, chat: Chat, output: object) -> None:
        with self._reported(is_fatal=False):
            if chat.up_to_user():
                self._sync.capture(**self._capture_arguments(chat, output))

    async def acapture(self, chat: Chat, output: object) -> None:
        with self._reported(is_fatal=False):
            if chat.up_to_user():
                await self._async.capture(**self._capture_arguments(chat, output))
