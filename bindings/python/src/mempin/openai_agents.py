"""Memory for the OpenAI Agents SDK: tools, recall, capture and a session."""

from __future__ import annotations

import inspect
import json
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary, finalize

from ._errors import InvalidInputError
from ._frameworks import AnyMemory, CoreTool, DomainOf, needs_extra, sync_view, tools_of
from ._recall import CaptureOptions, Changes, Chat, Recall, RecallOptions
from ._values import ABSENT, Absent

with needs_extra("openai-agents"):
    from agents import (
        Agent,
        AgentHookContext,
        FunctionTool,
        Model,
        ModelSettings,
        ModelTracing,
        RunContextWrapper,
        RunHooks,
        SessionSettings,
        Tool,
        ToolApprovalItem,
        TResponseInputItem,
        get_current_trace,
    )
    from agents.items import ItemHelpers
    from agents.run_config import CallModelData, CallModelInputFilter, ModelInputData
    from agents.tool_context import ToolContext

if TYPE_CHECKING:
    from typing_extensions import Unpack


__all__ = ["MempinSession", "capture", "recall", "tools"]

_CAPTURE_WINDOW = 200
_TOO_LARGE = (
    "a session's item can have 1 MiB, and one call's items 32 MiB; "
    "give an image or a file by its URL or id, or keep this chat in another session"
)


def tools(memory: AnyMemory, *, domain: DomainOf | Absent = ABSENT) -> list[Tool]:
    """For `Agent(tools=...)`. A call's structured result is its output item's `custom_data`."""
    return [_function_tool(tool) for tool in tools_of(memory, domain)]


def recall(
    memory: AnyMemory,
    input_filter: CallModelInputFilter | None = None,
    **options: Unpack[RecallOptions],
) -> CallModelInputFilter:
    """For `RunConfig(call_model_input_filter=...)`. Adds the profile and the recall blocks.

    A run has one filter, so pass yours as `input_filter`. It runs first, and so what it redacts
    is not sent to the memory either.
    """
    recaller = Recall(memory, options, RecallOptions)

    async def add_memory(data: CallModelData[Any]) -> ModelInputData:
        filtered = input_filter(data) if input_filter else data.model_data
        given = await filtered if inspect.isawaitable(filtered) else filtered
        changes = await recaller.achanges(_chat_of(given.input, data.context))
        return ModelInputData(
            _changed(given.input, changes), changes.instructions(given.instructions)
        )

    return add_memory


def capture(
    memory: AnyMemory, *, learn: bool = False, **options: Unpack[CaptureOptions]
) -> RunHooks[Any]:
    """For `Runner.run(hooks=...)`. Stores the user's turn and the answer when a run ends.

    The turn is the one that the model saw, so that recall cannot bring back what a filter hid.
    """
    return _Capture(Recall(memory, options, CaptureOptions, learn))


class MempinSession:
    """For `Runner.run(session=...)`. Its items come back exactly, and its turns are captured."""

    def __init__(
        self,
        memory: AnyMemory,
        session_id: str,
        *,
        session_settings: SessionSettings | None = None,
        **options: Unpack[CaptureOptions],
    ) -> None:
        if "thread" in options or callable(options.get("domain")):
            message = "a session's thread is its `session_id`, and its `domain` is a name"
            raise InvalidInputError("invalid_option", message)
        self.session_id, self.session_settings = session_id, session_settings
        self._memory = sync_view(memory).as_async()
        self._recaller = Recall(memory, {**options, "thread": session_id}, CaptureOptions)
        self._scope: dict[str, Any] = {
            name: value for name, value in options.items() if name in ("domain", "deadline_ms")
        }
        self._asked = 0
        """How many of the user's messages the latest run's input had."""

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        if limit is None and self.session_settings:
            limit = self.session_settings.limit
        items = await self._memory.list_items(self.session_id, limit=limit, **self._scope)
        return [json.loads(item.content) for item in items]

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        if not items:
            return
        self._asked = sum(item.get("role") == "user" for item in items) or self._asked
        # The items before these show capture where they belong.
        earlier = await self.get_items(_CAPTURE_WINDOW) if _ends_step(items) else None
        await self._append([*map(json.dumps, items)])
        if earlier is not None:
            chat = _chat_of(_without_refused([*earlier, *items], self._asked), None)
            is_answer = items[-1].get("role") == "assistant"
            await self._recaller.acapture(chat, chat.turns[-1]["text"] if is_answer else None)

    async def _append(self, contents: list[str]) -> None:
        try:
            await self._memory.append_items(self.session_id, contents, **self._scope)
        except InvalidInputError as error:
            if error.code == "too_large":
                raise InvalidInputError(error.code, _TOO_LARGE) from None
            raise

    async def pop_item(self) -> TResponseInputItem | None:
        popped = await self._memory.pop_items(self.session_id, **self._scope)
        return json.loads(popped[0].content) if popped else None

    async def clear_session(self) -> None:
        """Its turns stay in memory. `forget(thread=session_id)` removes those too."""
        await self._memory.clear_items(self.session_id, **self._scope)


