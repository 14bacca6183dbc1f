"""The examples of docs/python-frameworks.md."""

import asyncio
import re
import runpy
from pathlib import Path

import mempin
import pytest

ROOT = Path(__file__).resolve().parents[4]
EXAMPLES = ROOT / "bindings/python/examples/frameworks"


def test_the_page_shows_the_examples_and_no_other_code():
    page = (ROOT / "docs/python-frameworks.md").read_text()
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)
    assert sorted(blocks) == sorted(path.read_text() for path in EXAMPLES.glob("*.py"))


@pytest.mark.parametrize("name", ["openai_agents", "langchain", "pydantic_ai"])
def test_an_example_stores_and_captures(hosts, memory, name, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("MEMPIN_PATH", str(tmp_path / "memory.db"))
    script = [[("memory_write", {"content": "Likes tea."})], "Noted."]
    reply = runpy.run_path(str(EXAMPLES / f"with_{name}.py"))["reply"]
    answer = reply(hosts[name]("async", memory, script).model, "ben", "I like tea.")
    assert (asyncio.run(answer) if asyncio.iscoroutine(answer) else answer) == "Noted."
    with mempin.Memory(domain="ben") as ben:
        assert [item.content for item in ben.export()] == ["Likes tea.", "I like tea.", "Noted."]
    assert capsys.readouterr().out == ""


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMPIN_PATH", str(tmp_path / "memory.db"))
    return lambda name: runpy.run_path(str(EXAMPLES / f"with_{name}.py"))


def test_the_session_recalls_an_earlier_chat(hosts, memory, example):
    host, reply = (
        hosts["openai_agents"]("async", memory, ["Noted.", "Oolong."]),
        example("session")["reply"],
    )
    for chat, prompt in enumerate(["My tea is oolong.", "Which tea?"]):
        asyncio.run(reply(host.agent, "ben", str(chat), prompt))
    assert "My tea is oolong." in repr(host.model.calls[1].input)


def test_the_store_finds_its_item(example, capsys):
    example("store")
    assert capsys.readouterr().out == "editor\n"


def test_the_shared_agent_knows_each_user(hosts, memory, example):
    names = example("many_users")
    host = hosts["pydantic_ai"](
        "async", memory, [[("memory_write", {"content": "Sails."})], *"abc"]
    )

    async def chat():
        async with names["memory"]:
            for user in ("ana", "ana", "ben"):
                await names["agent"].run("Hello.", deps=names["User"](user), model=host.model)

    asyncio.run(chat())
    assert ["Sails." in (system or "") for system in host.systems] == [False, False, True, False]
