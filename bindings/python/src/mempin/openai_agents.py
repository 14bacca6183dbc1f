"""Memory for the OpenAI Agents SDK: tools, recall and capture."""

from __future__ import annotations

import inspect
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary, finalize

from ._frameworks import (
    AnyMemory,
    CaptureOptions,
    Chat,
    CoreTool,
    Recall,
    RecallOptions,
    Turn,
    needs_extra,
    tools_of,
)

with needs_extra("openai-agents"):
    from agents import (
        Agent,
        AgentHookContext,
        FunctionTool,
        RunContextWrapper,
        RunHooks,
        Tool,
        ToolApprovalItem,
        TResponseInputItem,
        get_current_trace,
    )
    from agents.run_config import CallModelData, CallModelInputFilter, ModelInputData
    from agents.tool_context import ToolContext

if TYPE_CHECKING:
    from typing_extensions import Unpack


__all__ = ["capture", "recall", "tools"]


def tools(memory: AnyMemory) -> list[Tool]:
    """For `Agent(tools=...)`. A call's structured result is its output item's `custom_data`."""
    return [_function_tool(tool) for tool in tools_of(memory)]


def recall(
    memory: AnyMemory,
    input_filter: CallModelInputFilter | None = None,
    **options: Unpack[RecallOptions],
) -> CallModelInputFilter:
    """For `RunConfig(call_model_input_filter=...)`. Adds the recall block to the instructions.

    A run has one filter, so pass yours as `input_filter`. It runs first, and so what it redacts
    is not sent to the memory either.
    """
    recaller = Recall(memory, options, RecallOptions)

    async def add_block(data: CallModelData[Any]) -> ModelInputData:
        filtered = input_filter(data) if input_filter else data.model_data
        given = await filtered if inspect.isawaitable(filtered) else filtered
        block = await recaller.ablock(_chat_of(given.input))
        if not block:
            return given
        instructions = f"{given.instructions}\n\n{block}" if given.instructions else block
        return ModelInputData(input=given.input, instructions=instructions)

    return add_block


def capture(memory: AnyMemory, **options: Unpack[CaptureOptions]) -> RunHooks[Any]:
    """For `Runner.run(hooks=...)`. Stores the user's turn and the answer when a run ends.

    The turn is the one that the model saw, so that recall cannot bring back what a filter hid.
    """
    return _Capture(Recall(memory, options, CaptureOptions))


class _Capture(RunHooks[Any]):
    def __init__(self, recaller: Recall) -> None:
        self._recaller = recaller
        # By the identity of a run's `usage`, which all of its hooks' contexts share.
        self._shown: dict[int, Chat] = {}

    async def on_llm_start(
        self,
        context: RunContextWrapper[Any],
        agent: Agent[Any],
        system_prompt: str | None,
        input_items: list[TResponseInputItem],
    ) -> None:
        run = id(context.usage)
        if run not in self._shown and (chat := _chat_of(input_items)).up_to_user():
            self._shown[run] = chat
            finalize(context.usage, self._shown.pop, run, None)

    async def on_agent_end(
        self, context: AgentHookContext[Any], agent: Agent[Any], output: Any
    ) -> None:
        # A resumed run may end without showing the model the turn again.
        chat = self._shown.pop(id(context.usage), None) or _chat_of(context.turn_input)
        await self._recaller.acapture(chat, output)


def _chat_of(items: Iterable[TResponseInputItem]) -> Chat:
    """A run's `group_id` is the SDK's name for its chat. Only a trace that is on shows it."""
    turns: list[Turn] = []
    for item in items:
        if item.get("role") == "user":
            turns.append({"role": "user", "text": _text_of(item.get("content"))})
        elif item.get("role") == "assistant":
            turns.append({"role": "assistant", "text": _text_of(item.get("content"))})
        elif item.get("type") == "function_call":
            turns.append({"role": "tool", "text": ""})
    return Chat(turns, getattr(get_current_trace(), "group_id", None))


def _text_of(content: Any) -> str:
    if isinstance(content, str):
        return content
    kinds = ("input_text", "output_text")
    return "\n".join(part["text"] for part in content if part.get("type") in kinds)


def _was_approved(context: ToolContext[Any]) -> bool:
    """Asks about this very invocation, since an id alone may be another call's or agent's."""
    if not isinstance(context.agent, Agent) or context.tool_call is None:
        return False
    invocation = ToolApprovalItem(
        agent=context.agent,
        raw_item=context.tool_call,
        tool_name=context.tool_name,
        tool_namespace=context.tool_namespace,
    )
    status = context.get_approval_status(
        context.tool_name,
        context.tool_call_id,
        tool_namespace=context.tool_namespace,
        current_invocation=invocation,
    )
    return status is True


def _function_tool(tool: CoreTool) -> FunctionTool:
    structured: WeakKeyDictionary[ToolContext[Any], dict[str, Any] | None] = WeakKeyDictionary()

    async def needs_approval(_run: RunContextWrapper[Any], args: dict[str, Any], _id: str) -> bool:
        return tool.must_ask(args)

    async def invoke(context: ToolContext[Any], args: str) -> str:
        result = await tool.acall(args, approved=tool.must_ask(args) and _was_approved(context))
        structured[context] = result.structured_content
        return result.text

    return FunctionTool(
        name=tool.name,
        description=tool.description,
        params_json_schema=tool.schema,
        on_invoke_tool=invoke,
        # The SDK's strict mode would make every optional argument required.
        strict_json_schema=False,
        needs_approval=needs_approval if tool.may_ask else False,
        custom_data_extractor=lambda done: structured.pop(done.tool_context, None),
    )
