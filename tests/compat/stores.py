"""What the maker of a format's stores and their test have in common."""

import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from abi import Client, Json
from loopback import Request, Server, answer

# No memory holds the first words, so only a stored vector can find the second.
SYNONYMS = {"beverage": "tea", "ide": "helix"}
DIMENSIONS = 64

# How well a memory matches, and what stands for a place in a list, are not part of a format.
UNPROMISED = {"score", "next_cursor", "path", "bytes", "engine", "journal", "format"}


def vector_of(text: str) -> list[int]:
    vector = [0] * DIMENSIONS
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(SYNONYMS.get(word, word).encode()) % DIMENSIONS] += 1
    return vector


@contextmanager
def embedder() -> Iterator[tuple[Json, list[str]]]:
    """Gives the option, and the texts that have been embedded so far."""
    seen: list[str] = []

    def reply(request: Request) -> None:
        seen.extend(texts := json.loads(request.body)["input"])
        data = [{"index": i, "embedding": vector_of(text)} for i, text in enumerate(texts)]
        request.peer.sendall(answer(json.dumps({"data": data}).encode()))

    server = Server(reply)
    try:
        yield {"url": server.url, "model": "word-counts"}, seen
    finally:
        server.stop()


@contextmanager
def extractor(facts: list[Json]) -> Iterator[Json]:
    """Gives the option, for a model that always proposes these."""
    choice = {"message": {"content": json.dumps({"facts": facts})}}
    server = Server(answer(json.dumps({"choices": [choice]}).encode()))
    try:
        yield {"url": server.url, "model": "any"}
    finally:
        server.stop()


def perform(store: Json, step: Json) -> Json:
    """A step is a request, with the options of its client under `as`."""
    client = Client(store | step["as"])
    try:
        return client.call({"op": step["op"], "args": step["args"]})
    finally:
        client.close()


def without(keys: set[str], value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without(keys, part) for key, part in value.items() if key not in keys}
    return [without(keys, item) for item in value] if isinstance(value, list) else value


def cut_to(recorded: Any, value: Any) -> Any:
    """`value` with only the fields that `recorded` has, since a later version may add others."""
    if isinstance(recorded, dict) and isinstance(value, dict) and recorded.keys() <= value.keys():
        return {key: cut_to(part, value[key]) for key, part in recorded.items()}
    if isinstance(recorded, list) and isinstance(value, list) and len(recorded) == len(value):
        return list(map(cut_to, recorded, value))
    return value
