"""One way to drive each real framework with its fake model, and a loopback Mnemoverse.

A script is the model's replies in order: an answer's text, or a list of (tool, arguments).
"""

import asyncio
import itertools
import json
import os
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import agents
import mempin
import mempin.adk
import mempin.langchain
import mempin.llama_index
import mempin.openai_agents
import mempin.pydantic_ai
import pydantic_ai
import pytest
from agents.testing import ScriptedModel, assistant_message, function_call
from google import adk
from google.adk.agents.run_config import RunConfig, StreamingMode
from google.adk.apps import App
from google.adk.models import BaseLlm, LlmResponse
from google.adk.sessions import InMemorySessionService
from google.genai.types import Content, FunctionCall, FunctionResponse, Part
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent, ToolCallResult
from llama_index.core.base.llms import types as llama
from llama_index.core.llms import CustomLLM
from llama_index.core.llms.function_calling import FunctionCallingLLM
from llama_index.core.tools import ToolSelection
from pydantic_ai.messages import ImageUrl, ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

PREFIXES = ("LANGSMITH_", "LANGCHAIN_", "OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_", "OTEL_")
# With none of their variables set, LangSmith does not trace and no SDK finds a key or a URL.
for name in list(os.environ):
    if name.startswith(PREFIXES):
        del os.environ[name]
agents.set_trace_processors([])
agents.set_tracing_disabled(True)
pydantic_ai.models.ALLOW_MODEL_REQUESTS = False

INSTRUCTIONS = "Be brief."
IMAGE = "data:image/png;base64,AAAA"
PATIENCE = 60


def pytest_itemcollected(item):
    """LlamaIndex and ADK give these warnings about their own code."""
    own = ("::pydantic.PydanticDeprecationWarning", ":The `plugins` argument", ":is_running called")
    item.add_marker(pytest.mark.filterwarnings(*(f"ignore{each}" for each in own)))


@dataclass
class Result:
    text: str
    structured: object
    failed: bool


class Host:
    """An agent in one conversation. `say` and `decide` run it until it answers or asks."""

    instructions = INSTRUCTIONS  # As the model gets them.
    recalls_after_answering = False

    def __init__(self, mode, memory, script, recall=None, capture=False, tools=None):
        self.mode, self.memory, self.tool_options = mode, memory, tools or {}
        self.context = None  # The application's, for each run.
        ids = (f"call_{n}" for n in itertools.count())
        self.script = [
            step if isinstance(step, str) else [(*call, next(ids)) for call in step]
            for step in script
        ]
        self.systems = []  # Of each model call.
        self.prompts = []  # The same, and then each message as text.
        self.pending = []  # The arguments of the calls that await approval.
        self.results = {}
        self.build(recall, capture)

    def opening(self, profile):
        """How each request starts."""
        return f"{self.instructions}\n\n{profile}"

    @property
    def openings(self):
        return self.systems

    def say(self, prompt):
        return self.go(self.start(prompt))

    def decide(self, approved):
        return self.go(self.resume(approved))

    def go(self, given):
        return self.run(given) if self.mode == "sync" else asyncio.run(self.arun(given))


