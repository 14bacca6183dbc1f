"""The JSON that the manual sends through mempin.h, and the text that it says comes back."""

import json
import re
import select

import pytest
import tables
from mempin import Memory
from mempin._native import lib
from mempin._queue import Queue
from reader import replaced, runs

NEOVIM = {"content": "Switched to Neovim.", "timestamp": "2026-03-02T08:15:00Z"}
KEY = {"api_key": "the-readers-key", "domain": "ana"}


def lines(example):
    return [json.loads(line) for line in example.splitlines() if line]


def keys(event):
    ((kind, body),) = event.items()
    return kind, sorted(body)


class Call:
    def __init__(self, request, **options):
        client, _ = lib.mempin_client_new(json.dumps({"path": ":memory:"} | options).encode())
        self.queue = Queue()
        self.bell = self.queue.fileno()
        self.id = self.queue.submit(client, json.dumps(request).encode())
        lib.mempin_client_free(client)

    def next(self):
        while not (event := self.queue.next()):
            assert select.select([self.bell], [], [], 60)[0]
        return dict([event[1][:2]])

    def answer(self, answer):
        self.queue.feed(self.id, json.dumps(answer).encode())
        return self.next()


@runs("docs/c-api.md", '"op": "search"')
def test_requests(example):
    search, write = (Call(request).next()["result"] for request in lines(example))
    assert search["items"] == []
    assert write["structuredContent"]["stored"]


@runs("docs/c-api.md", '"progress"')
def test_events(example):
    result, error, progress = lines(example)
    assert keys(Call({"op": "write", "args": NEOVIM}).next()) == keys(result)
    assert Call({"op": "write"}).next() == error
    importing = Call({"op": "import", "args": {"items": [NEOVIM] * 2000}, "progress": True})
    assert keys(importing.next()) == keys(progress)


@runs("docs/c-api.md", '"http"')
def test_the_hosts_http_client(example, services):
    request, success, failure = lines(example)
    options = KEY | {"backend": "past", "base_url": services, "fetch": True}
    first, second = (Call({"op": "search", "args": {"query": "x"}}, **options) for _ in range(2))
    assert keys(first.next()) == keys(second.next()) == keys(request)
    assert first.answer(success)["result"]["items"] == []
    assert second.answer(failure)["http"]["request"] == 2


@runs("docs/c-api.md", '"embed"')
def test_the_hosts_embedder(example):
    request, success, failure = lines(example)
    items = [{"content": text} for text in request["embed"]["texts"][:-1]]  # Less the probe.
    write, embedder = {"op": "write_many", "args": {"items": items}}, {"host": True, "model": "m"}
    first, second = (Call(write, embedder=embedder) for _ in range(2))
    assert first.next() == second.next() == request
    assert len(first.answer(success)["result"]["items"]) == 2
    assert second.answer(failure)["embed"]["request"] == 2


@runs("docs/meaning.md", '"embedder"')
def test_an_embedders_endpoint(example, services):
    options = json.loads(replaced(example, {"http://localhost:11434/v1": services}))
    with Memory(path=":memory:", **options) as memory:
        memory.write("I switched to Neovim")
        assert memory.search("Which editor?")[0].content == "I switched to Neovim"


@pytest.fixture
def memory():
    with Memory(path=":memory:", domain="ana") as memory:
        yield memory


@runs("docs/recall.md", "<memories>")
def test_the_recall_block(example, memory):
    memory.write(**NEOVIM)
    assert memory.context("Neovim").text == example.strip()


@runs("docs/tools.md", "about")
def test_what_a_tool_reads_back(example, memory):
    written = memory.write(**NEOVIM, concepts=["editor"])
    line = re.sub(r"id [\w-]+", f"id {written.id}", example.strip())
    assert line in memory.call("memory_read", {"query": "Neovim"}).text.splitlines()


@runs("core/src/tools/README.md", "Quoted")
def test_what_recall_reads_back(example, services):
    with Memory(backend="past", toolset="past", base_url=services, **KEY) as memory:
        assert example.strip() in memory.call("recall", {"query": "desk"}).text


@runs("docs/mcp.md", "Save a memory")
def test_what_a_person_is_asked(example):
    args = {"content": "Ship on Friday.", "domain": "xroom:room_7h2c9x"}
    assert tables.ask({}, "approval", tool="memory_write", args=args)["message"] == example.strip()
