"""What is particular to LlamaIndex."""

import asyncio
import itertools
import json

import mempin
import pytest
from llama_index.core.agent.workflow import ReActAgent
from llama_index.core.base.llms.types import ThinkingBlock
from llama_index.core.chat_engine import (
    CondensePlusContextChatEngine,
    ContextChatEngine,
    SimpleChatEngine,
)
from llama_index.core.memory import Memory
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, TextNode
from llama_index.core.workflow import Context
from mempin._values import ABSENT
from mempin.llama_index import MempinMemory
from sqlalchemy.ext.asyncio import create_async_engine

QUESTION = "What does our cat eat?"


@pytest.fixture
def make(hosts):
    return lambda *args, **options: hosts["llama_index"]("async", *args, **options)


@pytest.fixture
def knowing(memory):
    memory.capture([{"role": "user", "text": "Our cat Miso will only eat tuna."}], thread="cat")
    memory.write("Lives in Lyon.")
    return memory


def test_the_model_is_offered_the_cores_schemas(make, memory):
    agent = make(memory, ["Hello."])
    agent.say("Hi.")
    offered = {tool["function"]["name"]: tool["function"]["parameters"] for tool in agent.offered}
    assert offered == {tool.name: tool.input_schema for tool in memory.tools}


def test_one_agent_serves_the_user_of_each_runs_memory(make, everyones):
    write = [("memory_write", {"content": "Likes tea.", "domain": "ben", "mempin_run": "ben"})]
    read = [("memory_read", {"query": "tea", "domain": "ana"})]
    agent = make(everyones, [write, "Noted.", read, "No idea."])
    for user, prompt in (("ana", "I like tea."), ("ben", "Which drink?")):
        agent.chat = MempinMemory(everyones, domain=user)
        agent.say(prompt)
    assert "Likes tea" not in repr(agent.prompts[2:])
    assert [item.domain for item in everyones.export()] == ["ana"] * 3 + ["ben"] * 2


def test_shared_tools_keep_to_the_pin_of_each_runs_memory(make, everyones, tmp_path):
    write, read = [("memory_write", {"content": "Likes tea."})], [("memory_read", {"query": "tea"})]
    agent = make(everyones, [write, "Noted.", read, "No idea."])
    for user in ("ana", "ben"):
        with mempin.Memory(path=tmp_path / "memory.db", domain=user) as pinned:
            agent.chat = MempinMemory(pinned, capture=False)
            agent.say("Hi.")
    assert "Likes tea" not in repr(agent.prompts[2:])
    assert [item.domain for item in everyones.export()] == ["ana"]


def test_no_client_is_pinned_to_nobody(everyones):
    for domain in (ABSENT, None):
        with pytest.raises(mempin.MempinError) as caught:
            everyones._pinned(domain)
        assert caught.value.code == "invalid_domain"


def test_with_no_thread_a_write_leaves_the_prompts_start_alone(make, knowing):
    write = [("memory_write", {"content": "The cat likes salmon."})]
    agent = make(knowing, [write, "Noted.", write, "Noted."], {})
    agent.say(QUESTION)
    agent.say("And what does the cat like?")
    for before, after in itertools.pairwise(agent.prompts):
        assert after[: len(before)] == before


class OneDocument(BaseRetriever):
    def _retrieve(self, _query):
        return [NodeWithScore(node=TextNode(text="A document."), score=1)]


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("kind", [ContextChatEngine, CondensePlusContextChatEngine])
def test_a_retrieving_chat_engine_recalls_for_its_new_message(make, knowing, kind, is_async):
    host = make(knowing, ["Fish.", "Bye."], {"thread": "now"}, capture=True)
    options = {"llm": host.model, "memory": host.chat, "skip_condense": True}
    engine = kind.from_defaults(OneDocument(), **options)
    for prompt in (QUESTION, "Thanks!"):
        asyncio.run(engine.achat(prompt)) if is_async else engine.chat(prompt)
    first, second = host.prompts
    assert [word in first[1] for word in ("Lyon", "Miso", QUESTION)] == [True, True, False]
    assert (second[:3], len(second)) == (first, 5)
    said = [QUESTION, "Fish.", "Thanks!", "Bye."]
    assert [item.content for item in knowing.export(thread="now")] == said


def test_a_run_with_no_user_reaches_no_memory(make, everyones):
    agent = make(everyones, [[("memory_write", {"content": "Sails."})], "Sorry."])
    agent.say("I sail.")
    assert agent.results["call_0"].failed
    assert list(everyones.export()) == []
    with pytest.raises(mempin.MempinError, match="names"):
        MempinMemory(everyones, domain=lambda _: "ana")


def test_a_room_write_is_refused_with_no_callback(make, service):
    agent = make(service.memory(domain="xroom:1"), [[("memory_write", {"content": "Kite"})], "No."])
    agent.say("Share.")
    assert (agent.results["call_0"].failed, service.requests) == (True, [])