class OpenAIAgents(Host):
    def build(self, recall, capture):
        adapter = mempin.openai_agents
        self.model = ScriptedModel(
            [
                [assistant_message(step)]
                if isinstance(step, str)
                else [function_call(tool, args, call_id=id_) for tool, args, id_ in step]
                for step in self.script
            ]
        )
        self.agent = agents.Agent(
            name="helper",
            instructions=INSTRUCTIONS,
            model=self.model,
            tools=adapter.tools(self.memory, **self.tool_options),
        )
        own = {name: value for name, value in (recall or {}).items() if name != "learn"}
        recalling = None if recall is None else adapter.recall(self.memory, **own)
        self.options = {"run_config": agents.RunConfig(call_model_input_filter=recalling)}
        if capture:
            names = ("on_error", "domain", "thread", "before_capture", "learn")
            shared = {name: recall[name] for name in names if name in recall}
            self.options["hooks"] = adapter.capture(self.memory, **shared)
        self.history = []

    def own_threads(self, _turns):
        """Tracing is off, and the SDK then shows no `group_id`."""
        return []

    def multimodal(self, *texts):
        image = {"type": "input_image", "image_url": IMAGE, "detail": "auto"}
        return [*({"type": "input_text", "text": text} for text in texts), image]

    def start(self, prompt):
        return [*self.history, {"role": "user", "content": prompt}]

    def resume(self, approved):
        # Through a string, as in a server that is asked in one request and answered in another.
        saved = self.last.to_state().to_string()
        state = asyncio.run(agents.RunState.from_string(self.agent, saved))
        for item in state.get_interruptions():
            (state.approve if approved(json.loads(item.arguments)) else state.reject)(item)
        return state

    def run(self, given):
        return self.read(
            agents.Runner.run_sync(self.agent, given, context=self.context, **self.options)
        )

    async def arun(self, given):
        if self.mode == "async":
            return self.read(
                await agents.Runner.run(self.agent, given, context=self.context, **self.options)
            )
        result = agents.Runner.run_streamed(self.agent, given, context=self.context, **self.options)
        async for _ in result.stream_events():
            pass
        return self.read(result)

    def read(self, result):
        self.last, self.history = result, result.to_input_list()
        self.systems = [call.system_instructions for call in self.model.calls]
        self.prompts = [
            [call.system_instructions, *map(repr, call.input)] for call in self.model.calls
        ]
        self.pending = [json.loads(item.arguments) for item in result.interruptions]
        for item in result.new_items:
            if item.type == "tool_call_output_item":
                text = item.raw_item["output"]
                failed = text.startswith("Error:")
                self.results[item.raw_item["call_id"]] = Result(text, item.custom_data, failed)
        return result.final_output


class FakeChatModel(GenericFakeChatModel):
    seen: list

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *args, **kwargs):
        self.seen.append(messages)
        return super()._generate(messages, *args, **kwargs)


class LangChain(Host):
    def build(self, recall, capture):
        adapter = mempin.langchain
        replies = (
            AIMessage(step)
            if isinstance(step, str)
            else AIMessage("", tool_calls=[{"name": t, "args": a, "id": i} for t, a, i in step])
            for step in self.script
        )
        self.model = FakeChatModel(messages=replies, seen=[], disable_streaming=True)
        self.agent = create_agent(
            self.model,
            adapter.tools(self.memory, **self.tool_options),
            system_prompt=INSTRUCTIONS,
            middleware=[]
            if recall is None
            else [adapter.recall(self.memory, capture=capture, **recall)],
            checkpointer=InMemorySaver(),
        )
        self.config = {"configurable": {"thread_id": "1"}}

    def own_threads(self, turns):
        return [("1", turns)]

    def multimodal(self, *texts):
        image = {"type": "image_url", "image_url": {"url": IMAGE}}
        return [*({"type": "text", "text": text} for text in texts), image]

    def start(self, prompt):
        return {"messages": [{"role": "user", "content": prompt}]}

    def resume(self, approved):
        answers = {
            asked.id: {
                "type": "approve" if approved(asked.value["args"]) else "reject",
                "tool_call_id": asked.value["tool_call_id"],
            }
            for asked in self.interrupts
        }
        return Command(resume=answers)

    def run(self, given):
        self.agent.invoke(given, self.config, context=self.context)
        return self.read()

    async def arun(self, given):
        if self.mode == "async":
            await self.agent.ainvoke(given, self.config, context=self.context)
        else:
            async for _ in self.agent.astream(
                given, self.config, context=self.context, stream_mode="messages"
            ):
                pass
        return self.read()

    def read(self):
        state = self.agent.get_state(self.config)
        self.history, self.interrupts = state.values["messages"], state.interrupts
        self.systems = [messages[0].content for messages in self.model.seen]
        self.prompts = [[repr(each.content) for each in messages] for messages in self.model.seen]
        self.pending = [asked.value["args"] for asked in state.interrupts]
        for message in self.history:
            if isinstance(message, ToolMessage):
                failed = message.status == "error"
                self.results[message.tool_call_id] = Result(message.text, message.artifact, failed)
        return None if self.pending else self.history[-1].text


