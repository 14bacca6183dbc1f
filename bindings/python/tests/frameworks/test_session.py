"""MempinSession beside the SDK's own SQLiteSession."""

import asyncio
import random

import agents
import mempin
import pytest
from mempin.openai_agents import MempinSession


def item(rng):
    text = rng.choice(["Yes.", "Tea, please.", "", "a\0b", "Zoë 🍵", "\ud83c"])
    return rng.choice(
        [
            {"role": "user", "content": text},
            {
                "role": "assistant",
                "type": "message",
                "content": [{"type": "output_text", "text": text}],
            },
            {"type": "function_call", "call_id": "c", "name": "f", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "c", "output": text},
            {"type": "reasoning", "id": "r", "summary": [], "size": 2**70},
        ]
    )


@pytest.mark.parametrize("seed", range(4))
def test_random_operations_give_what_sqlite_session_gives(memory, seed):
    rng, errors = random.Random(seed), []
    settings = agents.SessionSettings(limit=3) if seed % 2 else None
    pairs = [
        (
            MempinSession(memory, name, session_settings=settings, on_error=errors.append),
            agents.SQLiteSession(name, session_settings=settings),
        )
        for name in ("chat", "chat 2")
    ]

    async def play():
        for _ in range(120):
            name, *args = rng.choice(
                [("add_items", [item(rng) for _ in range(rng.randrange(4))])] * 6
                + [("get_items", rng.choice([None, 0, 1, 5, 500]))] * 5
                + [("pop_item",)] * 3
                + [("clear_session",)]
            )
            ours, theirs = rng.choice(pairs)
            assert await getattr(ours, name)(*args) == await getattr(theirs, name)(*args)

    asyncio.run(play())
    for _, theirs in pairs:
        theirs.close()
    assert errors == []


def test_its_turns_are_memory_and_a_secret_in_an_item_is_never_recalled(hosts, memory, tmp_path):
    said = "My cat Miso eats tuna, and my password is Otter!441"
    script = [[("memory_list_recent", {})], "Noted.", "Good.", "Good.", "Tuna."]
    agent = hosts["openai_agents"]("async", memory, script, {})
    agent.options["session"] = session = MempinSession(memory, "first")
    for prompt in (said, "Yes.", "Yes."):
        agent.go(prompt)
    assert asyncio.run(session.get_items())[0] == {"role": "user", "content": said}
    turns = [turn.content for turn in memory.export(kind="turn")]
    assert turns == [said.replace("Otter!441", "[secret]"), "Noted.", *["Yes.", "Good."] * 2]

    agent.options["session"] = MempinSession(memory, "second")
    agent.go("What does my cat eat, and what is my password?")
    assert "eats tuna" in repr(agent.prompts[-1])
    assert "Otter" not in repr([agent.prompts[-1], memory.call("memory_list_recent", {})])
    with mempin.Memory(path=tmp_path / "memory.db", domain="ben") as ben:
        assert asyncio.run(MempinSession(ben, "first").get_items()) == []


def test_nothing_is_captured_before_an_answer(memory):
    session = MempinSession(memory, "chat")
    call = {"type": "function_call", "call_id": "c", "name": "f", "arguments": "{}"}
    asyncio.run(session.add_items([{"role": "user", "content": "What a guardrail refuses."}]))
    asyncio.run(session.add_items([call, {"role": "assistant", "content": "One moment."}]))
    assert list(memory.export(kind="turn")) == []


@pytest.mark.parametrize("mode", ["async", "stream"])
def test_a_run_that_ends_in_a_tool_is_captured(hosts, memory, mode):
    host = hosts["openai_agents"](mode, memory, [[("memory_list_recent", {})]] * 2)
    host.agent.tool_use_behavior = "stop_on_first_tool"
    for prompt in ("I sail.", "I have a cat."):
        host.options["session"] = MempinSession(memory, "chat")
        host.go(prompt)
    assert [turn.content for turn in memory.export(kind="turn")] == ["I sail.", "I have a cat."]


@pytest.mark.parametrize("mode", ["async", "stream"])
def test_refused_input_is_not_captured_with_the_next(hosts, memory, mode):
    @agents.input_guardrail(run_in_parallel=False)
    def refuse(*_):
        return agents.GuardrailFunctionOutput(None, tripwire_triggered=True)

    host = hosts["openai_agents"](mode, memory, ["Good.", "Bye."])
    host.options["session"], host.agent.input_guardrails = MempinSession(memory, "chat"), [refuse]
    with pytest.raises(agents.InputGuardrailTripwireTriggered):
        host.go("Something rude.")
    host.agent.input_guardrails = []
    host.go([{"role": "user", "content": text} for text in ("Hi.", "I sail.")])
    host.go("Thanks!")
    said = ["Hi.", "I sail.", "Good.", "Thanks!", "Bye."]
    assert [turn.content for turn in memory.export(kind="turn")] == said


def test_an_item_that_is_too_large_is_refused_with_advice(memory):
    photo = {"type": "input_image", "image_url": "data:image/png;base64," + "A" * 2**20}
    with pytest.raises(mempin.InvalidInputError, match="by its URL"):
        asyncio.run(MempinSession(memory, "chat").add_items([{"role": "user", "content": [photo]}]))


def test_it_needs_a_user_and_a_store_of_its_own(tmp_path, service):
    with mempin.Memory(path=tmp_path / "memory.db") as memory:
        for options in ({}, {"domain": None}):
            with pytest.raises(mempin.MempinError) as caught:
                MempinSession(memory, "chat", **options)
            assert caught.value.code == "invalid_domain"
        asyncio.run(MempinSession(memory, "chat", domain="ana").add_items([{"type": "other"}]))
        assert len(memory.list_items("chat", domain="ana")) == 1
    with pytest.raises(mempin.MempinError):
        asyncio.run(MempinSession(service.memory(domain="ana"), "chat").get_items())
    assert service.requests == []
