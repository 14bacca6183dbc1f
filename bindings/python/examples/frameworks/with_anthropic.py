from anthropic import Anthropic
from mempin import Memory
from mempin.anthropic import MemoryTool


def reply(client: Anthropic, model: str, user_id: str, prompt: str) -> str:
    with Memory(domain=user_id) as memory:
        answer = client.beta.messages.tool_runner(
            model=model,
            max_tokens=2048,
            messages=[{"role": "user", "content": prompt}],
            tools=[MemoryTool(memory)],
        ).until_done()
        return "".join(block.text for block in answer.content if block.type == "text")