def _ends_step(items: list[TResponseInputItem]) -> bool:
    """Until then a guardrail may refuse the input. A tool's result may be a run's last item."""
    kinds = [str(item.get("type")) for item in items]
    is_waiting = kinds.count("function_call") > kinds.count("function_call_output")
    return (
        items[-1].get("role") == "assistant" or kinds[-1].endswith("_output")
    ) and not is_waiting


def _without_refused(items: list[TResponseInputItem], asked: int) -> list[TResponseInputItem]:
    """The SDK saves the input of a run that was refused or failed, just before the next one's."""
    users = [at for at, item in enumerate(items) if item.get("role") == "user"]
    if not 0 < asked < len(users):
        return items
    start = end = users[-asked]
    while start and items[start - 1].get("role") == "user":
        start -= 1
    return [*items[:start], *items[end:]]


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
        if run not in self._shown and (chat := _chat_of(input_items, context.context)).up_to_user():
            self._shown[run] = chat
            finalize(context.usage, self._shown.pop, run, None)

    async def on_agent_end(
        self, context: AgentHookContext[Any], agent: Agent[Any], output: Any
    ) -> None:
        # A resumed run may end without showing the model the turn again.
        chat = self._shown.pop(id(context.usage), None) or _chat_of(
            context.turn_input, context.context
        )
        # Output guardrails run after the last hook, and may yet withhold the answer.
        await self._recaller.acapture(chat, None if agent.output_guardrails else output)
        await self._recaller.alearn(chat, partial(_extract, agent.model))


async def _extract(model: object, asked: dict[str, Any]) -> str | None:
    # Only the run knows which provider a name means, and the default one may be another company.
    if not isinstance(model, Model):
        raise TypeError(
            "`learn` needs an agent whose model is an object, or the option `extractor`"
        )
    system, *rest = asked["messages"]
    response = await model.get_response(
        system["content"],
        rest,
        ModelSettings(),
        tools=[],
        output_schema=None,
        handoffs=[],
        tracing=ModelTracing.DISABLED,
        previous_response_id=None,
        conversation_id=None,
        prompt=None,
    )
    return "".join(ItemHelpers.extract_last_text(item) or "" for item in response.output)


def _chat_of(items: Iterable[TResponseInputItem], context: object) -> Chat:
    """A run's `group_id` is the SDK's name for its chat. Only a trace that is on shows it."""
    chat = Chat(getattr(get_current_trace(), "group_id", None), context)
    for place, item in enumerate(items):
        if item.get("role") == "user":
            chat.add(place, "user", _text_of(item.get("content")))
        elif item.get("role") == "assistant":
            chat.add(place, "assistant", _text_of(item.get("content")))
        elif str(item.get("type")).endswith("_call"):
            chat.add(place, "tool", "")
    return chat


def _text_of(content: Any) -> str:
    if isinstance(content, str):
        return content
    texts = (
        part["text"] for part in content or () if part.get("type") in ("input_text", "output_text")
    )
    # The hooks see the input after recall, and `before_capture` should see the user's words alone.
    return "\n".join(text for text in texts if not text.startswith("<memories>\n"))


def _changed(items: list[Any], changes: Changes) -> list[Any]:
    changed = []
    has_lost_reasoning = False
    for place, item in enumerate(items):
        if place >= changes.reasoning_from or item.get("role") == "user":
            has_lost_reasoning = False
        if place in changes.blocks:
            own = item["content"]
            parts = [{"type": "input_text", "text": own}] if isinstance(own, str) else own
            block = {"type": "input_text", "text": changes.blocks[place]}
            changed.append({**item, "content": [*parts, block]})
        elif place < changes.reasoning_from and item.get("type") == "reasoning":
            has_lost_reasoning = True
        elif has_lost_reasoning and item.get("type") in ("message", "function_call"):
            # OpenAI refuses an item that it knows by its id, unless the item's reasoning comes too.
            changed.append({key: value for key, value in item.items() if key != "id"})
        else:
            changed.append(item)
    return changed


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

    async def needs_approval(run: RunContextWrapper[Any], args: dict[str, Any], _id: str) -> bool:
        return tool.must_ask(run.context, args)

    async def invoke(context: ToolContext[Any], args: str) -> str:
        approved = tool.must_ask(context.context, args) and _was_approved(context)
        result = await tool.acall(context.context, args, approved)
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
