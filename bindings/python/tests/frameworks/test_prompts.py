"""What each framework's model is sent: a prompt that only grows, of its own user's memory."""

import asyncio
import itertools
import json
from dataclasses import dataclass

import mempin
import pytest
from langchain_core.messages import AIMessage
from pydantic_ai import Agent
from pydantic_ai.messages import ModelRequest, ModelResponse, TextPart, ThinkingPart, UserPromptPart

RECENT = [("memory_list_recent", {"limit": 1})]


@pytest.fixture
def knowing(memory):
    for thread, text in [
        ("cat", "Our cat Miso will only eat tuna."),
        ("sister", "Ilse has her birthday on 14 May."),
    ]:
        memory.capture([{"role": "user", "text": text}], thread=thread)
    memory.write("Lives in Lyon.")
    return memory


def test_every_request_of_a_chat_starts_with_the_one_before(host, knowing):
    profile = knowing.profile().text
    script = ["Hello.", RECENT, "Fish.", "In spring.", RECENT, "No.", "Bye."]
    agent = host(knowing, script, {}, capture=True)
    agent.say("Hello!")
    agent.say("What does our cat eat?")
    knowing.write("Is allergic to peanuts.", standing=True)
    for prompt in ("When is Ilse's birthday?", "Is there anything else about the cat?", "Thanks!"):
        agent.say(prompt)
    assert agent.openings == [agent.opening(profile)] * 7
    for before, after in itertools.pairwise(agent.prompts):
        assert after[: len(before)] == before
    for asked, recalled in (("cat eat?", "only eat tuna"), ("birthday?", "14 May")):
        (message,) = (each for each in agent.prompts[-1] if recalled in each)
        assert asked in message
    assert "<memories>" not in repr(agent.history)
    assert not any("<memories>" in (getattr(m, "instructions", "") or "") for m in agent.history)


def test_on_recall_is_told_what_was_given_and_cannot_fail_the_chat(framework, knowing):
    told = []

    def on_recall(recalled):
        told.append(recalled)
        raise RuntimeError("the app's own fault")

    agent = framework("async", knowing, ["Fish."], {"on_recall": on_recall, "required": True})
    assert agent.say(QUESTION) == "Fish."
    assert len(told) == 1 + agent.recalls_after_answering
    [line], [fact] = told[0].lines, told[0].profile_lines
    assert (told[0].query, knowing.get(line.id).thread) == (QUESTION, "cat")
    assert "only eat tuna" in line.text
    assert "Lives in Lyon." in fact.text
    assert min(line.score, told[0].ms, len(line.why), len(fact.why)) > 0
    assert set(json.loads(json.dumps(told[0].to_dict()))) == set(vars(told[0]))


