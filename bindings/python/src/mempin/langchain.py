"""Memory for LangChain and LangGraph: tools, and middleware for recall and capture."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from ._frameworks import (
    AnyMemory,
    Chat,
    CoreTool,
    Recall,
    RecallOptions,
    Turn,
    needs_extra,
    tools_of,
)
from ._result import ToolResult

with needs_extra("langchain"):
    from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
    from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
    from langchain_core.tools import BaseTool, ToolException
    from langgraph.runtime import Runtime
    from pydantic import PrivateAttr

    from ._interrupts import decision_on

if TYPE_CHECKING:
    from typing_extensions import Unpack


__all__ = ["recall", "tools"]


def tools(memory: AnyMemory) -> list[BaseTool]:
    """For `create_agent`, `ToolNode` or `bind_tools`. The structured result is the `artifact`.

    A call that needs approval interrupts a graph that has a checkpointer, and is refused elsewhere.
    """
    return [_Tool.of(tool) for tool in tools_of(memory)]


def recall(
    memory: AnyMemory, *, capture: bool = False, **options: Unpack[RecallOptions]
) -> AgentMiddleware[Any, Any, Any]:
    """For `create_agent(middleware=...)`. Adds the recall block to each call's system message."""
    return (MempinCapture if capture else MempinRecall)(Recall(memory, options, RecallOptions))


class _Tool(BaseTool):
    response_format: Literal["content", "content_and_artifact"] = "content_and_artifact"
    _tool: CoreTool = PrivateAttr()

    @classmethod
    def of(cls, tool: CoreTool) -> _Tool:
        made = cls(
            name=tool.name,
            description=tool.description,
            args_schema=tool.schema,
            handle_tool_error=True,
        )
        made._tool = tool
        return made

    def _to_args_and_kwargs(
        self, tool_input: str | dict[str, Any], tool_call_id: str | None
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        # As keywords, a model's arguments could collide with `self`, and the id would be lost.
        return (tool_input, tool_call_id), {}

    def _run(self, args: Any, call_id: str | None) -> tuple[str, Any]:
        return _output_of(self._tool.call(args, approved=self._ask(args, call_id)))

    async def _arun(self, args: Any, call_id: str | None) -> tuple[str, Any]:
        return _output_of(await self._tool.acall(args, approved=self._ask(args, call_id)))

    def _ask(self, args: Any, call_id: str | None) -> bool:
        if not (call_id and self._tool.must_ask(args)):
            return False
        decision = decision_on(self.name, args, call_id)
        if decision and decision.type == "reject" and decision.message:
            raise ToolException(decision.message)
        return decision is not None and decision.type == "approve"


def _output_of(result: ToolResult) -> tuple[str, Any]:
    if result.is_error:
        raise ToolException(result.text)
    return result.text, result.structured_content


# The names of these two classes show in a graph's nodes and traces.
class MempinRecall(AgentMiddleware[Any, Any, Any]):
    def __init__(self, recaller: Recall) -> None:
        self._recaller = recaller

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        block = self._recaller.block(_chat_of(request.messages, request.runtime))
        return handler(_with_block(request, block))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        block = await self._recaller.ablock(_chat_of(request.messages, request.runtime))
        return await handler(_with_block(request, block))


class MempinCapture(MempinRecall):
    """A class apart, since a hook that is defined adds a node to the graph."""

    def after_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        messages = state["messages"]
        self._recaller.capture(_chat_of(messages, runtime), _answer_in(messages))

    async def aafter_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        messages = state["messages"]
        await self._recaller.acapture(_chat_of(messages, runtime), _answer_in(messages))


def _chat_of(messages: Sequence[BaseMessage], runtime: Runtime[Any] | None) -> Chat:
    turns: list[Turn] = []
    for message in messages:
        if isinstance(message, AIMessage):
            role: Literal["tool", "assistant"] = "tool" if message.tool_calls else "assistant"
            turns.append({"role": role, "text": str(message.text)})
        # `lc_source` marks what the user did not type, such as a summary.
        elif isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs:
            turns.append({"role": "user", "text": _text_of(message)})
    thread = runtime and runtime.execution_info and runtime.execution_info.thread_id
    return Chat(turns, str(thread) if thread else None)


def _text_of(message: BaseMessage) -> str:
    """Not `message.text`, which runs the words at the ends of two blocks together."""
    return "\n".join(block["text"] for block in message.content_blocks if block["type"] == "text")


def _answer_in(messages: Sequence[BaseMessage]) -> str | None:
    last = messages[-1] if messages else None
    return str(last.text) if isinstance(last, AIMessage) and not last.tool_calls else None


def _with_block(request: ModelRequest[Any], block: str) -> ModelRequest[Any]:
    if not block:
        return request
    system = request.system_message or SystemMessage("")
    content: str | list[Any]
    if isinstance(system.content, str):
        content = f"{system.content}\n\n{block}" if system.content else block
    else:
        # The app's own blocks may carry cache markers.
        content = [*system.content, {"type": "text", "text": block}]
    return request.override(system_message=system.model_copy(update={"content": content}))
