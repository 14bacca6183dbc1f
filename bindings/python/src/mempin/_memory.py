"""Memory and AsyncMemory: their options, and the methods that never wait."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, NoReturn, TypeVar

from ._account import AccountOperations
from ._client import Client
from ._embedder import Embed, EmbedderSettings
from ._errors import MempinError
from ._methods import install
from ._operations import Format, Operations
from ._results import ApprovalRequest, Tool
from ._values import ABSENT, Absent, Domain, arguments

Self = TypeVar("Self", bound="_Base")
Blocking = TypeVar("Blocking", bound="Memory")
Awaiting = TypeVar("Awaiting", bound="AsyncMemory")


class _Base(Operations, AccountOperations):
    def __init__(
        self,
        *,
        domain: Domain = ABSENT,
        all_domains: bool | None = None,
        backend: Literal["local", "postgres", "mnemoverse", "past", "supermemory"] | None = None,
        path: str | PathLike[str] | None = None,
        url: str | None = None,
        pool_size: int | None = None,
        account: str | Absent = ABSENT,
        toolset: Literal["memory", "past", "supermemory"] | None = None,
        tools: Literal["all"] | Sequence[str] | None = None,
        descriptions: Mapping[str, str] | None = None,
        room_approval: bool | None = None,
        approve: Callable[[ApprovalRequest], bool | Awaitable[bool]] | None = None,
        limit: int | None = None,
        model_output: Literal["text", "json"] | None = None,
        author: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        max_memories: int | None = None,
        vault_key: str | Absent | None = ABSENT,
        embedder: EmbedderSettings | Embed | None = None,
        deadline_ms: int | None = None,
        api_key: str | Absent = ABSENT,
        base_url: str | None = None,
        timeout_ms: int | None = None,
        headers: Mapping[str, str] | None = None,
        ca_file: str | PathLike[str] | None = None,
        audience: str | None = None,
        private: bool | None = None,
        verbatim_ids: bool | None = None,
        level: Literal["low", "medium", "high", "extra-high"] | None = None,
        max_tokens: int | None = None,
    ) -> None:
        """Checks the options of docs/options.md. Nothing is opened until the first call.

        `domain` is the pin: whose memory this is. None is refused, never taken for "no pin",
        and so is `account=None`.
        `vault_key=None` means no key, never the one in the environment.
        """
        options = arguments(locals())
        # Error trackers record each frame's variables, so no frame that is raised holds a secret.
        del api_key, vault_key, embedder, base_url, headers, url
        try:
            self._client = Client(options)
        except MempinError as error:
            raise error.with_traceback(None) from None
        finally:
            del options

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
install(AccountOperations, Memory, AsyncMemory)
