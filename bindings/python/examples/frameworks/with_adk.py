from google.adk import Agent, Runner
from google.adk.apps import App
from google.adk.sessions import InMemorySessionService
from mempin import AsyncMemory
from mempin.adk import recall, tools

memory = AsyncMemory()
agent = Agent(name="helper", model="gemini-flash-latest", tools=tools(memory))
app = App(name="shop", root_agent=agent, plugins=[recall(memory, learn=True)])
runner = Runner(app=app, session_service=InMemorySessionService())
