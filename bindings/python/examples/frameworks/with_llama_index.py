from llama_index.core.agent import FunctionAgent
from llama_index.core.llms import LLM
from mempin import AsyncMemory
from mempin.llama_index import MempinMemory, tools


async def reply(llm: LLM, user_id: str, prompt: str) -> str:
    async with AsyncMemory(domain=user_id) as memory:
        agent = FunctionAgent(llm=llm, system_prompt=memory.instructions, tools=tools(memory))
        return str(await agent.run(prompt, memory=MempinMemory(memory, learn=True, llm=llm)))
