"""The examples of the pages on Python's frameworks."""

import asyncio
import re
import runpy
from pathlib import Path

import mempin
import pytest

ROOT = Path(__file__).resolve().parents[4]
EXAMPLES = ROOT / "bindings/python/examples/frameworks"


def test_the_page_shows_the_examples_and_no_other_code():
    names = ("python-frameworks.md", "adk.md", "llamaindex.md", "memory-tool.md")
    page = "".join((ROOT / "docs" / name).read_text() for name in names)
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)
    assert sorted(blocks) == sorted(path.read_text() for path in EXAMPLES.glob("*.py"))


@pytest.mark.parametrize("name", ["openai_agents", "langchain", "pydantic_ai", "llama_index"])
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


def chat_in_adk(hosts, memory, names, script, chats):
    """Each chat is a user and a message, in a new session. Gives what the model was sent."""
    host = hosts["adk"]("async", memory, script)
    names["agent"].model, runner = host.model, names["runner"]

    async def chat():
        for number, (user, prompt) in enumerate(chats):
            await runner.run_debug(prompt, user_id=user, session_id=str(number), quiet=True)

    asyncio.run(chat())
    return [repr(prompt) for prompt in host.prompts]


TEA = [("ana", "My tea is oolong."), ("ben", "Which tea?"), ("ana", "Which tea?")]


def test_the_adk_plugin_knows_each_user(hosts, memory, example):
    names = example("adk")
    # Ana's second session also has her first one's turns extracted.
    prompts = chat_in_adk(hosts, memory, names, ["Noted.", "No idea.", "That one.", "{}"], TEA)
    names["memory"].as_sync().close()
    assert ["oolong" in prompt for prompt in prompts[1:3]] == [False, True]


def test_the_adk_service_knows_each_user(hosts, memory, example):
    load = [("load_memory", {"query": "tea"})]
    script = ["Noted.", load, "No idea.", load, "That one."]
    prompts = chat_in_adk(hosts, memory, example("adk_service"), script, TEA)
    assert ["oolong" in prompt for prompt in prompts[1:]] == [False, False, False, True]