class PydanticAI(Host):
    def build(self, recall, capture):
        adapter = mempin.pydantic_ai
        self.model = FunctionModel(self.reply, stream_function=self.stream)
        self.agent = pydantic_ai.Agent(
            self.model,
            instructions=INSTRUCTIONS,
            tools=adapter.tools(self.memory, **self.tool_options),
            capabilities=[]
            if recall is None
            else [adapter.recall(self.memory, capture=capture, **recall)],
            output_type=[str, pydantic_ai.DeferredToolRequests],
        )
        self.history = []

    def own_threads(self, turns):
        return [(self.history[-1].conversation_id, turns)]

    def step(self, messages, info):
        self.systems.append(info.instructions)
        parts = [part for message in messages for part in message.parts]
        self.prompts.append([info.instructions, *(repr(getattr(p, "content", p)) for p in parts)])
        return self.script[len(self.systems) - 1]

    async def reply(self, messages, info):
        step = self.step(messages, info)
        calls = [] if isinstance(step, str) else [ToolCallPart(*call) for call in step]
        return ModelResponse(calls or [TextPart(step)])

    async def stream(self, messages, info):
        step = self.step(messages, info)
        if isinstance(step, str):
            for letter in step:
                yield letter
        else:
            for n, (tool, args, id_) in enumerate(step):
                yield {n: DeltaToolCall(tool, json.dumps(args), tool_call_id=id_)}

    def multimodal(self, *texts):
        return [*texts, ImageUrl(IMAGE, media_type="image/png")]

    def start(self, prompt):
        return {"user_prompt": prompt, "message_history": self.history}

    def resume(self, approved):
        answers = {call.tool_call_id: approved(call.args_as_dict()) for call in self.asked}
        results = pydantic_ai.DeferredToolResults(approvals=answers)
        return {"deferred_tool_results": results, "message_history": self.history}

    def run(self, given):
        result = self.agent.run_sync(**given, deps=self.context)
        return self.read(result, result.output)

    async def arun(self, given):
        if self.mode == "async":
            result = await self.agent.run(**given, deps=self.context)
            return self.read(result, result.output)
        async with self.agent.run_stream(**given, deps=self.context) as result:
            output = await result.get_output()
        return self.read(result, output)

    def read(self, result, output):
        self.history = result.all_messages()
        self.asked = [] if isinstance(output, str) else output.approvals
        self.pending = [call.args_as_dict() for call in self.asked]
        for part in (part for message in self.history for part in message.parts):
            if isinstance(part, ToolReturnPart):
                failed = part.outcome != "success"
                self.results[part.tool_call_id] = Result(part.content, part.metadata, failed)
        return None if self.pending else output


class ScriptedGemini(BaseLlm):
    host: object

    async def generate_content_async(self, llm_request, stream=False):
        host, system = self.host, llm_request.config.system_instruction
        host.requests.append(llm_request)
        host.systems.append(system)
        host.prompts.append([system, *(each.model_dump_json() for each in llm_request.contents)])
        step = host.script[len(host.systems) - 1]
        if isinstance(step, str):
            parts = [*host.thoughts, Part(text=step)]
            if stream:
                yield LlmResponse(content=Content(role="model", parts=parts), partial=True)
        else:
            parts = [Part(function_call=FunctionCall(name=t, args=a, id=i)) for t, a, i in step]
        yield LlmResponse(content=Content(role="model", parts=parts))


