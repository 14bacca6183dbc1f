"""What was said in a session of Google's ADK, apart from all else that its events hold."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timezone

from google.adk.events import Event
from google.adk.sessions import Session
from google.genai.types import Content

from ._recall import Chat


@dataclass
class Exchange:
    """The user's messages since an answer, and the last thing that any agent said to them."""

    asked: list[Event] = field(default_factory=list)
    answer: str = ""

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.asked[-1].timestamp, timezone.utc)


def text_of(content: Content | None) -> str:
    parts = content.parts if content else None
    return "\n".join(part.text for part in parts or () if part.text and not part.thought)


def is_users(event: Event) -> bool:
    """ADK also gives the author "user" to a tool's result and to a workflow node's input."""
    is_said = event.content and not (event.get_function_responses() or event.node_info.path)
    return event.author == "user" and bool(is_said)


def _answer_in(event: Event) -> str:
    """The words that announce a call to a tool are no answer."""
    is_answer = event.author != "user" and not (event.partial or event.get_function_calls())
    return text_of(event.content) if is_answer else ""


def _without_rewound(events: Iterable[Event]) -> list[Event]:
    kept: list[Event] = []
    for event in events:
        if undone := event.actions.rewind_before_invocation_id:
            starts = (at for at, each in enumerate(kept) if each.invocation_id == undone)
            del kept[next(starts, len(kept)) :]
        else:
            kept.append(event)
    return kept


def said_in(session: Session) -> list[str]:
    return [text_of(event.content) for event in _without_rewound(session.events) if is_users(event)]


def exchanges_of(events: Iterable[Event]) -> list[Exchange]:
    exchanges: list[Exchange] = []
    previous = None
    for event in _without_rewound(events):
        # A message that is sent again after a failure keeps its first id, which may be stored.
        if is_users(event) and event.content != previous:
            if not exchanges or exchanges[-1].answer:
                exchanges.append(Exchange())
            exchanges[-1].asked.append(event)
        elif exchanges and (answer := _answer_in(event)):
            exchanges[-1].answer = answer
        previous = event.content or previous
    return exchanges


def chat_of(exchanges: Iterable[Exchange], session: Session, edits: Mapping[str, str]) -> Chat:
    """With the events' ids, by which capture knows a message that it has seen.

    `edits` has what plugins made of the user's texts. What one only added is not the user's.
    """
    chat = Chat(session.id, session)
    for exchange in exchanges:
        for event in exchange.asked:
            text = text_of(event.content)
            shown = edits.get(text, text)
            chat.ids[len(chat.turns)] = event.id
            chat.add(len(chat.turns), "user", text if text in shown else shown)
        chat.add(len(chat.turns), "assistant", exchange.answer)
    return chat
