"""Anthropic's memory tool, whose files are documents in a user's memory."""

from __future__ import annotations

from . import _awaiting, _blocking
from ._client import Plan
from ._frameworks import AnyMemory, needs_extra, sync_view
from ._values import ABSENT, Domain

with needs_extra("anthropic"):
    from anthropic.lib.tools import BetaAsyncBuiltinFunctionTool, BetaBuiltinFunctionTool, ToolError
    from anthropic.types.beta import BetaCacheControlEphemeralParam, BetaMemoryTool20250818Param

__all__ = ["AsyncMemoryTool", "MemoryTool"]


class _Files:
    """Not the SDK's abstract memory tool, which would take apart what the core reads whole."""

    def __init__(
        self,
        memory: AnyMemory,
        *,
        domain: Domain = ABSENT,
        cache_control: BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        self._client, self._cache_control = sync_view(memory)._client, cache_control
        self._domain = domain
        # The runner would hand a later refusal to the model, and the application would not see it.
        self._client.admit("file_command", {"domain": domain, "input": {}}, as_options=True)

    def to_dict(self) -> BetaMemoryTool20250818Param:
        definition: BetaMemoryTool20250818Param = {"type": "memory_20250818", "name": "memory"}
        if self._cache_control is not None:
            definition["cache_control"] = self._cache_control
        return definition

    def _running(self, input: object) -> Plan[str]:
        args = {"domain": self._domain, "input": input}
        result = yield from self._client.run("file_command", dict, args)
        if result["is_error"]:
            raise ToolError(result["text"])
        return str(result["text"])


class MemoryTool(_Files, BetaBuiltinFunctionTool):
    """For `Anthropic().beta.messages.tool_runner(tools=...)`. It needs a pin or a `domain`."""

    def call(self, input: object) -> str:
        return _blocking.run(self._running(input))


class AsyncMemoryTool(_Files, BetaAsyncBuiltinFunctionTool):
    """The same for `AsyncAnthropic`."""

    async def call(self, input: object) -> str:
        return await _awaiting.run(self._running(input))
