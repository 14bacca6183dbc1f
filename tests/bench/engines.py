"""The two stores that are compared: mempin, through its public ABI, and SQLite's FTS5."""

import ctypes
import json
import re
import sqlite3
from collections.abc import Callable, Sequence
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from conversations import Turn

LIBRARY = Path(__file__).resolve().parents[2] / "build" / "libmempin.so"
HITS = 10
Embed = Callable[[list[str]], list[list[float]]]
SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "client_new": (c_void_p, [c_char_p, c_size_t, POINTER(c_void_p)]),
    "client_free": (None, [c_void_p]),
    "queue_new": (c_void_p, []),
    "queue_free": (None, [c_void_p]),
    "submit": (c_uint64, [c_void_p, c_void_p, c_char_p, c_size_t]),
    "feed": (None, [c_void_p, c_uint64, c_char_p, c_size_t]),
    "wait": (c_void_p, [c_void_p, c_int]),
    "event_json": (c_char_p, [c_void_p]),
    "event_free": (None, [c_void_p]),
}
STOP_WORDS = re.compile(
    "a|about|after|all|also|am|an|and|any|are|as|at|be|been|before|being|between|both|but|by|can|"
    "could|d|did|do|does|during|for|from|had|has|have|he|her|him|his|how|i|if|in|into|is|it|its|"
    "ll|m|many|me|might|more|most|much|my|no|not|of|on|only|or|other|our|out|over|re|s|she|should|"
    "so|some|t|than|that|the|their|them|then|there|these|they|this|those|through|to|up|us|ve|was|"
    "we|were|what|when|where|which|while|who|whom|why|will|with|would|you|your"
)


class Mempin:
    def __init__(self, path: Path, embed: Embed | None = None, **settings: object) -> None:
        self.embed = embed
        # A local model needs no `reindex`.
        self.embeds = isinstance(settings.get("embedder"), dict)
        self.abi = ctypes.CDLL(str(LIBRARY))
        for name, signature in SIGNATURES.items():
            function = getattr(self.abi, f"mempin_{name}")
            function.restype, function.argtypes = signature
        options = json.dumps({"path": str(path), **settings}).encode()
        refusal = c_void_p()
        self.client = self.abi.mempin_client_new(options, len(options), byref(refusal))
        if not self.client:
            self._take(refusal)
        self.queue = self.abi.mempin_queue_new()

    def _take(self, event: object) -> Any:
        reply = json.loads(self.abi.mempin_event_json(event))
        self.abi.mempin_event_free(event)
        if "error" in reply:
            raise RuntimeError(reply["error"]["message"])
        return reply

    def call(self, operation: str, **args: object) -> Any:
        request = json.dumps({"op": operation, "args": args}).encode()
        if not (call := self.abi.mempin_submit(self.queue, self.client, request, len(request))):
            raise MemoryError
        while (asked := (reply := self._next()).get("embed")) and self.embed:
            answer = {"request": asked["request"], "vectors": self.embed(asked["texts"])}
            text = json.dumps(answer).encode()
            self.abi.mempin_feed(self.queue, call, text, len(text))
        return reply["result"]

    def _next(self) -> Any:
        while not (event := self.abi.mempin_wait(self.queue, -1)):
            pass  # A signal ended the wait.
        return self._take(event)

    def add(self, domain: int, turns: Sequence[Turn]) -> None:
        items = [
            {"ref": t.ref, "speaker": t.speaker, "content": t.text, "timestamp": t.timestamp}
            for t in turns
        ]
        self.call("import", domain=domain, items=items)
        if self.embeds:
            self.call("reindex", domain=domain)

    def hits(self, domain: int, query: str, **filters: object) -> list[dict[str, Any]]:
        result = self.call("search", domain=domain, query=query, limit=HITS, **filters)
        if result["degraded"]:
            raise RuntimeError("the embedder failed, so a search went by words only")
        return list(result["items"])

    def search(self, domain: int, query: str) -> list[str]:
        return [hit.get("ref", "") for hit in self.hits(domain, query)]

    def write(self, domain: int, turn: Turn) -> None:
        self.call("write", domain=domain, speaker=turn.speaker, content=turn.text)

    def rate(self, domain: int, ids: list[str], outcome: float) -> None:
        if ids:
            self.call("feedback", domain=domain, ids=ids, outcome=outcome)

    def close(self) -> None:
        self.call("close")
        self.abi.mempin_queue_free(self.queue)
        self.abi.mempin_client_free(self.client)


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def telling_words(query: str) -> list[str]:
    words = dict.fromkeys(words_of(query))
    return [word for word in words if not STOP_WORDS.fullmatch(word)] or list(words)


class Fts5:
    """Porter stems and bm25(), over speaker and text, with stop words left out of the query.

    Each domain has a table of its own, which is the best case for both its scores and its speed.
    """

    def __init__(self, path: Path) -> None:
        self.db = sqlite3.connect(path)
        self.db.executescript("PRAGMA journal_mode = WAL; PRAGMA cache_size = -32768")

    def add(self, domain: int, turns: Sequence[Turn]) -> None:
        with self.db:
            self.db.execute(
                f"CREATE VIRTUAL TABLE IF NOT EXISTS d{domain} USING fts5"
                "(ref UNINDEXED, timestamp UNINDEXED, speaker, text, tokenize = 'porter unicode61')"
            )
            self.db.executemany(
                f"INSERT INTO d{domain} VALUES (?, ?, ?, ?)",
                ((t.ref, t.timestamp, t.speaker, t.text) for t in turns),
            )

    def write(self, domain: int, turn: Turn) -> None:
        self.add(domain, [turn])

    def search(self, domain: int, query: str) -> list[str]:
        table = f"d{domain}"
        # Ranking bare rowids and then fetching ten rows is quicker than ORDER BY rank.
        rows = self.db.execute(
            f"SELECT ref, text FROM (SELECT rowid AS id, bm25({table}) AS score FROM {table}"
            f" WHERE {table} MATCH ? ORDER BY score LIMIT {HITS}) AS best"
            f" CROSS JOIN {table} ON {table}.rowid = best.id ORDER BY score",
            [" OR ".join(f'"{word}"' for word in telling_words(query)) or '""'],
        )
        return [ref for ref, _ in rows]

    def close(self) -> None:
        self.db.close()


Engine = Mempin | Fts5
ENGINES: list[type[Engine]] = [Fts5, Mempin]
