"""Anthropic's memory tool in the SDK's own tool runners, on a loopback mock."""

import asyncio
import runpy
from pathlib import Path

import anthropic
import mempin
import pytest
from mempin.anthropic import AsyncMemoryTool, MemoryTool

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/frameworks/with_anthropic.py"
NOTES = "/memories/notes.md"
CREATE = {"command": "create", "path": NOTES, "file_text": "Likes tea.\n"}


def script(service, commands):
    """The model makes the calls in one reply, and then answers."""
    calls = [
        {"type": "tool_use", "id": f"toolu_{n}", "name": "memory", "input": command}
        for n, command in enumerate(commands)
    ]
    message = {"type": "message", "role": "assistant", "usage": {}}
    service.replies = [
        message | {"content": calls, "stop_reason": "tool_use"},
        message | {"content": [{"type": "text", "text": "Done."}], "stop_reason": "end_turn"},
    ]


@pytest.fixture(params=["sync", "async"])
def run(request, service):
    """Gives the results of the commands, as the model is sent them."""
    reach = {"base_url": service.url, "api_key": "test"}
    asked = {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "Hi."}]}

    async def awaiting(tool):
        async with anthropic.AsyncAnthropic(**reach) as client:
            await client.beta.messages.tool_runner(tools=[tool], **asked).until_done()

    def run(memory, *commands, **options):
        script(service, commands)
        if request.param == "async":
            asyncio.run(awaiting(AsyncMemoryTool(memory, **options)))
        else:
            with anthropic.Anthropic(**reach) as client:
                tools = [MemoryTool(memory, **options)]
                client.beta.messages.tool_runner(tools=tools, **asked).until_done()
        return service.requests[-1][1]["messages"][-1]["content"]

    return run


def failures(results):
    return [bool(result.get("is_error")) for result in results]


def test_the_six_commands(run, memory, service):
    moved = "/memories/ana/drinks.md"
    results = run(
        memory,
        CREATE,
        {"command": "str_replace", "path": NOTES, "old_str": "tea", "new_str": "oolong"},
        {"command": "insert", "path": NOTES, "insert_line": 0, "insert_text": "Drinks\n"},
        {"command": "rename", "old_path": NOTES, "new_path": moved},
        CREATE,
        {"command": "delete", "path": NOTES},
        {"command": "view", "path": moved},
        {"command": "view", "path": NOTES},
        cache_control={"type": "ephemeral"},
    )
    assert failures(results) == [False] * 7 + [True]
    assert "     2\tLikes oolong." in results[6]["content"]
    assert [item.content for item in memory.export()] == ["Drinks\nLikes oolong.\n"]
    assert service.requests[0][1]["tools"] == [
        {"type": "memory_20250818", "name": "memory", "cache_control": {"type": "ephemeral"}}
    ]


def test_no_path_leaves_the_folder(run, memory):
    paths = [
        "/memories/../notes.md",
        "/memories/a/../../notes.md",
        "/memories/%2e%2e/notes.md",
        "/memories/..\\notes.md",
        "/memories-old/notes.md",
        "/notes.md",
        "notes.md",
        "",
    ]
    commands = [
        *(CREATE | {"path": path} for path in paths),
        *({"command": "rename", "old_path": NOTES, "new_path": path} for path in paths),
        {"command": "delete", "path": "/memories"},
    ]
    assert failures(run(memory, CREATE, *commands)) == [False] + [True] * len(commands)
    assert len(list(memory.export())) == 1


def test_a_malformed_command_is_the_models_error(run, memory, caplog):
    commands = [{}, {"command": "run"}, {"command": "create", "path": 7}, CREATE | {"path": None}]
    assert failures(run(memory, *commands)) == [True] * 4
    assert caplog.records == []


def test_each_user_has_a_folder(run, everyones):
    run(everyones, CREATE | {"domain": "ben"}, domain="ana")
    view = {"command": "view", "path": NOTES, "domain": "ana"}
    assert failures(run(everyones, view, domain="ben")) == [True]
    assert [item.domain for item in everyones.export()] == ["ana"]


@pytest.mark.parametrize("kind", [MemoryTool, AsyncMemoryTool])
def test_a_missing_user_or_a_hosted_backend_is_refused_at_once(kind, memory, everyones, service):
    for given, options, code in (
        (everyones, {}, "invalid_domain"),
        (everyones, {"domain": None}, "invalid_domain"),
        (memory, {"domain": "ben"}, "invalid_domain"),
        (service.memory(domain="ana"), {}, "unsupported"),
    ):
        with pytest.raises(mempin.MempinError) as caught:
            kind(given, **options)
        assert caught.value.code == code


def test_a_domain_may_be_an_integer_of_any_size(everyones):
    MemoryTool(everyones, domain=2**100).call(CREATE)
    assert [item.domain for item in everyones.export()] == [str(2**100)]


def test_the_example(service, memory, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMPIN_PATH", str(tmp_path / "memory.db"))
    script(service, [CREATE])
    with anthropic.Anthropic(base_url=service.url, api_key="test") as client:
        assert runpy.run_path(str(EXAMPLE))["reply"](client, "m", "ana", "I like tea.") == "Done."
    assert memory.search("tea")[0].content == "Likes tea.\n"
