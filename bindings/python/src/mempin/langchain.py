"""Memory for LangChain and LangGraph: tools, and middleware for recall and capture."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from ._frameworks import AnyMemory, CoreTool, DomainOf, needs_extra, tools_of
from ._recall import Changes, Chat, Recall, RecallOptions
from ._result import ToolResult
from ._values import ABSENT, Absent

with needs_extra("langchain"):
    from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
    from langchain.agents.middleware.types import ExtendedModelResponse, PrivateStateAttr
    from langchain_core.messages import (
        AIMessage,
        AnyMessage,
        BaseMessage,
        HumanMessage,
        SystemMessage,
    )
    from langchain_core.tools import BaseTool, ToolException
    from langgraph.runtime import Runtime, get_runtime
    from langgraph.types import Command
    from pydantic import PrivateAttr

    from ._interrupts import decision_on

if TYPE_CHECKING:
    from typing_extensions import Unpack


__all__ = ["recall", "tools"]

Message = TypeVar("Message", bound=BaseMessage)
_REASONING = ("reasoning", "thinking", "redacted_thinking")
_ITEMS = ("text", "function_call")


def tools(memory: AnyMemory, *, domain: DomainOf | Absent = ABSENT) -> list[BaseTool]:
    """For `create_agent`, `ToolNode` or `bind_tools`. The structured result is the `artifact`.

    A call that needs approval interrupts a graph that has a checkpointer, and is refused elsewhere.
    """
    return [_Tool.of(tool) for tool in tools_of(memory, domain)]


def recall(
    memory: AnyMemory,
    *,
    capture: bool = False,
    learn: bool = False,
    **options: Unpack[RecallOptions],
) -> AgentMiddleware[Any, Any, Any]:
    """For `create_agent(middleware=...)`. Adds the profile and the recall blocks to each call."""
    recaller = Recall(memory, options, RecallOptions, learn)
    return (MempinCapture if capture or learn else MempinRecall)(recaller)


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
        return _output_of(self._tool.call(_run_context(), args, approved=self._ask(args, call_id)))

    async def _arun(self, args: Any, call_id: str | None) -> tuple[str, Any]:
        return _output_of(
            await self._tool.acall(_run_context(), args, approved=self._ask(args, call_id))
        )

    def _ask(self, args: Any, call_id: str | None) -> bool:
        if not (call_id and self._tool.must_ask(_run_context(), args)):
            return False
        decision = decision_on(self.name, args, call_id)
        if decision and decision.type == "reject" and decision.message:
            raise ToolException(decision.message)
        return decision is not None and decision.type == "approve"


def _run_context() -> object:
    with suppress(RuntimeError, KeyError, AttributeError):  # A tool may run outside a graph.
        return get_runtime().context
    return None


def _output_of(result: ToolResult) -> tuple[str, Any]:
    if result.is_error:
        raise ToolException(result.text)
    return result.text, result.structured_content


# The names of these two classes show in a graph's nodes and traces.
class MempinRecall(AgentMiddleware[Any, Any, Any]):
    """It learns after a model call, since no later hook is told which model the run has."""

    def __init__(self, recaller: Recall) -> None:
        self._recaller = recaller

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any] | ExtendedModelResponse[Any]:
        chat = _chat_of(request.messages, request.runtime)
        response = handler(_changed(request, self._recaller.changes(chat)))
        self._recaller.learn(chat, lambda asked: str(request.model.invoke(asked["messages"]).text))
        return self._result(request, response)

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any] | ExtendedModelResponse[Any]:
        async def extract(asked: dict[str, Any]) -> str:
            return str((await request.model.ainvoke(asked["messages"])).text)

        chat = _chat_of(request.messages, request.runtime)
        response = await handler(_changed(request, await self._recaller.achanges(chat)))
        await self._recaller.alearn(chat, extract)
        return self._result(request, response)

    def _result(
        self, request: ModelRequest[Any], response: ModelResponse[Any]
    ) -> ModelResponse[Any] | ExtendedModelResponse[Any]:
        return response


class _State(AgentState[Any], total=False):
    mempin_asked: Annotated[str | None, PrivateStateAttr]
    """The id of the user's last message that reached a model, as one that was blocked has not."""


