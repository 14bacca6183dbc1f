from agents import Agent, RunConfig, Runner
from mempin import AsyncMemory
from mempin.openai_agents import MempinSession, recall


async def reply(agent: Agent, user_id: str, chat_id: str, prompt: str) -> str:
    async with AsyncMemory(domain=user_id) as memory:
        session = MempinSession(memory, chat_id)
        config = RunConfig(call_model_input_filter=recall(memory, thread=chat_id))
        result = await Runner.run(agent, prompt, session=session, run_config=config)
        return str(result.final_output)
