"""Memory for Pydantic AI: tools, and a capability for recall and capture."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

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

with needs_extra("pydantic-ai"):
    from pydantic_ai import AgentRunResult, ApprovalRequired, RunContext, Tool, ToolFailed
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.messages import (
        InstructionPart,
        ModelMessage,
        ModelResponse,
        TextContent,
        ToolReturn,
        ToolReturnPart,
        UserContent,
        UserPromptPart,
    )
    from pydantic_ai.models import ModelRequestContext
    from pydantic_core import SchemaValidator, core_schema

if TYPE_CHECKING:
    from typing_extensions import Unpack


__all__ = ["recall", "tools"]


def tools(memory: AnyMemory) -> list[Tool[Any]]:
    """For `Agent(tools=...)`. A call's structured result is its `ToolReturnPart.metadata`."""
    return [_tool(tool) for tool in tools_of(memory)]


def recall(
    memory: AnyMemory, *, capture: bool = False, **options: Unpack[RecallOptions]
) -> AbstractCapability[Any]:
    """For `Agent(capabilities=...)`. Adds the recall block to each request's instructions."""
    return _Recall(Recall(memory, options, RecallOptions), capture)


def _tool(tool: CoreTool) -> Tool[Any]:
    async def run(context: RunContext[Any], /, **args: Any) -> ToolReturn[str]:
        must_ask = tool.must_ask(args)
        if must_ask and not context.tool_call_approved:
            raise ApprovalRequired
        result = await tool.acall(args, approved=must_ask)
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

    @classmethod
    def get_serialization_name(cls) -> None:
        """A memory cannot be made from an agent's spec."""

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        # Instructions from `get_instructions` would be saved in the history. These are not.
        block = await self.recaller.ablock(_chat_of(request_context.messages, ctx))
        if not block:
            return request_context
        given = request_context.model_request_parameters
        parts = [*(given.instruction_parts or []), InstructionPart(block, dynamic=True)]
        parameters = replace(given, instruction_parts=parts)
        return replace(request_context, model_request_parameters=parameters)

    async def after_run(
        self, ctx: RunContext[Any], *, result: AgentRunResult[Any]
    ) -> AgentRunResult[Any]:
        if self.captures:
            await self.recaller.acapture(_chat_of(result.all_messages(), ctx), result.output)
        return result


def _chat_of(messages: Sequence[ModelMessage], context: RunContext[Any]) -> Chat:
    turns: list[Turn] = []
    for message in messages:
        if isinstance(message, ModelResponse):
            said = message.text or ""
            turns.append({"role": "tool" if message.tool_calls else "assistant", "text": said})
            continue
        prompts = [part.content for part in message.parts if isinstance(part, UserPromptPart)]
        if any(isinstance(part, ToolReturnPart) for part in message.parts):
            # A tool's extra content, such as a fetched page, also travels as a user's part.
            prompts = [prompt for prompt in prompts if prompt == context.prompt]
        turns += ({"role": "user", "text": _text_of(prompt)} for prompt in prompts)
    return Chat(turns, context.conversation_id)


def _text_of(content: str | Sequence[UserContent]) -> str:
    if isinstance(content, str):
        return content
    items = (item.content if isinstance(item, TextContent) else item for item in content)
    return "\n".join(item for item in items if isinstance(item, str))
