"""Memory for Google's Agent Development Kit: a memory service, a plugin and tools."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import quote
from weakref import finalize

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
from ._recall import Chat, Recall, RecallOptions, Turn
from ._values import ABSENT, Absent

with needs_extra("adk"):
    from google.adk.agents import Context, InvocationContext, LlmAgent
    from google.adk.agents.llm_agent import ToolUnion
    from google.adk.events import Event
    from google.adk.memory.base_memory_service import BaseMemoryService, SearchMemoryResponse
    from google.adk.memory.memory_entry import MemoryEntry
    from google.adk.models.llm_request import LlmRequest
    from google.adk.models.llm_response import LlmResponse
    from google.adk.plugins import BasePlugin
    from google.adk.sessions import Session
    from google.adk.tools.base_tool import BaseTool
    from google.genai.types import Content, FunctionDeclaration, Part

    from ._adk_requests import changed, chat_in, edits_in
    from ._adk_sessions import Exchange, chat_of, exchanges_of, text_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


__all__ = ["MempinMemoryService", "domain_of", "recall", "tools"]

# Capture recognises a stored message only among a thread's latest: at least this many exchanges.
_DEDUPLICATED = 500
# The earlier exchanges sent with each one, since redaction finds some secrets by what came before.
_HISTORY = 20


def domain_of(app_name: str, user_id: str) -> str:
    """The domain of one app's user. Both names are escaped, so no two pairs share one."""
    if not all(isinstance(name, str) and name.strip() for name in (app_name, user_id)):
        raise InvalidInputError("invalid_domain", "`app_name` and `user_id` must not be blank")
    return f"adk/{quote(app_name, safe='@')}/{quote(user_id, safe='@')}"


def tools(memory: AnyMemory, *, domain: DomainOf | Absent = ABSENT) -> list[ToolUnion]:
    """For `Agent(tools=...)`. With no pin, each call is pinned to its session's app and user."""
    return [_Tool(tool) for tool in tools_of(memory, _domain_or_default(memory, domain))]


def recall(
    memory: AnyMemory,
    *,
    capture: bool = False,
    learn: bool = False,
    **options: Unpack[RecallOptions],
) -> BasePlugin:
    """For `App(plugins=...)`. Adds the profile and the recall blocks to each model call."""
    options["domain"] = _domain_or_default(memory, options.get("domain", ABSENT))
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
        self._domain = _domain_or_default(memory, domain)
        if is_pinned(memory) or not callable(self._domain):
            message = "a memory service serves every user, so it takes no pin or fixed `domain`"
            raise InvalidInputError("invalid_domain", message)
        self._memory = sync_view(memory).as_async()
        self._limits: dict[str, Any] = {"limit": limit, "deadline_ms": deadline_ms}
        options = self._limits | {"domain": self._domain, "before_capture": before_capture}
        self._recaller = Recall(memory, options, RecallOptions)

    async def add_session_to_memory(self, session: Session) -> None:
        """Stores each exchange once, however often the session is added."""
        exchanges = exchanges_of(session.events)
        old = len(exchanges) - _DEDUPLICATED
        last = await self._last_stored(session) if old > 0 else None
        for at, exchange in enumerate(exchanges):
            if at < old and last and exchange.time <= last:
                continue
            chat = chat_of(exchanges[max(at - _HISTORY, 0) : at + 1], session, {})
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


def _domain_or_default(memory: AnyMemory, domain: Any) -> Any:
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


@dataclass
class _Progress:
    """What the plugin knows of one run."""

    edits: dict[str, str] | None = None
    captured: Exchange | None = None


class _Plugin(BasePlugin):
    """It learns after a model call, since no later hook is told which agent answered."""

    def __init__(self, recaller: Recall, captures: bool) -> None:
        super().__init__("mempin")
        self._recaller, self._captures = recaller, captures
        self._runs: dict[int, _Progress] = {}

    async def before_model_callback(
        self, *, callback_context: Context, llm_request: LlmRequest
    ) -> None:
        run = callback_context.get_invocation_context()
        if _is_a_tool(run):
            return
        progress = self._progress_of(run)
        if progress.edits is None:
            progress.edits = edits_in(llm_request, run)
        chat = chat_in(llm_request.contents, run.session, progress.edits)
        changes = await self._recaller.achanges(chat)
        newest = chat.places[len(chat.up_to_user()) - 1] if chat.places else 0
        llm_request.contents = list(changed(llm_request.contents, changes, newest))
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

    async def on_event_callback(
        self, *, invocation_context: InvocationContext, event: Event
    ) -> None:
        """An application may leave its loop at the answer, and the run's end then comes late."""
        run = invocation_context
        # A later plugin could still withhold the answer.
        if run.plugin_manager.plugins[-1] is self and _ends_run(event, run):
            await self._capture(run, event)

    async def after_run_callback(self, *, invocation_context: InvocationContext) -> None:
        await self._capture(invocation_context)

    async def _capture(self, run: InvocationContext, *unsaved: Event) -> None:
        if not self._captures or _is_a_tool(run) or not _reached_a_model(run):
            return
        exchanges, progress = exchanges_of([*run.session.events, *unsaved]), self._progress_of(run)
        if exchanges and exchanges[-1] != progress.captured:
            progress.captured = exchanges[-1]
            chat = chat_of(exchanges, run.session, progress.edits or {})
            await self._recaller.acapture(chat, exchanges[-1].answer)

    def _progress_of(self, run: InvocationContext) -> _Progress:
        """By the identity of its count of calls, which every copy of a run's context shares."""
        count = run._invocation_cost_manager
        if id(count) not in self._runs:
            self._runs[id(count)] = _Progress()
            finalize(count, self._runs.pop, id(count))
        return self._runs[id(count)]


def _reached_a_model(run: InvocationContext) -> bool:
    """Not if a guard answered. `after_model_callback` cannot tell, as a plugin may cut it short."""
    is_live = run.live_request_queue is not None
    return is_live or run._invocation_cost_manager._number_of_llm_calls > 0


def _ends_run(event: Event, run: InvocationContext) -> bool:
    """The final response of a workflow's step, or of a task, may be only a draft."""
    if not (event.is_final_response() and isinstance(run.agent, LlmAgent)):
        return False
    agent = run.agent.root_agent.find_agent(event.author)
    while isinstance(agent, LlmAgent) and agent.mode in (None, "chat"):
        if agent.parent_agent is None:
            return True
        agent = agent.parent_agent
    return False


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
