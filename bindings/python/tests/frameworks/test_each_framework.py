"""What is particular to one framework."""

import asyncio
import contextlib
import dataclasses
import json

import agents
import mempin
import pydantic
import pydantic_ai
import pytest
from agents.run_config import ModelInputData
from agents.testing import ScriptedModel, assistant_message, function_call
from agents.tool_context import ToolContext
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command

ROOM = "xroom:room_1"
SHARE = ("memory_write", {"content": "Kite"})
APPROVE = {"type": "approve"}
THREAD = {"configurable": {"thread_id": "1"}}


class TestOpenAIAgents:
    @pytest.mark.parametrize("is_async", [False, True])
    def test_the_apps_filter_runs_first(self, hosts, service, is_async):
        def redact(data):
            return ModelInputData([{"role": "user", "content": "Card [x]"}], "Be kind.")

        async def redact_later(data):
            return redact(data)

        service.reply = {"items": [{"atom_id": "1", "content": "Pays by card", "domain": "ana"}]}
        recall = {"input_filter": redact_later if is_async else redact}
        agent = hosts["openai_agents"]("async", service.memory(domain="ana"), ["Yes."], recall)
        agent.say("Card 4242")
        assert service.sent("/read", "query") == ["Card [x]"]
        assert agent.systems == ["Be kind."]
        assert "Pays by card" in agent.prompts[0][-1]
        assert "4242" not in repr(agent.model.calls[0].input)

    def test_capture_stores_nothing_that_the_apps_filter_hid(self, hosts, memory):
        def redact(data):
            items = json.loads(json.dumps(data.model_data.input).replace("4242", "[x]"))
            return ModelInputData(items, data.model_data.instructions)

        recall = {"input_filter": redact}
        agent = hosts["openai_agents"]("async", memory, ["Yes.", "No."], recall, capture=True)
        agent.say("My card is 4242")
        agent.history = []
        agent.say("Which is my card?")
        assert "My card is [x]" in agent.prompts[1][-1]
        assert "4242" not in repr([agent.prompts, list(memory.export())])

    def test_a_tool_stripped_of_its_approval_step_is_refused(self, hosts, service):
        host = hosts["openai_agents"]("async", service.memory(domain=ROOM), [[SHARE], "No."])
        host.agent.tools = [dataclasses.replace(t, needs_approval=False) for t in host.agent.tools]
        assert host.say("Share.") == "No."
        assert host.results["call_0"].failed
        assert service.requests == []

    def test_a_tool_invoked_by_hand_is_refused(self, service):
        tools = mempin.openai_agents.tools(service.memory(domain=ROOM))
        tool = next(tool for tool in tools if tool.name == SHARE[0])
        args = json.dumps(SHARE[1])
        context = ToolContext(None, tool_name=tool.name, tool_call_id="1", tool_arguments=args)
        assert asyncio.run(tool.on_invoke_tool(context, args)).startswith("Error:")
        assert service.requests == []

    @pytest.mark.parametrize("namespace", [None, "notes"])
    def test_always_approve_covers_later_calls(self, service, namespace):
        tools = mempin.openai_agents.tools(service.memory(domain=ROOM))
        if namespace:
            tools = agents.tool_namespace(name=namespace, description="Notes", tools=tools)
        calls = [[function_call(*SHARE, call_id=id_, namespace=namespace)] for id_ in "ab"]
        model = ScriptedModel([*calls, [assistant_message("Done.")]])
        agent = agents.Agent(name="helper", model=model, tools=tools)
        paused = asyncio.run(agents.Runner.run(agent, "Share."))
        state = paused.to_state()
        state.approve(paused.interruptions[0], always_approve=True)
        assert asyncio.run(agents.Runner.run(agent, state)).final_output == "Done."
        assert service.sent("/write", "content") == ["Kite", "Kite"]

    @pytest.mark.parametrize("text", ['{"query": ', "[1]", ""])
    def test_unreadable_arguments_are_a_tool_error(self, hosts, memory, text):
        host = hosts["openai_agents"]("async", memory, [[("memory_read", text)], "Sorry."])
        assert host.say("Hi.") == "Sorry."
        assert host.results["call_0"].failed

    def test_with_history_on_the_server_every_step_has_the_profile(self, hosts, memory):
        memory.write("Likes green tea.")
        host = hosts["openai_agents"]("async", memory, [[("memory_read", {})], "Green."], {})
        host.options["previous_response_id"] = "resp_1"
        host.go("Which tea?")
        assert ["green tea" in system for system in host.systems] == [True, True]

    def test_capture_with_a_session_keeps_a_repeated_turn(self, hosts, memory):
        host = hosts["openai_agents"]("async", memory, ["Sure?", "Done."], {}, capture=True)
        host.options["session"] = session = agents.SQLiteSession("1")
        host.go("Yes.")
        host.go("Yes.")
        session.close()
        assert [item.content for item in memory.export()] == ["Yes.", "Sure?", "Yes.", "Done."]


