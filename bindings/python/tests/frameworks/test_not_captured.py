"""What a guard blocked, and what a model asked of a sub-agent, are no part of the chat."""

import asyncio

import agents
import mempin
import pydantic_ai
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import after_agent, before_agent
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import SkipModelRequest
from pydantic_ai.messages import ModelResponse, TextPart

DELEGATING = [[("vet", {})], "Fish.", "Good."]


def stored(memory):
    return [turn.content for turn in memory.export(kind="turn")]


def test_an_answer_that_an_output_guardrail_may_withhold(hosts, memory):
    @agents.output_guardrail
    def withhold(*_):
        return agents.GuardrailFunctionOutput(None, tripwire_triggered=True)

    host = hosts["openai_agents"]("async", memory, ["Rude."], {}, capture=True)
    host.agent.output_guardrails = [withhold]
    with pytest.raises(agents.OutputGuardrailTripwireTriggered):
        host.say("Hi.")
    assert stored(memory) == ["Hi."]


@pytest.mark.parametrize("mode", ["sync", "async"])
class TestLangChain:
    @pytest.fixture
    def make(self, hosts, memory, mode):
        def make(script, *guards, tools=()):
            host = hosts["langchain"](mode, memory, script)
            middleware = [mempin.langchain.recall(memory, capture=True), *guards]
            host.agent = create_agent(
                host.model, tools, middleware=middleware, checkpointer=InMemorySaver()
            )
            return host

        return make

    def test_blocked_input(self, make, memory):
        @before_agent(can_jump_to=["end"])
        def guard(state, _runtime):
            is_rude = "rude" in state["messages"][-1].text
            return {"messages": [AIMessage("Blocked.")], "jump_to": "end"} if is_rude else None

        host = make(["Hello.", "Good."], guard)
        for prompt in ("Hi.", "Something rude.", "I sail."):
            host.say(prompt)
        assert stored(memory) == ["Hi.", "Hello.", "I sail.", "Good."]

    def test_an_answer_that_a_person_withholds(self, make, memory):
        @after_agent
        def review(state, _runtime):
            return {"messages": [AIMessage(interrupt({"args": {}}), id=state["messages"][-1].id)]}

        host = make(["Rude."], review)
        host.say("Hi.")
        host.go(Command(resume="Withheld."))
        assert stored(memory) == ["Hi.", "Withheld."]

    def test_a_sub_agents_prompt(self, make, memory):
        @tool
        def vet():
            """Asks the vet."""
            return host.agent.invoke({"messages": ["What does the cat eat?"]})["messages"][-1].text

        memory.capture([{"role": "user", "text": "Our cat will only eat tuna."}], thread="cat")
        host = make(DELEGATING, tools=[vet])
        host.say("I sail.")
        assert "tuna" in repr(host.prompts[1])
        assert stored(memory)[1:] == ["I sail.", "Good."]

    def test_but_an_agent_that_is_a_node_is_captured(self, make, memory):
        host = make(["Good."])
        graph = StateGraph(MessagesState).add_node("helper", host.agent).add_edge(START, "helper")
        host.agent = graph.compile(InMemorySaver())
        host.say("I sail.")
        assert stored(memory) == ["I sail.", "Good."]


class TestPydanticAI:
    def test_blocked_input(self, hosts, memory):
        class Guard(AbstractCapability):
            async def before_model_request(self, ctx, request_context):
                if "rude" in ctx.prompt:
                    raise SkipModelRequest(ModelResponse([TextPart("Blocked.")]))
                return request_context

        model = hosts["pydantic_ai"]("async", memory, ["Good."]).model
        capabilities = [mempin.pydantic_ai.recall(memory, capture=True), Guard()]
        agent = pydantic_ai.Agent(model, capabilities=capabilities)
        for prompt in ("I sail.", "Something rude."):
            asyncio.run(agent.run(prompt))
        assert stored(memory) == ["I sail.", "Good."]

    def test_a_sub_agents_prompt(self, hosts, memory):
        host = hosts["pydantic_ai"]("async", memory, DELEGATING, {}, capture=True)

        @host.agent.tool_plain
        async def vet():
            return (await host.agent.run("What does the cat eat?")).output

        host.say("I sail.")
        assert stored(memory) == ["I sail.", "Good."]
