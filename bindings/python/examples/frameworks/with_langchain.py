from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from mempin import Memory
from mempin.langchain import recall, tools


def reply(model: BaseChatModel, user_id: str, prompt: str) -> str:
    with Memory(domain=user_id) as memory:
        agent = create_agent(
            model,
            tools(memory),
            system_prompt=memory.instructions,
            middleware=[recall(memory, capture=True, on_error=print)],
        )
        state = agent.invoke({"messages": [{"role": "user", "content": prompt}]})
        return str(state["messages"][-1].text)
