"""Memory for Google's Agent Development Kit: a memory service, a plugin and tools."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import quote

from . import _awaiting
from ._errors import InvalidInputError, UnsupportedError
from ._frameworks import (
    AnyMemory,
    CoreTool,
    DomainOf,
    is_pinned,
    needs_extra,
    resolved,
    sync_view,
    tools_of,
)
from ._recall import Changes, Chat, Recall, RecallOptions, Turn
from ._values import ABSENT, Absent

with needs_extra("adk"):
    from google.adk.agents import Context, InvocationContext, LlmAgent
    from google.adk.agents.llm_agent import ToolUnion
    from google.adk.memory.base_memory_service import BaseMemoryService, SearchMemoryResponse
    from google.adk.memory.memory_entry import MemoryEntry
    from google.adk.models.llm_request import LlmRequest
    from google.adk.models.llm_response import LlmResponse
    from google.adk.plugins import BasePlugin
    from google.adk.sessions import Session
    from google.adk.tools.base_tool import BaseTool
    from google.genai.types import Content, FunctionDeclaration, Part

    from ._adk_sessions import chat_of, exchanges_of, is_users, text_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


__all__ = ["MempinMemoryService", "domain_of", "recall", "tools"]

# Capture knows only a thread's latest messages again, which is at least this many exchanges.
_RECOGNISED = 500


def domain_of(app_name: str, user_id: str) -> str:
    """The domain of one app's user. Both names are escaped, so no two pairs share one."""
    if not all(isinstance(name, str) and name.strip() for name in (app_name, user_id)):
        raise InvalidInputError("invalid_domain", "`app_name` and `user_id` must not be blank")
    return f"adk/{quote(app_name, safe='@')}/{quote(user_id, safe='@')}"


def tools(memory: AnyMemory, *, domain: DomainOf | Absent = ABSENT) -> list[ToolUnion]:
    """For `Agent(tools=...)`. With no pin, each call is pinned to its session's app and user."""
    return [_Tool(tool) for tool in tools_of(memory, _whose(memory, domain))]


def recall(
    memory: AnyMemory,
    *,
    capture: bool = False,
    learn: bool = False,
    **options: Unpack[RecallOptions],
) -> BasePlugin:
    """For `App(plugins=...)`. Adds the profile and the recall blocks to each model call."""
    options["domain"] = _whose(memory, options.get("domain", ABSENT))
    return _Plugin(Recall(memory, options, RecallOptions, learn), capture or learn)


class MempinMemoryService(BaseMemoryService):
    """For `Runner(memory_service=...)`. A failure is raised, as by ADK's own services."""

    def __init__(
        self,
        memory: AnyMemory,
        *,
        domain: DomainOf | Absent = ABSENT,
        limit: int | None = None,
        deadline_ms: int | None = None,
        before_capture: Callable[[Turn], str | Literal[False] | None] | None = None,
    ) -> None:
        self._domain = _whose(memory, domain)
        if is_pinned(memory) or not callable(self._domain):
            message = "a memory service serves every user, so it takes no pin or fixed `domain`"
            raise InvalidInputError("invalid_domain", message)
        self._memory = sync_view(memory).as_async()
        self._limits: dict[str, Any] = {"limit": limit, "deadline_ms": deadline_ms}
        options = self._limits | {"domain": self._domain, "before_capture": before_capture}
        self._recaller = Recall(memory, options, RecallOptions)

    async def add_session_to_memory(self, session: Session) -> None:
        """Stores each exchange once, however often the session is added."""
        exchanges = exchanges_of(session)
        old, new = exchanges[:-_RECOGNISED], exchanges[-_RECOGNISED:]
        if old and (last := await self._last_stored(session)):
            old = [exchange for exchange in old if exchange.time > last]
        for exchange in old + new:
            chat = chat_of([exchange], session)
            await _awaiting.run(self._recaller.storing(chat, exchange.answer, exchange.time))

    async def _last_stored(self, session: Session) -> datetime | None:
        scope = self._recaller.scope(Chat(session.id, session))
        with suppress(UnsupportedError):  # A service has no threads, and knows every message.
            for turn in await self._memory.recent(limit=1, kind="turn", **scope):
                return turn.timestamp
        return None

    async def search_memory(
        self, *, app_name: str, user_id: str, query: str
    ) -> SearchMemoryResponse:
        """Gives a recall block's lines, which are redacted and cut to size for a prompt."""
        session = Session(id="", app_name=app_name, user_id=user_id)
        domain = resolved("domain", self._domain, session)
        context = await self._memory.context(query, domain=domain, **self._limits)
        return SearchMemoryResponse(
            memories=[
                MemoryEntry(id=line.id, content=Content(role="user", parts=[Part(text=line.text)]))
                for line in context.lines
            ]
        )


