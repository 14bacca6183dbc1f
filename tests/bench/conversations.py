"""Reads conversations whose questions name the turns that answer them."""

import json
import re
import sys
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path


@dataclass(frozen=True)
class Turn:
    ref: str
    speaker: str | None
    text: str
    timestamp: str | None


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]


@dataclass(frozen=True)
class Conversation:
    name: str
    turns: list[Turn]
    questions: list[Question]


def read_conversation(path: Path) -> Conversation:
    try:
        data = json.loads(path.read_bytes())
        turns = [
            Turn(str(turn["id"]), turn.get("speaker"), turn["text"], turn.get("timestamp"))
            for turn in data["turns"]
            if turn["text"].strip()
        ]
        questions = [
            Question(question["question"], frozenset(map(str, question["evidence"])))
            for question in data["questions"]
            if question["evidence"]
        ]
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"{path} is not a conversation ({error!r}); see docs/performance.md")
    return Conversation(path.stem, turns, questions)


def read_sets(folder: Path) -> dict[str, list[Conversation]]:
    sets: dict[str, list[Conversation]] = {}
    for path in sorted(folder.glob("*/*.json")):
        conversation = read_conversation(path)
        if conversation.turns and conversation.questions:
            sets.setdefault(path.parent.name, []).append(conversation)
    if not sets:
        sys.exit(f"{folder} holds no <set>/<conversation>.json; see docs/performance.md")
    return sets


def sentences(sets: dict[str, list[Conversation]]) -> list[Turn]:
    """Each distinct sentence of five words or more, as a turn of its own."""
    found: dict[str, Turn] = {}
    for turn in (t for each in sets.values() for conversation in each for t in conversation.turns):
        for text in re.split(r"(?<=[.?!])\s+|\s*\n\s*", turn.text):
            if len(text.split()) >= 5:
                found.setdefault(text, replace(turn, text=text))
    return list(found.values())


def repeated(turns: list[Turn], count: int) -> list[Turn]:
    source = cycle(turns)
    return [replace(next(source), ref=str(number)) for number in range(count)]


def questions_in(sets: dict[str, list[Conversation]]) -> list[str]:
    return [q.text for each in sets.values() for talk in each for q in talk.questions]


def facts_and_turns(texts: list[str], facts: int) -> list[dict[str, str]]:
    """Records to import: so many facts, and then the user's and the assistant's turns."""
    turns = [{"content": t, "speaker": ("user", "assistant")[n % 2]} for n, t in enumerate(texts)]
    return [{"content": text} for text in texts[:facts]] + turns[facts:]
