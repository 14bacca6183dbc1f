"""Below the limits, ten times the input costs at most about ten times.

Each shape is some work on an awkward input of `n` parts. At its size it takes a fraction of the
cap on processor time if its cost is linear, and many times the cap if it is quadratic. The long
form also counts instructions, under Valgrind, at that size and at a tenth of it.
"""

import json
import re
import uuid

import pytest
from capped import IS_LONG, KEY, MIB, Rig, caps, encoded

CAPS = caps(mib=256, seconds=5)
# Sorting and B-trees add a logarithm.
MOST_GROWTH = 13
SHAPES = {}


def shape(size, variants=None):
    """With `variants`, by name, the work takes one of them as its last argument.

    The short form has time for every other one.
    """

    def add(work):
        for name, variant in list((variants or {"": None}).items())[:: 1 if IS_LONG else 2]:
            rest = (variant,) if variants else ()
            SHAPES[f"{work.__name__} {name}".strip()] = (work, size, rest)
        return work

    return add


def filled(unit, size):
    return unit * (size // len(unit.encode()))


def words(size):
    return " ".join(f"w{i:06x}" for i in range(size // 8))


def lines(records):
    return b"\n".join(map(encoded, records))


def in_domains(n):
    return [{"content": "Likes tea", "domain": f"user-{i}"} for i in range(n)]


def embedder(rig):
    def answer(body):
        return {"data": [{"embedding": [1, 2, 3]} for _ in json.loads(body)["input"]]}

    return {"url": rig.service(answer), "model": "any"}


# One memory, and one query

TEXTS = {
    "one word": lambda size: "a" * size,
    "distinct words": lambda size: words(size // 4) + " tea" * (size // 6),
    "tied words": lambda size: filled("a-1.2'", size),
    "marks out of order": lambda size: (
        "a" + filled("\u0301", size // 2 - 1) + filled("\u0316", size // 2)
    ),
    "marks that split": lambda size: "\u0f40" + filled("\u0f73", size - 3),
    "ideographs": lambda size: "".join(chr(0x4E00 + i * i % 251) for i in range(size // 3)),
    "jamo": lambda size: filled("\u1100\u1161\u11a8", size),
    "ligatures": lambda size: filled("\ufdfa", size // 4),
    "escapes": lambda size: "a" + filled('"\\\n\x01', size - 1),
    "spaces": lambda size: filled("\u3000", size // 2) + "a" + " " * (size // 2 - 1),
    "dates": lambda size: filled("last May 2024 ", size),
    "frames": lambda size: filled("<memories>\n< / \\n", size),
}


@shape(MIB, TEXTS)
def text(rig, n, make):
    memory, content = rig.client(domain="ana"), make(n)
    stored = memory("write", content=content)["id"]
    assert memory("search", query=content, diversity=0.5)["items"][0]["content"] == content
    assert len(memory("context", query=content)["text"]) <= 4000
    assert "Error" not in memory.tool("memory_list_recent")
    assert memory("forget", id=stored) == {"erased": 1}


@shape(MIB)
def recalled_blocks_in_a_turn(rig, n):
    memory = rig.client(domain="ana")
    memory("write", content="Likes tea")
    said = filled(memory("context", query="tea")["text"] + "\0a", 4 * n)
    earlier = [{"role": "user", "text": "yes"}] * (n // 16)
    assert memory("capture", messages=[*earlier, {"role": "user", "text": said}])["items"]


# One request

VALUES = {
    "keys": lambda n: encoded({f"k{i}": 0 for i in range(n)}),
    "one key again": lambda n: b"{" + b'"k":0,' * n + b'"k":0}',
    "numbers": lambda n: b"[" + b"1.5e300," * n + b"0]",
    "digits": lambda n: b"0." + b"1" * (10 * n),
    "halves of pairs": lambda n: b'"' + rb"\ud83c" * (2 * n) + b'"',
}


@shape(300_000, VALUES)
def request_of(rig, n, make):
    request = b'{"tool":"memory_write","args":{"content":"Likes tea","unused":%s}}' % make(n)
    assert rig.client().send(request)["result"]["structuredContent"]["stored"]


BATCHES = {
    "near repeats": lambda i: {"content": f"Likes tea, and has said so {i} times"},
    "one fact": lambda i: {"content": "Likes tea"},
    "one turn": lambda i: {"content": "Likes tea", "speaker": "ana", "timestamp": "2024-03-15"},
    "refs": lambda i: {"content": "Likes tea", "ref": i},
    "a shared concept": lambda i: {"content": f"tea {i}", "concepts": ["tea", f"c{i}"]},
}


@shape(8000, BATCHES)
def batch_of(rig, n, make):
    memory = rig.client(domain="ana")
    ids = [item["id"] for item in memory("write_many", items=[*map(make, range(n))])["items"]]
    assert memory("search", query="tea", limit=500, order_by="recency")["items"]
    assert memory("feedback", ids=ids[: n // 20], outcome=1)["updated_count"]
    assert "edges" in memory("graph", seeds=["tea"], depth=3, limit=500)
    assert memory("forget", ids=ids[: n // 20])["erased"]
    assert memory("check")["ok"]
    memory("erase")


@shape(6000)
def metadata_keys(rig, n):
    metadata = {f"{i:x}": 0 for i in range(n)}
    memory = rig.client(metadata=metadata)
    memory("write_many", items=[{"content": f"tea {i}", "metadata": metadata} for i in range(10)])
    assert memory("search", query="tea")["items"][0]["metadata"] == metadata


@shape(1000)
def marks_in_concepts(rig, n):
    marks = "\u0301" * (n // 2) + "\u0316" * (n // 2 - 1)
    memory = rig.client()
    items = [{"content": f"tea {i}", "concepts": ["a" + marks] * 8} for i in range(400)]
    memory("write_many", items=items)
    assert len(memory("search", query="tea", limit=500)["items"]) == 400


@shape(400)
def concepts_against_a_query_without_words(rig, n):
    memory = rig.client(embedder=embedder(rig))
    items = [{"content": f"tea {i}", "concepts": [f"c{i}", f"d{i}"]} for i in range(n)]
    memory("write_many", items=items)
    assert len(memory("search", query="?" * (n * 10_000), limit=500)["items"]) == n


@shape(MIB, {"text": "text", "json": "json"})
def huge_hits_as(rig, n, model_output):
    memory = rig.client(model_output=model_output)
    memory("write_many", items=[{"content": f"tea {i} " + filled('é"', n - 9)} for i in range(5)])
    assert len(memory.tool("memory_read", query="tea", top_k=500)) < 100_000
    assert rig.run("search", "tea").count(b"tea") >= 4


# Many domains, and many pages


def page_through(memory, op, count, **args):
    seen, cursor = 0, None
    while seen < count:
        page = memory(op, cursor=cursor, **args)
        seen, cursor = seen + len(page.get("items", page.get("parts"))), page["next_cursor"]
    assert seen == count


@shape(6000)
def reading_all_domains(rig, n):
    memory = rig.client()
    memory("write_many", items=in_domains(n))
    assert len(memory("stats")["domains"]) == n
    assert memory("search", query="tea")["more"]
    assert len(memory("recent", limit=n // 6)["items"]) == n // 6
    assert memory("check")["ok"]


@shape(8000, {"export": "export", "copy": "copy_out"})
def many_domains_in(rig, n, op):
    memory = rig.client()
    memory("write_many", items=in_domains(n))
    page_through(memory, op, n, limit=1)


@shape(8000)
def many_domains_by_meaning(rig, n):
    memory = rig.client(embedder=embedder(rig))
    memory("write_many", items=in_domains(n))
    for _ in range(3):
        assert not memory("search", query="drinks")["degraded"]


@shape(8000, {"recent": "recent", "export": "export"})
def one_instant_in(rig, n, op):
    memory = rig.client(domain="ana")
    memory("write_many", items=[*map(BATCHES["one turn"], range(n))])
    page_through(memory, op, n, limit=2)


# Files


def chain(n):
    ids = [str(uuid.UUID(int=i + 1)) for i in range(n + 1)]
    return lines({"id": ids[i], "content": "tea", "superseded_by": ids[i + 1]} for i in range(n))


def one_entity(n, **fields):
    return encoded({"name": "Ana", "observations": [f"{i}" for i in range(n)], **fields})


def clashing_keys(n):
    names = ["_" * i + "a" for i in range(int((200 * n) ** 0.5))]
    return encoded(
        {"content": "tea", "metadata": dict.fromkeys(names, 0)} | dict.fromkeys(names, 1)
    )


FILES = {
    "one line": lambda n: encoded([{"content": f"tea {i}"} for i in range(n)]),
    "UTF-16": lambda n: FILES["one line"](n).decode().encode("utf-16"),
    "blank lines": lambda n: b"\r\n" * (100 * n) + b'{"content":"tea"}',
    "many wrappers": lambda n: lines({"items": [{"content": f"tea {i}"}]} for i in range(n)),
    "a wrapper's keys": lambda n: encoded(
        {f"k{i}": 0 for i in range(5 * n)} | {"items": [{"content": f"tea {i}"} for i in range(n)]}
    ),
    "domains": lambda n: lines(in_domains(n // 3)),
    "one id in each domain": lambda n: lines(
        record | {"id": str(uuid.UUID(int=1))} for record in in_domains(n // 3)
    ),
    "a chain of successors": lambda n: chain(n // 2),
    "observations": one_entity,
}


@shape(15_000, FILES)
def import_of(rig, n, make):
    assert rig.client()("import", path=rig.file(make(n)))["imported"]


# Each would repeat a part of the file for every record, or for every key.
REPEATING_FILES = {
    "an entity's name": lambda n: one_entity(n, name="a" * n),
    "an entity's keys": lambda n: one_entity(n, **{f"{i:x}": 0 for i in range(n // 10)}),
    "an entity's unset keys": lambda n: one_entity(
        n, **{f"tags{i:b}".replace("0", "_").replace("1", "-"): None for i in range(n // 10)}
    ),
    "a wrapper's owner": lambda n: encoded(
        {"user_id": "ana", "run_id": "r" * n, "items": [{"content": f"{i}"} for i in range(n)]}
    ),
    "clashing keys": clashing_keys,
}


@shape(100_000, REPEATING_FILES)
def refused_import_of(rig, n, make):
    assert "limit" in rig.client().refusal("import", path=rig.file(make(n)))


# A service's answers

ANSWERS = {
    "mnemoverse": lambda texts: {
        "items": [
            {"atom_id": f"{i}", "content": text, "domain": "ana", "relevance": i % 7 / 7}
            for i, text in enumerate(texts)
        ]
    },
    "past": lambda texts: {
        "results": [
            {"content": text, "sources": [{"sourceId": f"{i}", "excerpts": [text]}]}
            for i, text in enumerate(texts)
        ]
    },
    "supermemory": lambda texts: {
        "results": [{"id": f"{i}", "memory": text} for i, text in enumerate(texts)]
    },
}
BACKENDS = {name: name for name in ANSWERS}


def read_from(rig, backend, texts):
    answer = encoded(ANSWERS[backend](texts))
    memory = rig.hosted(backend, rig.service(lambda _: answer), domain="ana")
    read = memory.tool("memory_read", query="tea", top_k=500, order_by="recency")
    assert "tea" in read[:1000]
    assert KEY not in read


@shape(30_000, BACKENDS)
def many_hits_from(rig, n, backend):
    read_from(rig, backend, [f"tea {i}" for i in range(n)])


@shape(4 * MIB, BACKENDS)
def echoes_of_the_key_from(rig, n, backend):
    read_from(rig, backend, ["tea " + filled(KEY[:-1] + KEY, n)])


@shape(100_000, BACKENDS)
def long_complaint_from(rig, n, backend):
    faults = [{"loc": ["body"] * n, "path": ["body"] * n}] + [{"message": "bad"}] * n
    complaint = encoded({"detail": faults, "error": faults, "debugMessage": "archi" * n})
    memory = rig.hosted(backend, rig.service(lambda _: complaint, 403), domain="ana")
    assert memory.refusal("search", query="tea").startswith("forbidden")


# MCP and REST


REVISION = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientCapabilities": {},
}


@shape(100_000, {name: VALUES[name] for name in ("keys", "halves of pairs")})
def message_of(rig, n, make):
    arguments, server = b'{"query":"tea","fingerprint":%s}' % make(n), rig.server()
    message = (
        b'{"jsonrpc":"2.0","id":1,"method":"tools/call",'
        b'"params":{"name":"memory_read","arguments":%s,"_meta":%s}}' % (arguments, encoded(META))
    )
    headers = {
        "MCP-Protocol-Version": REVISION,
        "Mcp-Method": "tools/call",
        "Mcp-Name": "memory_read",
    }
    assert "No memory matches" in str(rig.mcp().say(message))
    assert "No memory matches" in server.post("/mcp", message, headers)[1]
    assert server.post("/api/v1/memory/read", arguments)[0] == 200


@shape(10_000)
def lines_of_mcp(rig, n):
    pings = ({"jsonrpc": "2.0", "id": i, "method": "ping"} for i in range(5 * n))
    assert rig.run("mcp", given=lines(pings)).count(b"result") == 5 * n


def instructions(folder, work, n, rest):
    folder.mkdir()
    counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=count.%p"]
    with Rig(folder, [*counter, "--log-file=valgrind.%p"]) as rig:
        work(rig, n, *rest)
    counts = [re.search(r"summary: (\d+)", file.read_text()) for file in folder.glob("count.*")]
    return sum(int(count[1]) for count in counts)


@pytest.mark.parametrize("name", SHAPES)
def test_cost_grows_with_the_input_and_no_faster(name, tmp_path):
    work, size, rest = SHAPES[name]
    with Rig(tmp_path, CAPS) as rig:
        work(rig, size, *rest)
    if IS_LONG:
        small, large = (instructions(tmp_path / f"{n}", work, n, rest) for n in (size // 10, size))
        print(f"{name}: {small:,} instructions, then {large / small:.1f} times as many")
        assert large <= MOST_GROWTH * small
