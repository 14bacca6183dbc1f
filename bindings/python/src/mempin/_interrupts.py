"""Asks a person through a LangGraph interrupt, in the shapes of HumanInTheLoopMiddleware."""

from typing import Any, Literal

from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.constants import CONFIG_KEY_CHECKPOINTER, TASKS
from langgraph.types import interrupt
from pydantic import BaseModel, model_validator

_REASON = (
    "This call needs a person's approval. The tool asks for itself, "
    "even if HumanInTheLoopMiddleware has asked already."
)


class Decision(BaseModel, extra="forbid"):
    """A person's answer to one tool call."""

    type: Literal["approve", "reject"]
    message: str | None = None
    tool_call_id: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_batch_of_one(cls, answer: Any) -> Any:
        match answer:
            case {"decisions": [only], **rest} if not rest:
                return only
        return answer


class NamedDecision(Decision):
    """A person's answer to one of a node's several tool calls, which it must name."""

    tool_call_id: str


def decision_on(name: str, args: Any, call_id: str) -> Decision | None:
    """None where no answer could arrive, or be told from another call's."""
    config = ensure_config()
    if not config.get("configurable", {}).get(CONFIG_KEY_CHECKPOINTER):
        return None
    ids = _calls_of_task(config)
    if ids.count(call_id) > 1:
        return None

    action = {"name": name, "args": args, "description": _REASON}
    request = {"type": "tool_approval", "tool_call_id": call_id, **action}
    # The parallel calls of one task are handed its answers in whatever order they ask.
    is_alone = ids == [call_id]
    if is_alone:
        review = {"action_name": name, "allowed_decisions": ["approve", "reject"]}
        request |= {"action_requests": [action], "review_configs": [review]}
    while True:
        decision = interrupt(request, response_schema=Decision if is_alone else NamedDecision)
        if decision.tool_call_id in (None, call_id):
            return decision


def _calls_of_task(config: RunnableConfig) -> list[str | None]:
    """The ids of the tool calls that the running task was given, or none if that is unknown.

    LangGraph has no public way to ask. Should this one go, every answer must name its call.
    """
    try:
        read = config["configurable"]["__pregel_read"]
        match config["metadata"]["langgraph_path"]:
            case ("__pregel_push", int(place), *_):
                calls = read(TASKS)[place].arg
            case ("__pregel_pull", _):
                calls = [m.tool_calls for m in read("messages") if isinstance(m, AIMessage)][-1]
            case _:
                calls = []
        return [call["id"] for call in calls]
    except (AttributeError, LookupError, TypeError):
        return []
