"""Memory for Pydantic AI: tools, and a capability for recall and capture."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, cast

from ._frameworks import AnyMemory, CoreTool, DomainOf, needs_extra, tools_of
from ._recall import Changes, Chat, Recall, RecallOptions
from ._values import ABSENT, Absent

with needs_extra("pydantic-ai"):
    from pydantic_ai import AgentRunResult, ApprovalRequired, RunContext, Tool, ToolFailed
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.direct import model_request
    from pydantic_ai.messages import (
        InstructionPart,
        ModelMessage,
        ModelRequest,
        ModelResponse,
        SystemPromptPart,
        TextContent,
        TextPart,
        ThinkingPart,
        ToolReturn,
        ToolReturnPart,
        UserContent,
        UserPromptPart,
    )
    from pydantic_ai.models import Model, ModelRequestContext
    from pydantic_core import SchemaValidator, core_schema

if TYPE_CHECKING:
    from typing_extensions import Unpack


__all__ = ["recall", "tools"]

_OUTPUT_ACCEPTED = "Final result processed."
_is_in_tool = ContextVar("mempin_is_in_tool", default=False)


def tools(memory: AnyMemory, *, domain: DomainOf | Absent = ABSENT) -> list[Tool[Any]]:
    """For `Agent(tools=...)`. A call's structured result is its `ToolReturnPart.metadata`."""
    return [_tool(tool) for tool in tools_of(memory, domain)]


def recall(
    memory: AnyMemory,
    *,
    capture: bool = False,
    learn: bool = False,
    **options: Unpack[RecallOptions],
) -> AbstractCapability[Any]:
    """For `Agent(capabilities=...)`. Adds the profile and the recall blocks to each request."""
    return _Recall(Recall(memory, options, RecallOptions, learn), capture or learn)


def _tool(tool: CoreTool) -> Tool[Any]:
    async def run(context: RunContext[Any], /, **args: Any) -> ToolReturn[str]:
        must_ask = tool.must_ask(context.deps, args)
        if must_ask and not context.tool_call_approved:
            raise ApprovalRequired
        result = await tool.acall(context.deps, args, approved=must_ask)
        if result.is_error:
            raise ToolFailed(result.text)
        return ToolReturn(result.text, metadata=result.structured_content)

    made: Tool[Any] = Tool.from_schema(
        run, tool.name, tool.description, tool.schema, takes_ctx=True
    )
    # The default lets any JSON through, and what is not an object then ends the run at `**args`.
    made.function_schema.validator = SchemaValidator(core_schema.dict_schema())
    return made


@dataclass
class _Recall(AbstractCapability[Any]):
    recaller: Recall
    captures: bool
    has_reached_model: bool = False

    @classmethod
    def get_serialization_name(cls) -> None:
        """A memory cannot be made from an agent's spec."""

    async def for_run(self, ctx: RunContext[Any]) -> _Recall:
        return replace(self, has_reached_model=False)

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        changes = await self.recaller.achanges(_chat_of(request_context.messages, ctx))
        # Instructions from `get_instructions` would be saved in the history. These are not.
        parameters = request_context.model_request_parameters
        if changes.profile:
            profile = InstructionPart(changes.profile, dynamic=True)
            parts = [*(parameters.instruction_parts or []), profile]
            parameters = replace(parameters, instruction_parts=parts)
        messages = list(_changed(request_context.messages, changes))
        return replace(request_context, messages=messages, model_request_parameters=parameters)

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        """A request that a guard skips never comes here."""
        self.has_reached_model = True
        return response

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, args: Any, handler: Callable[[Any], Awaitable[Any]], **_: Any
    ) -> Any:
        """Nothing else tells an agent that a tool is running it."""
        token = _is_in_tool.set(True)
        try:
            return await handler(args)
        finally:
            _is_in_tool.reset(token)

    async def after_run(
        self, ctx: RunContext[Any], *, result: AgentRunResult[Any]
    ) -> AgentRunResult[Any]:
        async def extract(asked: dict[str, Any]) -> str | None:
            model = cast("Model", ctx.model)  # A run that has ended is no realtime session.
            return (await model_request(model, [*map(_message_of, asked["messages"])])).text

        if self.captures and self.has_reached_model:
            chat = _chat_of(result.all_messages(), ctx)
            await self.recaller.acapture(chat, result.output)
            await self.recaller.alearn(chat, extract)
        return result


def _message_of(given: dict[str, str]) -> ModelMessage:
    if given["role"] == "assistant":
        return ModelResponse([TextPart(given["content"])])
    is_system = given["role"] == "system"
    return ModelRequest([(SystemPromptPart if is_system else UserPromptPart)(given["content"])])


def _chat_of(messages: Sequence[ModelMessage], context: RunContext[Any]) -> Chat:
    """A place counts parts, since one request may hold several of the user's messages."""
    chat = Chat(context.conversation_id, context.deps, is_delegated=_is_in_tool.get())
    start = 0
    for message in messages:
        if isinstance(message, ModelResponse):
            last = start + len(message.parts) - 1
            chat.add(last, "tool" if message.tool_calls else "assistant", message.text or "")
        results = [part.content for part in message.parts if isinstance(part, ToolReturnPart)]
        # The request that ended a run with a structured output is merged with the next one.
        is_merged = _OUTPUT_ACCEPTED in results and message is not messages[-1]
        for place, part in enumerate(message.parts, start):
            # A tool's extra content, such as a fetched page, also travels as a user's part.
            if isinstance(part, UserPromptPart) and (
                not results
                or part.content == context.prompt
                or (is_merged and part is message.parts[-1])
            ):
                chat.add(place, "user", _text_of(part.content))
        start += len(message.parts)
    return chat


def _changed(messages: Sequence[ModelMessage], changes: Changes) -> Iterator[ModelMessage]:
    start = 0
    for message in messages:
        parts: list[Any] = []
        for place, part in enumerate(message.parts, start):
            if isinstance(part, UserPromptPart) and place in changes.blocks:
                own = [part.content] if isinstance(part.content, str) else part.content
                parts.append(replace(part, content=[*own, changes.blocks[place]]))
            elif not (isinstance(part, ThinkingPart) and place < changes.reasoning_from):
                parts.append(part)
        if len(parts) < len(message.parts):
            # OpenAI refuses an item that it knows by its id, unless the item's reasoning comes too.
            parts = [replace(part, id=None) if hasattr(part, "id") else part for part in parts]
        start += len(message.parts)
        changed = copy(message)
        changed.parts = parts
        yield changed


def _text_of(content: str | Sequence[UserContent]) -> str:
    if isinstance(content, str):
        return content
    items = (item.content if isinstance(item, TextContent) else item for item in content)
    return "\n".join(item for item in items if isinstance(item, str))