def _whose(memory: AnyMemory, domain: Any) -> Any:
    if domain is ABSENT and not is_pinned(memory):
        return lambda session: domain_of(session.app_name, session.user_id)
    return domain


class _Tool(BaseTool):
    def __init__(self, tool: CoreTool) -> None:
        super().__init__(name=tool.name, description=tool.description)
        self._tool = tool

    def _get_declaration(self) -> FunctionDeclaration:
        return FunctionDeclaration(
            name=self.name, description=self.description, parameters_json_schema=self._tool.schema
        )

    async def run_async(self, *, args: dict[str, Any], tool_context: Context) -> dict[str, str]:
        session, decision = tool_context.session, tool_context.tool_confirmation
        must_ask = self._tool.must_ask(session, args)
        if must_ask and decision is None:
            tool_context.request_confirmation(hint=f"Allow this call of {self.name}?")
            tool_context.actions.skip_summarization = True
            return {"error": "Error: this call is waiting for the user's approval."}
        approved = must_ask and decision is not None and decision.confirmed
        result = await self._tool.acall(session, args, approved)
        return {"error" if result.is_error else "result": result.text}


class _Plugin(BasePlugin):
    """It learns after a model call, since no later hook is told which agent answered."""

    def __init__(self, recaller: Recall, captures: bool) -> None:
        super().__init__("mempin")
        self._recaller, self._captures = recaller, captures

    async def before_model_callback(
        self, *, callback_context: Context, llm_request: LlmRequest
    ) -> None:
        if _is_a_tool(callback_context.get_invocation_context()):
            return
        chat = _chat_in(llm_request.contents, callback_context.session)
        changes = await self._recaller.achanges(chat)
        newest = chat.places[len(chat.up_to_user()) - 1] if chat.places else 0
        llm_request.contents = list(_changed(llm_request.contents, changes, newest))
        if changes.profile:
            llm_request.append_instructions([changes.profile])

    async def after_model_callback(
        self, *, callback_context: Context, llm_response: LlmResponse
    ) -> None:
        run, session = callback_context.get_invocation_context(), callback_context.session

        async def extract(asked: dict[str, Any]) -> str:
            assert isinstance(run.agent, LlmAgent)  # No other kind calls a model.
            model = await run.agent.canonical_model_async(callback_context)
            replies = model.generate_content_async(_request_of(model.model, asked["messages"]))
            return "".join([text_of(reply.content) async for reply in replies])

        if not (llm_response.partial or _is_a_tool(run)):
            await self._recaller.alearn(Chat(session.id, session), extract)

    async def after_run_callback(self, *, invocation_context: InvocationContext) -> None:
        session = invocation_context.session
        if self._captures and not _is_a_tool(invocation_context):
            exchanges = exchanges_of(session)
            answer = exchanges[-1].answer if exchanges else None
            await self._recaller.acapture(chat_of(exchanges, session), answer)


def _is_a_tool(run: InvocationContext) -> bool:
    """An `AgentTool` runs with its caller's plugins, and its "user" is the calling model."""
    return run._parent_invocation_id is not None


def _request_of(model: str, messages: Sequence[dict[str, str]]) -> LlmRequest:
    system, *rest = messages
    request = LlmRequest(model=model)
    request.append_instructions([system["content"]])
    for message in rest:
        role = "user" if message["role"] == "user" else "model"
        request.contents.append(Content(role=role, parts=[Part(text=message["content"])]))
    return request


def _chat_in(contents: Sequence[Content], session: Session) -> Chat:
    """Instructions and other agents' words also have the user's role, but no event of the user."""
    said = {text_of(event.content) for event in session.events if is_users(event)}
    chat = Chat(session.id, session)
    for place, content in enumerate(contents):
        parts, text = content.parts or (), text_of(content)
        if content.role == "model":
            is_call = any(part.function_call for part in parts)
            chat.add(place, "tool" if is_call else "assistant", text)
        elif text in said and not any(part.function_response for part in parts):
            chat.add(place, "user", text)
    return chat


def _changed(contents: Sequence[Content], changes: Changes, newest: int) -> Iterator[Content]:
    """Gemini refuses a call of the running turn, which starts at `newest`, with no signature."""
    for place, content in enumerate(contents):
        parts = content.parts or []
        if place < changes.reasoning_from:
            parts = [part for part in parts if not part.thought]
        if place < min(changes.reasoning_from, newest):
            parts = [part.model_copy(update={"thought_signature": None}) for part in parts]
        if place in changes.blocks:
            parts = [*parts, Part(text=changes.blocks[place])]
        if parts:
            yield content.model_copy(update={"parts": parts})
