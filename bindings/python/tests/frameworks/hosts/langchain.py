import mempin.langchain
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from .host import IMAGE, INSTRUCTIONS, Host, Result


class FakeChatModel(GenericFakeChatModel):
    seen: list

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *args, **kwargs):
        self.seen.append(messages)
        return super()._generate(messages, *args, **kwargs)


class LangChain(Host):
    def build(self, recall, capture):
        adapter = mempin.langchain
        replies = (
            AIMessage(step)
            if isinstance(step, str)
            else AIMessage("", tool_calls=[{"name": t, "args": a, "id": i} for t, a, i in step])
            for step in self.script
        )
        self.model = FakeChatModel(messages=replies, seen=[], disable_streaming=True)
        self.agent = create_agent(
            self.model,
            adapter.tools(self.memory, **self.tool_options),
            system_prompt=INSTRUCTIONS,
            middleware=[]
            if recall is None
            else [adapter.recall(self.memory, capture=capture, **recall)],
            checkpointer=InMemorySaver(),
        )
        self.config = {"configurable": {"thread_id": "1"}}

    def own_threads(self, turns):
        return [("1", turns)]

    def multimodal(self, *texts):
        image = {"type": "image_url", "image_url": {"url": IMAGE}}
        return [*({"type": "text", "text": text} for text in texts), image]

    def start(self, prompt):
        return {"messages": [{"role": "user", "content": prompt}]}

    def resume(self, approved):
        answers = {
            asked.id: {
                "type": "approve" if approved(asked.value["args"]) else "reject",
                "tool_call_id": asked.value["tool_call_id"],
            }
            for asked in self.interrupts
        }
        return Command(resume=answers)

    def run(self, given):
        self.agent.invoke(given, self.config, context=self.context)
        return self.read()

    async def arun(self, given):
        if self.mode == "async":
            await self.agent.ainvoke(given, self.config, context=self.context)
        else:
            async for _ in self.agent.astream(
                given, self.config, context=self.context, stream_mode="messages"
            ):
                pass
        return self.read()

    def read(self):
        state = self.agent.get_state(self.config)
        self.history, self.interrupts = state.values["messages"], state.interrupts
        self.systems = [messages[0].content for messages in self.model.seen]
        self.prompts = [[repr(each.content) for each in messages] for messages in self.model.seen]
        self.pending = [asked.value["args"] for asked in state.interrupts]
        for message in self.history:
            if isinstance(message, ToolMessage):
                failed = message.status == "error"
                self.results[message.tool_call_id] = Result(message.text, message.artifact, failed)
        return None if self.pending else self.history[-1].text
