"""What the framework adapters share: their memory, whose it is, and the core's tools."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias

from ._errors import InvalidInputError
from ._memory import AsyncMemory, Memory
from ._result import Tool, ToolResult
from ._values import ABSENT, Absent, Domain

if TYPE_CHECKING:
    from uuid import UUID

AnyMemory: TypeAlias = Memory | AsyncMemory
DomainOf: TypeAlias = "Callable[[Any], str | int | UUID | None]"
"""Finds the user's id in the context that the application gave to a run."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """For an adapter's imports, which fail if the framework is missing or too old."""
    try:
        yield
    except ImportError as error:
        advice = f"{error}. This adapter needs: pip install 'mempin[{extra}]'"
        raise type(error)(advice, name=error.name) from error


def sync_view(memory: AnyMemory) -> Memory:
    if not isinstance(memory, AnyMemory):
        raise InvalidInputError("invalid_argument", "`memory` must be a Memory or an AsyncMemory")
    return memory.as_sync()


def resolved(name: str, option: object, context: object) -> Any:
    """The option's value for one run. The core refuses a domain that is None."""
    if not callable(option):
        return option
    try:
        return option(context)
    except Exception as error:
        code = "invalid_domain" if name == "domain" else "invalid_option"
        message = f"`{name}` raised {type(error).__name__}; was the run given its context?"
        raise InvalidInputError(code, message) from error


def is_pinned(memory: AnyMemory) -> bool:
    return "domain" in sync_view(memory)._client.ask("client")


def for_checking(memory: Memory, domain: Domain | DomainOf) -> Domain:
    """A domain to check options with, since a function gives one only in a run."""
    if not callable(domain):
        return domain
    if is_pinned(memory):
        raise InvalidInputError("invalid_domain", "`domain` cannot be a function under a pin")
    return "general"


class CoreTool:
    """One tool. `context` is the run's, and `approved` says that the framework granted it."""

    def __init__(self, memory_for: Callable[[object], Memory], tool: Tool, may_ask: bool) -> None:
        self._memory_for, self.may_ask = memory_for, may_ask
        self.name, self.description, self.schema = tool.name, tool.description, tool.input_schema

    def must_ask(self, context: object, args: Mapping[str, Any] | str) -> bool:
        return self.may_ask and self._memory_for(context).needs_approval(self.name, args)

    def call(self, context: object, args: Mapping[str, Any] | str, approved: bool) -> ToolResult:
        return self._memory_for(context).call(self.name, args, approved=approved or None)

    async def acall(
        self, context: object, args: Mapping[str, Any] | str, approved: bool
    ) -> ToolResult:
        memory = self._memory_for(context).as_async()
        return await memory.call(self.name, args, approved=approved or None)


def tools_of(memory: AnyMemory, domain: DomainOf | Absent) -> list[CoreTool]:
    """With a `domain`, each call has a client of its own, pinned to that run's user."""
    shared = model = sync_view(memory)
    if domain is not ABSENT:
        if not callable(domain):
            raise InvalidInputError(
                "invalid_domain", "`domain` must be a function; or pin the memory"
            )
        model = shared._pinned(for_checking(shared, domain))

    def memory_for(context: object) -> Memory:
        return shared if domain is ABSENT else shared._pinned(resolved("domain", domain, context))

    # An `approve` callback takes the place of the framework's approval step.
    asks = shared._client._approve is None
    return [CoreTool(memory_for, tool, tool.may_need_approval and asks) for tool in model.tools]
