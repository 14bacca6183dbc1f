"""One client of the core, with no waiting in it.

Whatever takes time is written once, as a plan: a generator that yields each step and is sent its
outcome. `_blocking` and `_awaiting` are the two ways to run one.
"""

import json
import time
from collections.abc import Awaitable, Callable, Generator, Mapping
from typing import Any, NamedTuple, TypeAlias, TypeVar

from . import _tracing
from ._errors import ClosedError, InvalidInputError
from ._models import Extract, Function, take_functions
from ._native import lib
from ._queue import result_of, take
from ._result import ApprovalRequest, ToolResult
from ._values import ABSENT, arguments, encode, fields_of, to_data, tool_arguments

T = TypeVar("T")
Plan: TypeAlias = Generator["Request | Callback", Any, T]
Approve: TypeAlias = Callable[[ApprovalRequest], bool | Awaitable[bool]]
Handler: TypeAlias = Callable[[Any], Plan[bytes | None]]
"""Deals with an event that comes before a call's last, and gives the answer to feed, if any."""


class Request(NamedTuple):
    """A step whose outcome is the call's final event."""

    client: "Client"
    json: bytes
    handlers: Mapping[str, Handler]
    functions: Mapping[str, Function]


class Callback(NamedTuple):
    """A step whose outcome is what the application's function returns, or raises."""

    name: str
    function: Callable[[Any], object]
    argument: object


def check_callback(name: str, function: object, code: str) -> None:
    if function is not None and not callable(function):
        raise InvalidInputError(code, f"`{name}` must be a function")


def _failure(message: str) -> ToolResult:
    return ToolResult({"content": [{"type": "text", "text": f"Error: {message}"}], "isError": True})


class Client:
    handle: object = None
    _is_closed = False

    def __init__(self, options: dict[str, Any]) -> None:
        given = dict(options)
        # They hold secrets, which no `repr` must reach.
        self._options: Callable[[], dict[str, Any]] = lambda: given
        self._approve = options.pop("approve", None)
        check_callback("approve", self._approve, "invalid_option")
        self.functions = take_functions(options)
        self.handlers: dict[str, Handler] = {}
        """By kind, for the events that any call of this client may post."""
        # Kept here, since at exit a module's names may go before its objects do.
        self._free = lib.mempin_client_free
        self.handle, refusal = lib.mempin_client_new(encode(fields_of(options, "invalid_option")))
        if self.handle is None:
            result_of(take(refusal))

    # Not at `close`, when another thread may be about to use the handle.
    def __del__(self) -> None:
        handle, self.handle = self.handle, None
        if handle is not None:
            self._free(handle)

    def pinned(self, domain: object) -> "Client":
        """Another client of the same store. The core refuses a domain that is None."""
        if self._is_closed:
            raise ClosedError("closed", "the memory has been closed")
        if domain is ABSENT:
            raise InvalidInputError("invalid_domain", "a pin needs a `domain`; pass the user's id")
        path = self.ask("client").get("path")
        if path == ":memory:":
            raise InvalidInputError(
                "invalid_option", "a store in memory serves one client; give a `path`"
            )
        return Client(self._options() | {"domain": domain} | ({"path": path} if path else {}))

    def ask(self, topic: str, **fields: object) -> Any:
        question = encode({"ask": topic, **fields_of(fields)})
        return result_of(take(lib.mempin_client_ask(self.handle, question)))

    def admit(self, op: str, given: Mapping[str, object], *, as_options: bool = False) -> None:
        """Refuses now what `run` would refuse later. `as_options` adds an adapter's own rules."""
        args = fields_of(given, "invalid_option")
        deadline = args.pop("deadline_ms", None)
        self.ask("admit", op=op, args=args, deadline_ms=deadline, as_options=as_options)

    def _submit(
        self, request: dict[str, Any], handlers: Mapping[str, Handler], **spare: Function
    ) -> Plan[Any]:
        if _tracing.is_on():
            request = request | {"span": True}
        start = time.time_ns()
        event = yield Request(
            self, encode(request), {**self.handlers, **handlers}, spare | self.functions
        )
        if span := event[2].pop("span", None):
            _tracing.record(span, start)
        if notices := event[2]:
            from ._notices import (
                handle_notices,  # It needs a way to run plans, which needs this module.
            )

            handle_notices(notices, lambda follow_up: self._submit(follow_up, {}))
        return result_of(event)

    def run(
        self,
        op: str,
        kind: Callable[[Any], T],
        given: Mapping[str, object],
        progress: Handler | None = None,
    ) -> Plan[T]:
        """An operation. `given` is its method's `locals()`, so the signature is the only list."""
        args = fields_of(arguments(given))
        request = {"op": op, "deadline_ms": args.pop("deadline_ms", None), "args": args}
        if progress:
            request["progress"] = True
        return kind((yield from self._submit(request, {"progress": progress} if progress else {})))

    def close(self) -> Plan[None]:
        self._is_closed = True
        return self.run("close", lambda _: None, {})

    def learn(self, domain: object, model: Extract) -> Plan[None]:
        """Extracts what is due, with the option `extractor` or else with `model`."""
        args = fields_of({"domain": domain, "when_due": True, "host": True})
        yield from self._submit({"op": "extract", "args": args}, {}, extract=model)

    def needs_approval(self, tool: str, args: object) -> bool:
        """False for a call that cannot be read: that one fails when it runs, approved or not."""
        try:
            answer = self.ask("needs_approval", tool=tool, args=tool_arguments(args))
        except InvalidInputError:
            return False
        return bool(answer["needs_approval"])

    def call(
        self, tool: str, args: object, approved: bool | None, deadline_ms: int | None
    ) -> Plan[ToolResult]:
        if not isinstance(approved, bool | None):
            raise InvalidInputError("invalid_argument", "`approved` must be True, False or None")
        try:
            # Fixed here, so that what runs is what `approve` was shown.
            text = tool_arguments(args)
        except InvalidInputError as error:
            return _failure(error.message)
        if approved is None and self._approve is not None and self.needs_approval(tool, text):
            try:
                shown = json.loads(text)
            except (ValueError, RecursionError):
                shown = text
            asking = ApprovalRequest({"tool": tool, "args": shown})
            approved = (yield Callback("approve", self._approve, asking)) is True
        request = {
            "tool": tool,
            "args": text,
            "approved": bool(approved),
            "deadline_ms": deadline_ms,
        }
        return ToolResult((yield from self._submit(fields_of(request), {})))

    def respond(
        self, format: str, call: object, approved: bool | None, deadline_ms: int | None
    ) -> Plan[dict[str, Any]]:
        # The providers' SDKs give Pydantic models.
        if dump := getattr(call, "model_dump", None):
            call = dump(mode="json", by_alias=True, exclude_none=True)
        # A number that JSON cannot carry is the model's mistake, so the model is told.
        problems: list[str] = []
        data = to_data(call, problems.append)
        asked = self.ask("provider_call", format=format, call=data)
        if problems:
            result = _failure(f"the call {problems[0]}")
        else:
            result = yield from self.call(asked["tool"], asked["args"], approved, deadline_ms)
        return dict(
            self.ask("provider_message", format=format, call=data, result=result)["message"]
        )
