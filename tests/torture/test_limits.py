"""Each limit, under caps on memory and time: what is at it works, and what is past it is refused
by name and stores nothing."""

import json
import shutil
import zlib
from itertools import chain

import pytest
from capped import IS_LONG, MIB, Rig, caps, encoded

TIMES = 10 if IS_LONG else 1


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path, caps(mib=256, seconds=5)) as capped:
        yield capped


def stored(rig):
    if not (rig.folder / "store.db").exists():
        return []
    return [json.loads(line)["content"] for line in rig.run("export").splitlines()]


def is_refusal(answer, limit):
    """REST has a status where the others have a code."""
    return limit in str(answer) and ("too_large" in str(answer) or str(answer).startswith("(413,"))


# A tool's own limits

# What a keyword bounds, as a value of size `n`, and the side of the bound that is past it.
BOUNDS = {
    "maxLength": (lambda n: "\U0001f375" * n, 1),
    "maxItems": (lambda n: [f"item {i}" for i in range(n)], 1),
    "maximum": (lambda n: n, 1),
    "minimum": (lambda n: n, -1),
}
# These must name something that exists, so at their limit they fail for another reason.
REFERENCES = {"cursor", "room_id", "code", "supersedes"}


def bounds_in(tool):
    for name, schema in tool["inputSchema"]["properties"].items():
        for keyword in BOUNDS.keys() & schema.keys():
            yield name, schema[keyword], *BOUNDS[keyword]


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({}, 23),
        ({"tools": ["memory_forget"]}, 1),
        ({"toolset": "past", "domain": "ana"}, 1),
        ({"toolset": "supermemory", "domain": "ana"}, 2),
    ],
)
def test_every_bound_in_a_tools_schema_is_exact(rig, options, count):
    memory, owner = rig.client(room_approval=False, **options), rig.client()
    room = owner("create_room", name="Kitchen")["room_id"]
    usual = {"room_id": room, "outcome": 1, "seeds": ["tea"], "memory_ids": ["none"]}

    def state():
        return owner("export"), owner("list_rooms"), owner("list_invites", room_id=room)

    tools = memory.ask({"ask": "tools"})["result"]["tools"]
    bounds = [(tool, *bound) for tool in tools for bound in bounds_in(tool)]
    assert len(bounds) == count
    for tool, name, limit, of_size, side in bounds:
        args = {key: usual.get(key, name) for key in tool["inputSchema"].get("required", [])}
        before = state()
        past = memory.tool(tool["name"], **args | {name: of_size(limit + side)})
        assert past.startswith("Error"), (name, past)
        assert f"`{name}`" in past
        assert f" {limit}" in past
        assert state() == before
        at = memory.tool(tool["name"], **args | {name: of_size(limit)})
        assert "limit" not in at if name in REFERENCES else not at.startswith("Error"), (name, at)


# 1 MiB for a memory. Each way in gives its answer, and may put a small memory before the large.

FIRST = {"content": "first"}


def operation(op, args):
    return lambda rig, content: rig.client().send({"op": op, "args": args(content)})


def import_file(rig, text):
    return rig.client().send({"op": "import", "args": {"path": rig.file(text)}})


def update(rig, content):
    memory = rig.client()
    old = memory("write", **FIRST)["id"]
    answer = memory.send({"op": "update", "args": {"id": old, "content": content}})
    if memory("get", id=old)["content"] == FIRST["content"]:
        memory("forget", id=old)
    return answer


def call(name, arguments):
    message = (
        b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"%s","arguments":%s}}'
    )
    return message % (name.encode(), encoded(arguments))


PAST = ("--toolset", "past", "--domain", "ana")
WAYS_IN = {
    "write": operation("write", lambda text: {"content": text}),
    "write_many": operation("write_many", lambda text: {"items": [FIRST, {"content": text}]}),
    "capture": operation("capture", lambda text: {"messages": [], "answer": text}),
    "import a list": operation("import", lambda text: {"items": [FIRST, {"content": text}]}),
    "import a file": lambda rig, text: import_file(rig, encoded([FIRST, {"content": text}])),
    "update": update,
    "a tool": lambda rig, text: rig.client(toolset="past", domain="ana").tool(
        "ingest", content=text
    ),
    "the program": lambda rig, text: rig.start("mempin", "--json", "write", "-").communicate(
        text.encode()
    ),
    "MCP": lambda rig, text: rig.mcp(*PAST).say(call("ingest", {"content": text})),
    "REST": lambda rig, text: rig.server().post("/api/v1/memory/write", {"content": text}),
}


