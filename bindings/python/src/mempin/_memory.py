"""Memory and AsyncMemory: the methods that never wait."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NoReturn, TypeVar

from ._calls import Calls, Format
from ._methods import install
from ._operations import Operations
from ._options import Options
from ._result import Tool

Self = TypeVar("Self", bound="_Base")
Blocking = TypeVar("Blocking", bound="Memory")
Awaiting = TypeVar("Awaiting", bound="AsyncMemory")


class _Base(Options, Operations):
    @property
    def tools(self) -> list[Tool]:
        """The tools on offer to the model."""
        offer = self._client.ask("tools")
        tools = [Tool(definition) for definition in offer["tools"]]
        for tool in tools:
            tool.may_need_approval = tool.name in offer["may_need_approval"]
        return tools

    @property
    def instructions(self) -> str:
        """Text for the system prompt, which names only the tools on offer."""
        return str(self._client.ask("instructions")["instructions"])

    def needs_approval(self, name: str, args: Mapping[str, Any] | str | None = None) -> bool:
        """Whether a person must agree to this tool call. `args` may be anything a model sent."""
        return self._client.needs_approval(name, args)

    def provider_tools(self, format: Format, *, strict: bool = False) -> list[Any]:
        """The value of a request's `tools` in a provider's own API. See docs/providers.md."""
        return list(self._client.ask("provider_tools", format=format, strict=strict)["tools"])

    def as_sync(self) -> Memory:
        """The same memory with blocking methods. Closing either closes both."""
        return self._view(Memory)

    def as_async(self) -> AsyncMemory:
        """The same memory with awaitable methods. Closing either closes both."""
        return self._view(AsyncMemory)

    def _view(self, kind: type[Self]) -> Self:
        if isinstance(self, kind):
            return self
        view = object.__new__(kind)
        view._client = self._client
        return view

    def _pinned(self: Self, domain: object) -> Self:
        other = object.__new__(type(self))
        other._client = self._client.pinned(domain)
        return other

    def __repr__(self) -> str:
        # A traceback may show one whose options were refused.
        fields = self._client.ask("client") if hasattr(self, "_client") else {}
        shown = ", ".join(f"{name}={value!r}" for name, value in fields.items())
        return f"{type(self).__name__}({shown})"

    # Frameworks copy the objects that hold their tools.
    def __copy__(self: Self) -> Self:
        return self

    def __deepcopy__(self: Self, memo: object) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"cannot pickle {type(self).__name__}; make one in each process")


class Memory(_Base):
    """Tools for a model, and operations for your own code. Any thread may use it."""

    def __enter__(self: Blocking) -> Blocking:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncMemory(_Base):
    """Memory for asyncio. It belongs to no loop, so any may use it."""

    async def __aenter__(self: Awaiting) -> Awaiting:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


install(Operations, Memory, AsyncMemory)
install(Calls, Memory, AsyncMemory)
