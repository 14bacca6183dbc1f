from agents import Agent, Model, RunConfig, Runner
from mempin import AsyncMemory
from mempin.openai_agents import capture, recall, tools


async def reply(model: Model, user_id: str, prompt: str) -> str:
    async with AsyncMemory(domain=user_id) as memory:
        agent = Agent(
            name="helper", model=model, instructions=memory.instructions, tools=tools(memory)
        )
        config = RunConfig(call_model_input_filter=recall(memory, on_error=print))
        result = await Runner.run(agent, prompt, run_config=config, hooks=capture(memory))
        return str(result.final_output)