QUESTION = "What does our cat eat?"
THOUGHT = {
    "openai_agents": [
        {"role": "user", "content": QUESTION},
        {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": "Hmm."}]},
        {"type": "message", "role": "assistant", "id": "msg_1", "content": "Fish."},
    ],
    "langchain": AIMessage(
        [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": "Fish."}]
    ),
    "pydantic_ai": [
        ModelRequest([UserPromptPart(QUESTION)]),
        ModelResponse([ThinkingPart("Hmm."), TextPart("Fish.")]),
    ],
}


@pytest.mark.parametrize("name", THOUGHT)
def test_what_is_forgotten_leaves_the_prompt_with_the_reasoning_on_it(hosts, knowing, name):
    agent = hosts[name]("async", knowing, ["Fish.", "Yes.", "In May.", "Bye."], {"thread": "now"})
    agent.say(QUESTION)
    if name == "langchain":
        answer = THOUGHT[name].model_copy(update={"id": agent.history[-1].id})
        agent.agent.update_state(agent.config, {"messages": [answer]})
    else:
        agent.history = THOUGHT[name]
    agent.say("Thanks!")
    assert ["Miso" in repr(agent.prompts[1]), "Hmm." in repr(agent.prompts[1])] == [True, True]
    knowing.forget(thread="cat")
    agent.say("When is Ilse's birthday?")
    agent.say("Thanks again!")
    assert not any(word in repr(agent.prompts[2:]) for word in ("Miso", "Hmm.", "msg_1"))
    assert agent.prompts[3][: len(agent.prompts[2])] == agent.prompts[2]


def test_a_structured_output_leaves_earlier_blocks_in_place(hosts, knowing):
    host = hosts["pydantic_ai"]("async", knowing, [[("final_result", {"response": 1})]] * 4)
    agent = Agent(host.model, output_type=int, capabilities=[mempin.pydantic_ai.recall(knowing)])
    history = []
    for prompt in ("Hello!", QUESTION, "When is Ilse's birthday?", "Thanks!"):
        history = asyncio.run(agent.run(prompt, message_history=history)).all_messages()
    assert "Miso" in repr(host.prompts[-1])
    for before, after in itertools.pairwise(host.prompts):
        assert after[: len(before)] == before


def test_a_frameworks_long_id_is_a_thread_too(hosts, memory):
    agent = hosts["langchain"]("async", memory, ["Hello."], {"required": True}, capture=True)
    agent.config = {"configurable": {"thread_id": "t" * 300}}
    agent.say("Hello!")
    assert memory.forget(thread="t" * 300).erased == 2


@dataclass
class Context:
    user: str | None


def user_of(context):
    return context.user


# The other two know the user by themselves: test_adk.py and test_llama_index.py.
with_a_context = pytest.mark.parametrize(
    "framework", ["openai_agents", "langchain", "pydantic_ai"], indirect=True
)


@with_a_context
def test_one_agent_serves_the_user_of_each_run(host, everyones):
    write = [("memory_write", {"content": "Likes tea.", "domain": "ben"})]
    script = [write, "Noted.", [("memory_read", {"query": "tea", "domain": "ana"})], "No idea."]
    whose = {"domain": user_of}
    agent = host(everyones, script, whose, capture=True, tools=whose)
    agent.context = Context("ana")
    agent.say("I like tea.")
    agent.context, agent.history, agent.config = (
        Context("ben"),
        [],
        {"configurable": {"thread_id": "2"}},
    )
    agent.say("Which drink?")
    assert "Likes tea" not in repr(agent.prompts[2:])
    assert [
        (item.domain, item.content) for item in everyones.export() if "tea" in item.content
    ] == [
        ("ana", "Likes tea."),
        ("ana", "I like tea."),
    ]
    assert everyones.stats(domain="ben").memories == 2


def test_the_tools_of_a_closed_memory_write_nothing(everyones):
    tools = {tool.name: tool for tool in mempin.langchain.tools(everyones, domain=lambda _: "ana")}
    everyones.close()
    with pytest.raises(mempin.ClosedError):
        tools["memory_write"].invoke({"content": "Likes tea."})


@with_a_context
@pytest.mark.parametrize("context", [Context(None), Context(""), None])
def test_a_run_with_no_user_reaches_no_memory(framework, everyones, context):
    everyones.write("Likes tea.")
    errors, whose = [], {"domain": user_of}
    script = ["Hello.", [("memory_write", {"content": "Sails."})]]
    agent = framework("async", everyones, script, whose | {"on_error": errors.append}, True, whose)
    agent.context = context
    agent.say("Which tea?")
    assert agent.systems == ["Be brief."]
    assert [error.code for error in errors] == ["invalid_domain"] * 2
    with pytest.raises(Exception, match="domain"):
        agent.say("I sail.")
    assert [item.content for item in everyones.export()] == ["Likes tea."]


@with_a_context
def test_a_function_cannot_move_a_pin(framework, memory):
    for recall, tools in (({"domain": user_of}, None), (None, {"domain": user_of})):
        with pytest.raises(mempin.MempinError, match="under a pin"):
            framework("async", memory, [], recall, tools=tools)


LEARNT = json.dumps({"facts": [{"quote": "I live in Lyon", "text": "Lives in Lyon."}]})


@pytest.fixture
def overdue(memory):
    said = [{"role": "user", "text": "I live in Lyon."}]
    memory.capture(said, thread="old", timestamp="2026-01-05T10:00:00Z")
    return memory


def test_learn_asks_the_agents_own_model(framework, overdue, tmp_path):
    errors = []
    options = {"learn": True, "on_error": errors.append}
    agent = framework("async", overdue, ["Hello.", LEARNT], options, capture=True)

    async def chat():
        await agent.arun(agent.start("Hello!"))
        await overdue.as_async().close()  # Which waits for it.

    asyncio.run(chat())
    with mempin.Memory(path=tmp_path / "memory.db", domain="ana") as memory:
        assert ([fact.content for fact in memory.profile()], errors) == (["Lives in Lyon."], [])


def test_a_blocking_run_learns_on_a_thread(hosts, overdue, tmp_path):
    hosts["langchain"]("sync", overdue, ["Hello.", LEARNT], {"learn": True}).say("Hello!")
    overdue.close()
    with mempin.Memory(path=tmp_path / "memory.db", domain="ana") as memory:
        assert [fact.content for fact in memory.profile()] == ["Lives in Lyon."]


@pytest.mark.usefixtures("overdue")
def test_no_answer_waits_for_an_extractor_whose_failure_is_reported(framework, tmp_path):
    async def chat():
        release, errors = asyncio.Event(), asyncio.Queue()

        async def extractor(_):
            await release.wait()
            return "Sorry, no."

        async with mempin.AsyncMemory(
            path=tmp_path / "memory.db", domain="ana", extractor=extractor
        ) as memory:
            options = {"learn": True, "on_error": errors.put_nowait}
            agent = framework("async", memory, ["Hello."], options, capture=True)
            assert await agent.arun(agent.start("Hello!")) == "Hello."
            release.set()
            return (await errors.get()).code

    assert asyncio.run(asyncio.wait_for(chat(), 60)) == "unreadable_answer"
