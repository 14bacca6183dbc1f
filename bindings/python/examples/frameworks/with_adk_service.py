from google.adk import Agent, Context, Runner
from google.adk.sessions import InMemorySessionService
from google.adk.tools.load_memory_tool import load_memory_tool
from mempin import AsyncMemory
from mempin.adk import MempinMemoryService


async def remember(callback_context: Context) -> None:
    await callback_context.add_session_to_memory()


agent = Agent(
    name="helper",
    model="gemini-flash-latest",
    tools=[load_memory_tool],
    after_agent_callback=remember,
)
runner = Runner(
    app_name="shop",
    agent=agent,
    session_service=InMemorySessionService(),
    memory_service=MempinMemoryService(AsyncMemory()),
)