class ADK(Host):
    instructions = f'{INSTRUCTIONS}\n\nYou are an agent. Your internal name is "helper".'

    def build(self, recall, capture):
        self.requests, self.thoughts = [], []
        self.model = ScriptedGemini(model="scripted", host=self)
        tools = mempin.adk.tools(self.memory, **self.tool_options)
        self.agent = adk.Agent(
            name="helper", model=self.model, instruction=INSTRUCTIONS, tools=tools
        )
        self.plugins = []
        if recall is not None:
            self.plugins.append(mempin.adk.recall(self.memory, capture=capture, **recall))
        self.sessions, self.service = InMemorySessionService(), None
        self.app, self.user, self.session_id = "shop", "ana", "1"

    def own_threads(self, turns):
        return [("1", turns)]

    def multimodal(self, *texts):
        image = Part.from_uri(file_uri=IMAGE, mime_type="image/png")
        return [*(Part(text=text) for text in texts), image]

    def start(self, prompt):
        return Content(role="user", parts=[Part(text=prompt)] if type(prompt) is str else prompt)

    def resume(self, approved):
        answers = [
            FunctionResponse(id=call.id, name=call.name, response={"confirmed": approved(args)})
            for call, args in zip(self.asked, self.pending, strict=True)
        ]
        return Content(role="user", parts=[Part(function_response=each) for each in answers])

    def runner(self):
        return adk.Runner(
            app=App(name=self.app, root_agent=self.agent, plugins=self.plugins),
            session_service=self.sessions,
            memory_service=self.service,
            auto_create_session=True,
        )

    def run(self, given):
        ids = {"user_id": self.user, "session_id": self.session_id}
        return self.read(list(self.runner().run(**ids, new_message=given)))

    async def arun(self, given):
        ids = {"user_id": self.user, "session_id": self.session_id}
        config = RunConfig(streaming_mode=StreamingMode.SSE) if self.mode == "stream" else None
        events = self.runner().run_async(**ids, new_message=given, run_config=config)
        return self.read([event async for event in events])

    def read(self, events):
        self.session = self.sessions.sessions[self.app][self.user][self.session_id]
        self.history = self.session.events
        calls = [call for event in events for call in event.get_function_calls()]
        self.asked = [call for call in calls if call.name == "adk_request_confirmation"]
        self.pending = [call.args["originalFunctionCall"]["args"] for call in self.asked]
        for given in (each for event in events for each in event.get_function_responses()):
            text = given.response.get("result") or given.response.get("error")
            self.results[given.id] = Result(text, None, "error" in given.response)
        return None if self.pending else events[-1].content.parts[-1].text


class ScriptedLlama(FunctionCallingLLM, CustomLLM):
    host: object

    @property
    def metadata(self):
        return llama.LLMMetadata(is_chat_model=True, is_function_calling_model=True)

    def chat(self, messages, **_):
        host = self.host
        host.requests.append(messages)
        host.systems.append(messages[0].content)
        host.prompts.append([repr(message.blocks) for message in messages])
        step = host.script[len(host.systems) - 1]
        if isinstance(step, str):
            blocks = [*host.thoughts, llama.TextBlock(text=step)]
        else:
            blocks = [
                llama.ToolCallBlock(tool_name=t, tool_kwargs=a, tool_call_id=i) for t, a, i in step
            ]
        return llama.ChatResponse(message=llama.ChatMessage(blocks, role="assistant"))

    def stream_chat(self, messages, **_):
        yield self.chat(messages)

    def complete(self, *_, **__):
        raise NotImplementedError

    def stream_complete(self, *_, **__):
        raise NotImplementedError

    def _prepare_chat_with_tools(self, tools, chat_history, tool_required=False, **_):
        self.host.offered = [tool.metadata.to_openai_tool(True) for tool in tools]
        return {"messages": chat_history}

    def get_tool_calls_from_response(self, response, **_):
        return [
            ToolSelection(tool_id=b.tool_call_id, tool_name=b.tool_name, tool_kwargs=b.tool_kwargs)
            for b in response.message.blocks
            if isinstance(b, llama.ToolCallBlock)
        ]


