"""Finds the user's messages in a model request of Google's ADK, and adds the blocks to them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from google.adk.agents import InvocationContext
from google.adk.models.llm_request import LlmRequest
from google.adk.sessions import Session
from google.genai.types import Content, Part

from ._adk_sessions import is_users, said_in, text_of
from ._recall import Changes, Chat

_OTHER_AGENTS = "For context:"


def _may_be_users(content: Content) -> bool:
    is_result = any(part.function_response for part in content.parts or ())
    return content.role != "model" and not is_result


def edits_in(request: LlmRequest, run: InvocationContext) -> dict[str, str]:
    """What earlier plugins have made of the user's texts, in a run's first request.

    A request has no ids, so a text that it lacks is paired with the unknown one in its place.
    """
    said = said_in(run.session)
    others = [
        *(event.content for event in run.session.events if not is_users(event)),
        *request._transient_user_contents,
        *((run.run_config and run.run_config.model_input_context) or ()),
    ]
    known = {*map(text_of, others)} - {*said}
    contents = request.contents[request._static_instruction_prefix_end_index :]
    texts = [text_of(content) for content in contents if _may_be_users(content)]
    missing = {*said} - {*texts}
    edits = {}
    for text in reversed(texts):
        if not said or text in known or text.startswith(_OTHER_AGENTS):
            continue
        if said[-1] in missing:
            edits[said.pop()] = text
        elif said[-1] == text:
            said.pop()
    return edits


def chat_in(contents: Sequence[Content], session: Session, edits: Mapping[str, str]) -> Chat:
    """Instructions and other agents' words also have the user's role, but no event of the user."""
    said = {*said_in(session), *edits.values()}
    chat = Chat(session.id, session)
    for place, content in enumerate(contents):
        text = text_of(content)
        if content.role == "model":
            is_call = any(part.function_call for part in content.parts or ())
            chat.add(place, "tool" if is_call else "assistant", text)
        elif text in said and _may_be_users(content):
            chat.add(place, "user", text)
    return chat


def changed(contents: Sequence[Content], changes: Changes, newest: int) -> Iterator[Content]:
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
