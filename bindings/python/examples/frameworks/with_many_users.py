from dataclasses import dataclass

from mempin import AsyncMemory
from mempin.pydantic_ai import recall, tools
from pydantic_ai import Agent


@dataclass
class User:
    id: str


memory = AsyncMemory()
agent = Agent(
    deps_type=User,
    tools=tools(memory, domain=lambda user: user.id),
    capabilities=[recall(memory, domain=lambda user: user.id, learn=True)],
)