class LlamaIndex(Host):
    recalls_after_answering = True

    def build(self, recall, capture):
        adapter = mempin.llama_index
        self.requests, self.thoughts = [], []
        self.model = ScriptedLlama(host=self)
        self.agent = FunctionAgent(
            llm=self.model,
            system_prompt=INSTRUCTIONS,
            tools=adapter.tools(self.memory),
            streaming=self.mode == "stream",
        )
        self.chat = None
        if recall is not None:
            self.chat = adapter.MempinMemory(self.memory, capture=capture, llm=self.model, **recall)

    def opening(self, profile):
        return (INSTRUCTIONS, profile)

    @property
    def openings(self):
        return [(system.content, first.blocks[0].text) for system, first, *_ in self.requests]

    def own_threads(self, _turns):
        return []

    def multimodal(self, *texts):
        return [*(llama.TextBlock(text=text) for text in texts), llama.ImageBlock(url=IMAGE)]

    def start(self, prompt):
        return llama.ChatMessage(prompt)

    def run(self, given):
        """No run blocks, so this mode tries the agent inside a workflow of agents."""
        return asyncio.run(self.arun(given, AgentWorkflow([self.agent])))

    async def arun(self, given, workflow=None):
        handler = (workflow or self.agent).run(given, memory=self.chat)
        try:
            async for event in handler.stream_events():
                if isinstance(event, ToolCallResult):
                    out = event.tool_output
                    self.results[event.tool_id] = Result(out.content, out.raw_output, out.is_error)
        except asyncio.CancelledError:
            await handler.cancel_run()  # A workflow is a task of its own.
            raise
        answer = await handler
        self.history = self.chat.get_all() if self.chat else []
        return str(answer)


HOSTS = {
    "openai_agents": OpenAIAgents,
    "langchain": LangChain,
    "pydantic_ai": PydanticAI,
    "adk": ADK,
    "llama_index": LlamaIndex,
}


@pytest.fixture
def hosts():
    return HOSTS


@pytest.fixture(params=HOSTS)
def framework(request):
    return HOSTS[request.param]


@pytest.fixture(params=["sync", "async", "stream"])
def host(request, framework):
    """Makes an agent of each framework, for each way of running it."""
    # `run_sync` would otherwise make a loop that nothing closes.
    loop = asyncio.new_event_loop()

    def make(*args, **kwargs):
        made = framework(request.param, *args, **kwargs)
        run = made.run
        made.run = lambda given: (asyncio.set_event_loop(loop), run(given))[1]
        return made

    yield make
    asyncio.set_event_loop(None)
    loop.close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        service = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        service.requests.append((self.path, body))
        service.asked.set()
        if service.hangs:
            self.connection.settimeout(PATIENCE)
            self.rfile.read(1)
            service.hung_up.set()
            return
        reply = json.dumps(service.replies.pop(0) if service.replies else service.reply).encode()
        self.send_response(service.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


class Service(ThreadingHTTPServer):
    """Its first `reply` suits both a write and a search."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.status, self.hangs = [], 200, False
        self.reply = {
            "stored": True,
            "atom_id": "5d0c7a52-1b6e-4f3a-9c21-7e8d40aa13f6",
            "items": [],
        }
        self.replies = []  # Given first, one for each request.
        self.asked, self.hung_up = threading.Event(), threading.Event()

    def memory(self, **options):
        key = "mk_live_" + "0123456789abcdef" * 2
        return mempin.Memory(backend="mnemoverse", base_url=self.url, api_key=key, **options)

    def sent(self, route, field):
        return [body[field] for path, body in self.requests if path.endswith(route)]


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Service() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def everyones(tmp_path):
    with mempin.Memory(path=tmp_path / "memory.db") as opened:
        yield opened


@pytest.fixture
def memory(tmp_path):
    with mempin.Memory(path=tmp_path / "memory.db", domain="ana") as opened:
        yield opened
