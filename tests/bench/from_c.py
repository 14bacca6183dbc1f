"""Stores that many users share, whose searches and writes are made and timed by from_c.c."""

import ctypes
import json
import sqlite3
import subprocess
from collections.abc import Callable, Sequence
from ctypes import byref, c_char_p, c_double, c_size_t, c_void_p
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from conversations import Turn
from engines import HITS, LIBRARY, Mempin, telling_words, words_of

HERE = Path(__file__).resolve().parent
Searches = Sequence[tuple[int, str]]
Writes = Sequence[tuple[int, Turn]]


@cache
def timer() -> ctypes.CDLL:
    with TemporaryDirectory() as folder:
        built = Path(folder, "from_c.so")
        include = HERE.parents[1] / "core/include"
        flags = ["-O2", "-shared", "-fPIC", f"-I{include}", f"-Wl,-rpath,{LIBRARY.parent}"]
        sources = [str(HERE / "from_c.c"), str(LIBRARY), "-lsqlite3"]
        subprocess.run(["cc", *flags, *sources, "-o", str(built)], check=True)
        library = ctypes.CDLL(str(built))
    library.time_requests.restype = library.time_statements.restype = ctypes.c_bool
    return library


def run(function: Callable[..., bool], *first: object, texts: list[str], calls: int) -> list[float]:
    times = (c_double * calls)()
    encoded = (c_char_p * len(texts))(*(text.encode() for text in texts))
    if not function(*first, encoded, c_size_t(calls), times):
        raise RuntimeError("a call failed")
    return list(times)


class SharedMempin(Mempin):
    def _time(self, operation: str, calls: list[dict[str, object]]) -> list[float]:
        texts = [json.dumps({"op": operation, "args": args}) for args in calls]
        handles = c_void_p(self.queue), c_void_p(self.client)
        return run(timer().time_requests, *handles, texts=texts, calls=len(calls))

    def time_searches(self, calls: Searches) -> list[float]:
        return self._time("search", [{"domain": d, "query": q, "limit": HITS} for d, q in calls])

    def time_writes(self, calls: Writes) -> list[float]:
        return self._time(
            "write", [{"domain": d, "speaker": t.speaker, "content": t.text} for d, t in calls]
        )


class SharedFts5:
    """One table for all domains, in which each word starts with its domain's number."""

    SETTINGS = (
        "PRAGMA journal_mode = WAL; PRAGMA cache_size = -32768; PRAGMA synchronous = FULL;"
        "CREATE VIRTUAL TABLE IF NOT EXISTS turn USING fts5"
        "(ref UNINDEXED, text UNINDEXED, words, tokenize = 'porter unicode61')"
    )
    INSERT = "INSERT INTO turn VALUES (?, ?, ?)"
    SELECT = (
        "SELECT ref, text FROM (SELECT rowid AS id, bm25(turn) AS score FROM turn"
        f" WHERE turn MATCH ? ORDER BY score LIMIT {HITS}) AS best"
        " CROSS JOIN turn ON turn.rowid = best.id ORDER BY score"
    )

    def __init__(self, path: Path) -> None:
        self.filler = sqlite3.connect(path)
        self.filler.executescript(self.SETTINGS)
        self.db = c_void_p()
        timer().sqlite3_open(bytes(path), byref(self.db))
        if timer().sqlite3_exec(self.db, self.SETTINGS.encode(), None, None, None):
            raise RuntimeError("the system's SQLite could not open the FTS5 table")

    @staticmethod
    def _row(domain: int, turn: Turn) -> tuple[str, str, str]:
        prefix = f" d{domain}x"
        return turn.ref, turn.text, prefix + prefix.join(words_of(f"{turn.speaker} {turn.text}"))

    def add(self, domain: int, turns: Sequence[Turn]) -> None:
        with self.filler:
            self.filler.executemany(self.INSERT, (self._row(domain, turn) for turn in turns))

    def _time(self, sql: str, values: list[str], calls: int) -> list[float]:
        return run(timer().time_statements, self.db, sql.encode(), texts=values, calls=calls)

    def time_searches(self, calls: Searches) -> list[float]:
        queries = [" OR ".join(f'"d{d}x{word}"' for word in telling_words(q)) for d, q in calls]
        return self._time(self.SELECT, queries, len(calls))

    def time_writes(self, calls: Writes) -> list[float]:
        return self._time(self.INSERT, [v for call in calls for v in self._row(*call)], len(calls))

    def close(self) -> None:
        timer().sqlite3_close(self.db)
        self.filler.close()
