from mempin import AsyncMemory
from mempin.pydantic_ai import recall, tools
from pydantic_ai import Agent
from pydantic_ai.models import Model


async def reply(model: Model, user_id: str, prompt: str) -> str:
    async with AsyncMemory(domain=user_id) as memory:
        agent = Agent(
            model,
            instructions=memory.instructions,
            tools=tools(memory),
            capabilities=[recall(memory, capture=True, on_error=print)],
        )
        return (await agent.run(prompt)).output