class MempinCapture(MempinRecall):
    """A class apart, since a hook that is defined adds a node to the graph."""

    state_schema = _State

    def _result(
        self, request: ModelRequest[Any], response: ModelResponse[Any]
    ) -> ExtendedModelResponse[Any]:
        update = {"mempin_asked": _last_asked(request.state["messages"])}
        return ExtendedModelResponse(response, Command(update=update))

    def after_agent(self, state: _State, runtime: Runtime[Any]) -> None:
        messages = state["messages"]
        if state.get("mempin_asked") == _last_asked(messages):
            self._recaller.capture(_chat_of(messages, runtime), _answer_in(messages))

    async def aafter_agent(self, state: _State, runtime: Runtime[Any]) -> None:
        messages = state["messages"]
        if state.get("mempin_asked") == _last_asked(messages):
            await self._recaller.acapture(_chat_of(messages, runtime), _answer_in(messages))


def _is_users(message: BaseMessage) -> bool:
    """`lc_source` marks what the user did not type, such as a summary."""
    return isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs


def _last_asked(messages: Sequence[BaseMessage]) -> str | None:
    return next((message.id for message in reversed(messages) if _is_users(message)), None)


def _chat_of(messages: Sequence[BaseMessage], runtime: Runtime[Any] | None) -> Chat:
    chat = Chat(context=runtime and runtime.context)
    if run := runtime and runtime.execution_info:
        chat.thread = str(run.thread_id) if run.thread_id else None
        # The namespace lists the nodes that this one runs inside, each as `name:task`.
        chat.is_delegated = "tools" in (each.split(":")[0] for each in run.checkpoint_ns.split("|"))
    for place, message in enumerate(messages):
        if isinstance(message, AIMessage):
            chat.add(place, "tool" if message.tool_calls else "assistant", str(message.text))
        elif _is_users(message):
            chat.add(place, "user", _text_of(message))
    return chat


def _text_of(message: BaseMessage) -> str:
    """Not `message.text`, which runs the words at the ends of two blocks together."""
    return "\n".join(block["text"] for block in message.content_blocks if block["type"] == "text")


def _answer_in(messages: Sequence[BaseMessage]) -> str | None:
    last = messages[-1] if messages else None
    return str(last.text) if isinstance(last, AIMessage) and not last.tool_calls else None


def _with_text(message: Message, text: str) -> Message:
    """As a block of its own, since the application's may carry cache markers."""
    own = message.content
    blocks = [{"type": "text", "text": own}] if isinstance(own, str) else own
    return message.model_copy(update={"content": [*blocks, {"type": "text", "text": text}]})


def _without_reasoning(message: AnyMessage) -> AnyMessage:
    """OpenAI refuses an item that it knows by its id, unless the item's reasoning comes too."""
    if not isinstance(message, AIMessage) or isinstance(message.content, str):
        return message
    blocks = [
        {"type": "text", "text": each} if isinstance(each, str) else each
        for each in message.content
    ]
    kept = [block for block in blocks if block.get("type") not in _REASONING]
    if len(kept) == len(blocks):
        return message
    content = [
        {key: value for key, value in block.items() if key != "id" or block["type"] not in _ITEMS}
        for block in kept
    ]
    return message.model_copy(update={"content": content})


def _changed(request: ModelRequest[Any], changes: Changes) -> ModelRequest[Any]:
    messages = [
        _without_reasoning(message) if place < changes.reasoning_from else message
        for place, message in enumerate(request.messages)
    ]
    for place, block in changes.blocks.items():
        messages[place] = _with_text(messages[place], block)
    if not changes.profile:
        return request.override(messages=messages)
    system = request.system_message or SystemMessage("")
    if isinstance(system.content, str):
        system = system.model_copy(update={"content": changes.instructions(system.content)})
    else:
        system = _with_text(system, changes.profile)
    return request.override(messages=messages, system_message=system)
