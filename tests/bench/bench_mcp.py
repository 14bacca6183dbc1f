"""Searches and writes over MCP on stdio, in one large store, beside the reference memory server."""

import argparse
import json
import subprocess
from collections import Counter
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from conversations import read_sets, sentences
from engines import telling_words
from mcp_peers import PROGRAM, REFERENCE, Stdio

CALLS = 60
IN_A_ROW = 10
Call = tuple[str, dict[str, object]]


def entity(number: int, text: str) -> dict[str, object]:
    return {"name": f"m{number}", "entityType": "fact", "observations": [text]}


def fill(home: Path, texts: list[str]) -> None:
    lines = (json.dumps({"type": "entity", **entity(*each)}) for each in enumerate(texts))
    (home / "memory.jsonl").write_text("\n".join(lines))
    subprocess.run(
        [PROGRAM, "--path", home / "store.db", "import", "-"],
        input="\n".join(json.dumps({"content": text}) for text in texts).encode(),
        stdout=subprocess.DEVNULL,
        check=True,
    )


def milliseconds(server: Stdio, call: Call) -> float:
    began = perf_counter()
    server.request("tools/call", name=call[0], arguments=call[1])
    return (perf_counter() - began) * 1000


def compare(name: str, servers: list[Stdio], calls: list[list[Call]]) -> None:
    """The two take turns, so that a busy machine slows both alike."""
    times: list[list[float]] = [[] for _ in servers]
    for first in range(0, CALLS, IN_A_ROW):
        for server, own_calls, taken in zip(servers, calls, times, strict=True):
            taken += [milliseconds(server, call) for call in own_calls[first : first + IN_A_ROW]]
    peer, own = map(median, times)
    print(f"{name:<16}{peer:>14.1f}{own:>8.2f}{peer / own:>8.0f}")


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench mcp", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds <set>/<conversation>.json")
    parser.add_argument("--memories", type=int, default=50_000, help="default: %(default)s")
    args = parser.parse_args()
    texts = [turn.text for turn in sentences(read_sets(args.folder))]
    # A fact that is stored twice counts once, so pairs of sentences make up the number.
    pairs = (f"{a} {b}" for a, b in zip(texts, reversed(texts), strict=True))
    texts += islice(pairs, max(0, args.memories + CALLS - len(texts)))
    stored, later = texts[:-CALLS][: args.memories], texts[-CALLS:]
    # The peer gives every memory that holds the query, so a common word would be unfair to it.
    counts = Counter(word for text in stored for word in telling_words(text) if len(word) > 5)
    words = [word for word, count in counts.items() if 10 <= count <= 50][:CALLS]

    with TemporaryDirectory() as folder:
        home = Path(folder)
        fill(home, stored)
        with Stdio(REFERENCE, home) as peer, Stdio("mempin", home) as own:
            print(f"{len(stored):,} memories\n{'p50, ms':<16}{'server-memory':>14}{'mempin':>8}")
            searches: list[list[Call]] = [
                [(tool, {"query": word}) for word in words]
                for tool in ("search_nodes", "memory_read")
            ]
            compare("search", [peer, own], searches)
            writes: list[list[Call]] = [
                [("create_entities", {"entities": [entity(~i, t)]}) for i, t in enumerate(later)],
                [("memory_write", {"content": text}) for text in later],
            ]
            compare("write", [peer, own], writes)


if __name__ == "__main__":
    main()