@pytest.mark.parametrize("way", WAYS_IN)
def test_a_memory_may_have_1_mib(rig, way):
    content = "thé " * (MIB // 5) + "."
    assert is_refusal(WAYS_IN[way](rig, content + "."), "1 MiB")
    assert stored(rig) == []
    WAYS_IN[way](rig, content)
    assert len(stored(rig)[-1].encode()) == MIB


# 32 MiB and 64 levels. Each of these sends some JSON that, if it is taken, stores "tea".


def padded(text, size):
    return text[:-1] + b" " * (size - len(text)) + text[-1:]


def nested(levels):
    return b"[" * levels + b"]" * levels


def tea(levels=1):
    return b'{"content":"tea","unused":%s}' % (nested(levels - 1) or b"0")


def tool_request(arguments):
    return b'{"tool":"memory_write","args":%s}' % arguments


OF_SIZE = {
    # The adapter passes on the end of the line.
    "a request": lambda rig, size: rig.client().send(padded(tool_request(tea()), size - 1)),
    "a file's record": lambda rig, size: import_file(rig, padded(tea(), size)),
    "MCP": lambda rig, size: rig.mcp().say(
        call("memory_write", padded(tea(), size - len(call("memory_write", b""))))
    ),
    "REST": lambda rig, size: rig.server("--max-body", f"{32 * MIB}").post(
        "/api/v1/memory/write", padded(b'{"content":"tea"}', size)
    ),
}


@pytest.mark.parametrize("way", OF_SIZE)
def test_json_may_have_32_mib(rig, way):
    refusal = str(OF_SIZE[way](rig, 32 * MIB + 1))
    assert "over the limit of 32 MiB" in refusal or f"over {32 * MIB} bytes" in refusal
    assert stored(rig) == []
    OF_SIZE[way](rig, 32 * MIB)
    assert stored(rig) == ["tea"]


OF_DEPTH = {
    "a request": lambda rig, levels: rig.client().send(tool_request(tea(levels - 1))),
    "a model's text": lambda rig, levels: rig.client().send(
        tool_request(encoded(tea(levels).decode()))
    ),
    "a file's wrapper": lambda rig, levels: import_file(
        rig, b'{"items":[{"content":"tea"}],"unused":%s}' % nested(levels)
    ),
    "MCP": lambda rig, levels: rig.mcp().say(call("memory_write", tea(levels))),
    "REST": lambda rig, levels: rig.server().post(
        "/api/v1/memory/write", b'{"content":"tea","fingerprint":%s}' % nested(levels - 1)
    ),
}


@pytest.mark.parametrize("way", OF_DEPTH)
def test_json_may_have_64_levels(rig, way):
    for levels in (65, 200_000):
        assert is_refusal(OF_DEPTH[way](rig, levels), "64 levels")
    assert stored(rig) == []
    OF_DEPTH[way](rig, 64)
    assert stored(rig) == ["tea"]


def with_underscores(count):
    taken = {"_" * i + "a": 0 for i in range(count)}
    return {"content": "tea", "a": 1, "metadata": taken}


def owned_by(size):
    return {"run_id": "r" * size, "items": [{"content": "tea", "user_id": "ana"}]}


def entity_with(size):
    """1,024 observations, which each repeat `size` bytes."""
    note = "n" * (size - len(encoded({"entity": "Ana", "note": ""})))
    return {"name": "Ana", "observations": ["tea"] * 1024, "note": note}


@pytest.mark.parametrize(
    ("make", "limit", "named"),
    [(with_underscores, 8, "8;"), (owned_by, 1024, "1024 bytes"), (entity_with, 32768, "32 MiB")],
)
def test_a_file_may_repeat_only_so_much(rig, make, limit, named):
    assert f"limit of {named}" in import_file(rig, encoded(make(limit + 1)))["error"]["message"]
    assert stored(rig) == []
    assert import_file(rig, encoded(make(limit)))["result"]["imported"] == 1


def test_a_request_that_would_grow_past_32_mib_is_not_sent(rig):
    bodies = []
    url = rig.service(lambda body: bodies.append(body) or {"stored": True, "atom_id": "1"})
    memory = rig.hosted("mnemoverse", url, metadata={"note": "a" * 1000})
    assert is_refusal(memory.refusal("write", content="a" * (32 * MIB - 1000)), "32 MiB")
    assert bodies == []
    assert memory("write", content="a" * (32 * MIB - 2000))["stored"]


# A service's answer

ANSWER = b'{"items":[{"atom_id":"1","content":"tea","domain":"ana"}],"unused":%s}'


def search(rig, answer, **headers):
    memory = rig.hosted("mnemoverse", rig.service(lambda _: answer, **headers))
    return memory.send({"op": "search", "args": {"query": "tea"}})


def gzipped(text, copies=1):
    """Several copies are never held at once, and lack the end, which no reader should reach."""
    packer = zlib.compressobj(1, wbits=31)
    if copies == 1:
        return packer.compress(text) + packer.flush()
    first, again = (packer.compress(text) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + again * (copies - 1)


@pytest.mark.parametrize("encoding", ["identity", "gzip"])
def test_an_answer_may_have_32_mib(rig, encoding):
    pack = gzipped if encoding == "gzip" else bytes
    at, past = (pack(padded(ANSWER % b"0", size)) for size in (32 * MIB, 32 * MIB + 1))
    assert search(rig, at, Content_Encoding=encoding)["result"]["items"][0]["content"] == "tea"
    assert is_refusal(search(rig, past, Content_Encoding=encoding), "32 MiB")


def test_an_answer_that_unpacks_to_gigabytes_is_dropped_at_the_limit(rig):
    assert is_refusal(search(rig, gzipped(b" " * MIB, 4096), Content_Encoding="gzip"), "32 MiB")


def test_an_answer_may_have_64_levels(rig):
    assert search(rig, ANSWER % nested(63))["result"]["items"][0]["content"] == "tea"
    for levels in (64, 200_000):
        assert "64 levels" in search(rig, ANSWER % nested(levels))["error"]["message"]


# Import and export stream


@pytest.fixture
def folder(tmp_path):
    """Emptied afterwards, which pytest would put off."""
    yield tmp_path
    shutil.rmtree(tmp_path)


def import_parts(rig, parts):
    with (rig.folder / "large.json").open("wb") as file:
        file.writelines(parts)
    return json.loads(rig.run("--json", "import", "large.json"))["imported"]


def test_a_file_and_its_export_may_be_larger_than_memory(folder):
    mib, record = 64, b'{"content":"tea %d","note":"' + b"a" * (MIB // 32) + b'"}\n'
    count = 32 * mib * TIMES
    with Rig(folder, caps(mib, seconds=10 * TIMES)) as rig:
        assert import_parts(rig, (record % i for i in range(count))) == count
        assert sum(1 for _ in rig.start("mempin", "export").stdout) == count


def test_a_wrapper_may_be_larger_than_memory(folder):
    mib, record = 112, b'{"content":"tea %d"' + b" " * MIB + b"},"
    count = mib * TIMES
    parts = chain([b'{"items":['], (record % i for i in range(count)), [tea(), b"]}"])
    with Rig(folder, caps(mib, seconds=10 * TIMES)) as rig:
        assert import_parts(rig, parts) == count + 1


# It takes a million ids to fill the table in memory, so the short form leaves this to tests/core.
if IS_LONG:

    def test_ids_may_be_more_than_memory_holds(folder):
        """The last record clashes, so the whole file is checked and nothing is stored."""
        count = 11_000_000
        with (folder / "ids.json").open("wb") as file:
            file.writelines(b'{"content":"a","ref":"%d"}\n' % i for i in range(count))
            file.write(b'{"content":"b","ref":"%d"}' % (count - 1))
        with Rig(folder, caps(mib=96, seconds=count // 50_000)) as rig:
            assert (
                f"line {count + 1}: an earlier" in rig.run("import", "ids.json", status=1).decode()
            )
            assert stored(rig) == []


# Below every limit


def test_json_that_outgrows_memory_is_refused_and_the_client_lives_on(rig):
    memory = rig.client()
    request = tool_request(b'{"content":"tea","unused":[%s0]}' % (b"{}," * 10 * MIB))
    assert memory.send(request)["error"]["code"] == "out_of_memory"
    assert memory("write", content="tea")["stored"]