def test_llamaindexs_own_memory_keeps_the_history_and_names_the_thread(make, knowing, tmp_path):
    host = make(knowing, ["Fish.", "Tuna."])

    async def chat():
        engine = create_async_engine(f"sqlite+aiosqlite:///{tmp_path}/chats.db")
        for prompt in (QUESTION, "Which fish?"):
            history = Memory.from_defaults("now", async_engine=engine, tokenizer_fn=str.split)
            await host.agent.run(prompt, memory=MempinMemory(knowing, history))
        kept = await history.aget_all()
        await engine.dispose()
        return [message.content for message in kept]

    said = [QUESTION, "Fish.", "Which fish?", "Tuna."]
    assert asyncio.run(chat()) == said == [item.content for item in knowing.export(thread="now")]
    assert "Miso" in repr(host.prompts[0])
    assert host.prompts[1][:2] == host.prompts[0]


def test_an_agents_state_is_not_stored_as_the_users_words(make, memory):
    agent = make(memory, ["Hello."], {}, capture=True)
    agent.agent.initial_state = {"basket": 3}
    agent.say("Hi.")
    assert "basket" in agent.prompts[0][-1]
    assert [item.content for item in memory.export()] == ["Hi.", "Hello."]


def test_learn_needs_a_model(memory, tmp_path):
    with pytest.raises(mempin.MempinError, match="`llm`"):
        MempinMemory(memory, learn=True)
    with mempin.Memory(path=tmp_path / "memory.db", domain="ana", extractor=print) as other:
        assert MempinMemory(other, learn=True).get_all() == []


def test_a_react_agent_gets_the_profile_and_only_its_answer_is_stored(make, knowing):
    script = [
        'Thought: Look.\nAction: memory_read\nAction Input: {"query": "cat"}',
        "Thought: I know now.\nAnswer: Fish.",
    ]
    host = make(knowing, script, {"thread": "now"}, capture=True)
    host.agent = ReActAgent(llm=host.model, tools=host.agent.tools, streaming=False)
    assert host.say(QUESTION) == "Fish."
    assert all(word in repr(host.prompts[0]) for word in ("Lyon", "Miso"))
    assert [item.content for item in knowing.export(thread="now")] == [QUESTION, "Fish."]


def test_a_react_answer_and_a_tools_result_may_hold_the_answers_label(make, memory):
    quiz = "A quiz.\nQuestion: 2+2?\nAnswer: 4"
    script = ["Thought: Look.\nAction: faq\nAction Input: {}", f"Thought: Done.\nAnswer: {quiz}"]
    host = make(memory, script, {}, capture=True)

    def faq():
        return "Question: Our margin?\nAnswer: 42%"

    host.agent = ReActAgent(llm=host.model, tools=[faq], streaming=False)
    host.say("Quiz me.")
    assert [item.content for item in memory.export()] == ["Quiz me.", quiz]


def test_a_blocking_chat_engine_recalls_captures_and_learns(make, memory, tmp_path):
    said = [{"role": "user", "text": "Our cat Miso will only eat tuna."}]
    memory.capture(said, thread="old", timestamp="2026-01-05T10:00:00Z")
    learnt = {"facts": [{"quote": "Our cat Miso", "text": "Has a cat, Miso."}]}
    host = make(memory, ["Fish.", json.dumps(learnt)], {"learn": True, "thread": "1"})
    engine = SimpleChatEngine.from_defaults(llm=host.model, memory=host.chat)
    assert str(engine.chat(QUESTION)) == "Fish."
    assert "Miso" in repr(host.prompts[0])
    memory.close()
    with mempin.Memory(path=tmp_path / "memory.db", domain="ana") as reopened:
        assert [item.content for item in reopened.export(thread="1", kind="turn")] == [
            QUESTION,
            "Fish.",
        ]
        assert [fact.content for fact in reopened.profile()] == ["Has a cat, Miso."]


def test_what_is_forgotten_leaves_the_prompt_with_the_reasoning_on_it(make, knowing):
    agent = make(knowing, ["Fish.", "Yes.", "Bye."], {})
    agent.thoughts = [ThinkingBlock(content="Hmm.")]
    agent.say(QUESTION)
    agent.say("Thanks!")
    knowing.forget(thread="cat")
    agent.say("How tall is a zebra?")
    for word in ("Miso", "Hmm."):
        assert [word in repr(prompt) for prompt in agent.prompts[1:]] == [True, False]


def test_a_saved_context_holds_no_memory_and_goes_on_with_a_new_one(make, knowing):
    host = make(knowing, ["Fish.", "Tuna."], {})

    async def chat():
        context = Context(host.agent)
        await host.agent.run(QUESTION, ctx=context, memory=host.chat)
        with pytest.warns(match="unserializable key: memory"):
            saved = json.dumps(context.to_dict())
        context = Context.from_dict(host.agent, json.loads(saved))
        again = {"chat_history": host.chat.get_all(), "memory": MempinMemory(knowing)}
        await host.agent.run("Which fish?", ctx=context, **again)

    asyncio.run(chat())
    assert host.prompts[1][: len(host.prompts[0])] == host.prompts[0]
