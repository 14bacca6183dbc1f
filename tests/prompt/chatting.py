"""Chats, and an extractor that answers from a script."""

import json
from collections.abc import Sequence
from typing import Any

import mempin

Json = dict[str, Any]


def messages(*texts: str) -> list[Any]:
    """The user's and the assistant's, by turns."""
    return [{"role": ("user", "assistant")[i % 2], "text": text} for i, text in enumerate(texts)]


def say(memory: mempin.Memory, text: str, answer: str = "Noted.", **where: Any) -> None:
    """A chat of one exchange."""
    memory.capture(messages(text), answer=answer, **{"thread": text[:40], **where})


def block(memory: mempin.Memory, *texts: str, **options: Any) -> str:
    return memory.context(messages=messages(*texts), **options).text


def facts(memory: mempin.Memory) -> list[str]:
    return sorted(item.content for item in memory.recent(kind="fact", limit=100))


def fact(quote: str, text: str, **more: object) -> Json:
    return {"quote": quote, "text": text, "standing": False, "replaces": [], "expires": None} | more


def asked(request: Json) -> Json:
    return dict(json.loads(request["messages"][-1]["content"]))


class Extractor:
    """Proposes each fact whose quote is in the turns. It takes `replaces` as texts."""

    def __init__(self, *script: Json, retracts: Sequence[tuple[str, str]] = ()) -> None:
        self.script, self.retracts = script, retracts
        self.requests: list[Json] = []

    def __call__(self, request: Json) -> Json:
        self.requests.append(request)
        said = "\n".join(turn["text"] for turn in asked(request)["turns"])
        known = {each["text"]: each["n"] for each in asked(request)["known"]}
        return {
            "facts": [
                each | {"replaces": [known[text] for text in each["replaces"] if text in known]}
                for each in self.script
                if each["quote"] in said
            ],
            "retracts": [
                {"n": known[text], "quote": quote} for quote, text in self.retracts if quote in said
            ],
        }

    def complete(self, body: Json) -> tuple[int, Json]:
        """As a chat completions endpoint."""
        return completion(json.dumps(self(body)))


def completion(content: str | None, reason: str = "stop", **more: object) -> tuple[int, Json]:
    return 200, {"choices": [{"finish_reason": reason, "message": {"content": content, **more}}]}


LYON = fact("I live in Lyon", "Lives in Lyon.", standing=True)
PORTO = fact("we moved to Porto", "Lives in Porto.", replaces=["Lives in Lyon."])
