import asyncio
import os
import threading

import agents
import mempin
import pydantic_ai
import pytest
from hosted_service import Service
from hosts.adk import ADK
from hosts.langchain import LangChain
from hosts.llama_index import LlamaIndex
from hosts.openai_agents import OpenAIAgents
from hosts.pydantic_ai import PydanticAI

PREFIXES = ("LANGSMITH_", "LANGCHAIN_", "OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_", "OTEL_")
# With none of their variables set, LangSmith does not trace and no SDK finds a key or a URL.
for name in list(os.environ):
    if name.startswith(PREFIXES):
        del os.environ[name]
agents.set_trace_processors([])
agents.set_tracing_disabled(True)
pydantic_ai.models.ALLOW_MODEL_REQUESTS = False


def pytest_itemcollected(item):
    """LlamaIndex and ADK give these warnings about their own code."""
    own = ("::pydantic.PydanticDeprecationWarning", ":The `plugins` argument", ":is_running called")
    item.add_marker(pytest.mark.filterwarnings(*(f"ignore{each}" for each in own)))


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