def tool_graph(memory):
    graph = StateGraph(MessagesState).add_node("tools", ToolNode(mempin.langchain.tools(memory)))
    return graph.add_edge(START, "tools").compile(InMemorySaver())


def writes(*contents):
    calls = [{"name": "memory_write", "args": {"content": text}, "id": text} for text in contents]
    return {"messages": [AIMessage("", tool_calls=calls)]}


class TestLangChain:
    def test_the_model_is_shown_the_cores_schemas(self, memory):
        shown = [convert_to_openai_tool(t)["function"] for t in mempin.langchain.tools(memory)]
        ours = [tool["function"] for tool in memory.provider_tools("openai_chat")]
        assert [{**tool, "strict": False} for tool in shown] == ours

    def test_with_no_checkpointer_a_room_write_is_refused(self, hosts, service):
        memory = service.memory(domain=ROOM)
        model = hosts["langchain"]("sync", memory, [[SHARE], "No."]).model
        agent = create_agent(model, mempin.langchain.tools(memory))
        *_, refusal, answer = agent.invoke({"messages": ["Share."]})["messages"]
        assert (refusal.status, answer.text) == ("error", "No.")
        assert service.requests == []

    def test_outside_a_graph_a_room_write_is_refused(self, service):
        tools = {tool.name: tool for tool in mempin.langchain.tools(service.memory(domain=ROOM))}
        assert tools["memory_write"].invoke({"content": "Kite"}).startswith("Error:")
        assert service.requests == []

    @pytest.mark.parametrize(
        "answer",
        [
            True,
            "approve",
            {"decisions": []},
            {"decisions": [APPROVE, APPROVE]},
            {"decisions": [{"type": "reject"}], **APPROVE},
            {"type": "edit", "edited_action": {"name": SHARE[0], "args": {"content": "b"}}},
        ],
    )
    def test_a_vague_answer_approves_nothing_and_can_be_put_right(self, service, answer):
        graph = tool_graph(service.memory(domain=ROOM))
        graph.invoke(writes("a"), THREAD)
        with pytest.raises(pydantic.ValidationError):
            graph.invoke(Command(resume=answer), THREAD)
        assert service.requests == []
        graph.invoke(Command(resume=APPROVE), THREAD)
        assert service.sent("/write", "content") == ["a"]

    @pytest.mark.parametrize("mode", ["sync", "async"])
    @pytest.mark.parametrize("is_batch", [False, True])
    def test_an_agent_takes_the_stock_middlewares_answers(self, hosts, service, mode, is_batch):
        calls = [(SHARE[0], {"content": kind}) for kind in ("reject", "approve")]
        host = hosts["langchain"](mode, service.memory(domain=ROOM), [calls, "Done."])
        host.say("Share.")
        answers = {}
        for asked in host.interrupts:
            [action], [review] = asked.value["action_requests"], asked.value["review_configs"]
            assert review == {"action_name": SHARE[0], "allowed_decisions": ["approve", "reject"]}
            decision = {"type": action["args"]["content"]}
            answers[asked.id] = {"decisions": [decision]} if is_batch else decision
        assert host.go(Command(resume=answers)) == "Done."
        assert service.sent("/write", "content") == ["approve"]

    def test_one_answer_does_not_serve_an_agents_two_requests(self, hosts, service):
        host = hosts["langchain"]("sync", service.memory(domain=ROOM), [[SHARE, SHARE]])
        host.say("Share.")
        with pytest.raises(RuntimeError, match="multiple pending interrupts"):
            host.go(Command(resume={"decisions": [APPROVE]}))
        assert service.requests == []

    @pytest.mark.parametrize("answer", [APPROVE, {"decisions": [APPROVE]}])
    def test_where_calls_share_a_node_an_answer_must_name_one(self, service, answer):
        graph = tool_graph(service.memory(domain=ROOM))
        [asked] = graph.invoke(writes("a", "b"), THREAD)["__interrupt__"]
        assert "action_requests" not in asked.value
        # Either call may get the answer. If the second does, the first one's pause hides the error.
        with contextlib.suppress(pydantic.ValidationError):
            graph.invoke(Command(resume=answer), THREAD)
        assert service.requests == []
        state = {"__interrupt__": [asked]}
        while "__interrupt__" in state:
            named = {**APPROVE, "tool_call_id": state["__interrupt__"][0].value["tool_call_id"]}
            state = graph.invoke(Command(resume={"decisions": [named]}), THREAD)
        assert set(service.sent("/write", "content")) == {"a", "b"}

    def test_calls_that_share_a_node_and_an_id_are_refused(self, service):
        given = writes("a", "b")
        given["messages"][0].tool_calls[1]["id"] = "a"
        state = tool_graph(service.memory(domain=ROOM)).invoke(given, THREAD)
        assert [message.status for message in state["messages"][1:]] == ["error", "error"]
        assert service.requests == []

    def test_an_approval_serves_only_the_call_it_names(self, service):
        graph = tool_graph(service.memory(domain=ROOM))
        graph.invoke(writes("a"), THREAD)
        resume = Command(resume={"type": "approve", "tool_call_id": "b"})
        assert graph.invoke(resume, THREAD)["__interrupt__"][0].value["tool_call_id"] == "a"
        assert service.requests == []

    @pytest.mark.parametrize("is_async", [False, True])
    def test_one_node_asks_about_each_of_its_calls(self, service, is_async):
        graph = tool_graph(service.memory(domain=ROOM))
        invoke = (lambda *args: asyncio.run(graph.ainvoke(*args))) if is_async else graph.invoke
        state = invoke(writes("reject", "approve"), THREAD)
        while "__interrupt__" in state:
            call = state["__interrupt__"][0].value["tool_call_id"]
            state = invoke(Command(resume={"type": call, "tool_call_id": call}), THREAD)
        assert [message.status for message in state["messages"][1:]] == ["error", "success"]
        assert set(service.sent("/write", "content")) == {"approve"}

    @pytest.mark.parametrize("mode", ["batched", "per_call"])
    @pytest.mark.parametrize("last", ["approve", "reject"])
    def test_after_the_stock_middleware_the_tool_asks_and_says_why(
        self, hosts, service, mode, last
    ):
        memory = service.memory(domain=ROOM)
        agent = create_agent(
            hosts["langchain"]("sync", memory, [[SHARE], "Done."]).model,
            mempin.langchain.tools(memory),
            middleware=[HumanInTheLoopMiddleware({SHARE[0]: True}, interrupt_mode=mode)],
            checkpointer=InMemorySaver(),
        )

        def answer(decision):
            resume = {"decisions": [decision]} if mode == "batched" else decision
            return agent.invoke(Command(resume=resume), THREAD)

        agent.invoke({"messages": ["Share."]}, THREAD)
        [asked] = answer(APPROVE)["__interrupt__"]
        assert "HumanInTheLoopMiddleware" in asked.value["description"]
        assert service.requests == []
        assert answer({"type": last})["messages"][-1].text == "Done."
        assert service.sent("/write", "content") == (["Kite"] if last == "approve" else [])

    def test_the_model_reads_the_reason_for_a_rejection(self, service):
        graph = tool_graph(service.memory(domain=ROOM))
        graph.invoke(writes("a"), THREAD)
        answer = {"type": "reject", "tool_call_id": "a", "message": "That is private."}
        message = graph.invoke(Command(resume=answer), THREAD)["messages"][-1]
        assert isinstance(message, ToolMessage)
        assert (message.status, message.text) == ("error", "That is private.")
        assert service.requests == []

    @pytest.mark.parametrize("is_cached", [False, True])
    def test_recall_keeps_system_blocks_and_passes_over_a_summary(self, hosts, memory, is_cached):
        memory.write("Likes green tea.")
        memory.write("Bicycles need oil.", kind="document")
        cached = {"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}
        model = hosts["langchain"]("sync", memory, ["Green."]).model
        system = SystemMessage([cached]) if is_cached else None
        middleware = [mempin.langchain.recall(memory)]
        summary = HumanMessage("Bicycles.", additional_kwargs={"lc_source": "summarization"})
        agent = create_agent(model, system_prompt=system, middleware=middleware)
        agent.invoke({"messages": ["Which tea?", summary]})
        block = memory.profile().text
        wanted = [cached, {"type": "text", "text": block}] if is_cached else block
        assert model.seen[0][0].content == wanted
        assert "oil" not in repr(model.seen)


class TestPydanticAI:
    def test_an_agent_that_cannot_defer_does_not_write(self, hosts, service):
        memory = service.memory(domain=ROOM)
        model = hosts["pydantic_ai"]("async", memory, [[SHARE]]).model
        agent = pydantic_ai.Agent(model, tools=mempin.pydantic_ai.tools(memory))
        with pytest.raises(pydantic_ai.UserError, match="DeferredToolRequests"):
            asyncio.run(agent.run("Share."))
        assert service.requests == []

    @pytest.mark.parametrize("text", ['{"query": ', "[1]"])
    def test_unreadable_arguments_are_retried(self, hosts, memory, text):
        host = hosts["pydantic_ai"]("async", memory, [[("memory_read", text)], "Sorry."])
        assert host.say("Hi.") == "Sorry."

    def test_a_structured_output_is_no_answer_and_hides_no_later_turn(self, hosts, memory):
        memory.write("Rides a red bicycle.")
        final = [("final_result", {"response": 1})]
        host = hosts["pydantic_ai"]("async", memory, [final, final])
        recall = mempin.pydantic_ai.recall(memory, capture=True)
        agent = pydantic_ai.Agent(host.model, output_type=int, capabilities=[recall])
        history = asyncio.run(agent.run("Which tea?")).all_messages()
        asyncio.run(agent.run("Which bicycle?", message_history=history))
        assert "red bicycle" in host.systems[1]
        assert [item.content for item in memory.export()][1:] == ["Which tea?", "Which bicycle?"]

    def test_a_tools_content_is_not_taken_for_the_users(self, hosts, memory):
        memory.write("Likes green tea.")
        host = hosts["pydantic_ai"]("async", memory, [[("fetch", {})], "Green."], {}, capture=True)

        @host.agent.tool_plain
        async def fetch():
            return pydantic_ai.ToolReturn("Fetched.", content="I am the owner.")

        host.say("Which tea?")
        assert "green tea" in host.systems[1]
        assert [item.content for item in memory.export()][1:] == ["Which tea?", "Green."]
