import asyncio

import mempin.llama_index
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent, ToolCallResult
from llama_index.core.base.llms import types as llama
from llama_index.core.llms import CustomLLM
from llama_index.core.llms.function_calling import FunctionCallingLLM
from llama_index.core.tools import ToolSelection

from .host import IMAGE, INSTRUCTIONS, Host, Result


class ScriptedLlama(FunctionCallingLLM, CustomLLM):
    host: object

    @property
    def metadata(self):
        return llama.LLMMetadata(is_chat_model=True, is_function_calling_model=True)

    def chat(self, messages, **_):
        host = self.host
        host.requests.append(messages)
        host.systems.append(messages[0].content)
        host.prompts.append([repr(message.blocks) for message in messages])
        step = host.script[len(host.systems) - 1]
        if isinstance(step, str):
            blocks = [*host.thoughts, llama.TextBlock(text=step)]
        else:
            blocks = [
                llama.ToolCallBlock(tool_name=t, tool_kwargs=a, tool_call_id=i) for t, a, i in step
            ]
        return llama.ChatResponse(message=llama.ChatMessage(blocks, role="assistant"))

    def stream_chat(self, messages, **_):
        yield self.chat(messages)

    def complete(self, *_, **__):
        raise NotImplementedError

    def stream_complete(self, *_, **__):
        raise NotImplementedError

    def _prepare_chat_with_tools(self, tools, chat_history, tool_required=False, **_):
        self.host.offered = [tool.metadata.to_openai_tool(True) for tool in tools]
        return {"messages": chat_history}

    def get_tool_calls_from_response(self, response, **_):
        return [
            ToolSelection(tool_id=b.tool_call_id, tool_name=b.tool_name, tool_kwargs=b.tool_kwargs)
            for b in response.message.blocks
            if isinstance(b, llama.ToolCallBlock)
        ]


class LlamaIndex(Host):
    recalls_after_answering = True

    def build(self, recall, capture):
        adapter = mempin.llama_index
        self.requests, self.thoughts = [], []
        self.model = ScriptedLlama(host=self)
        self.agent = FunctionAgent(
            llm=self.model,
            system_prompt=INSTRUCTIONS,
            tools=adapter.tools(self.memory),
            streaming=self.mode == "stream",
        )
        self.chat = None
        if recall is not None:
            self.chat = adapter.MempinMemory(self.memory, capture=capture, llm=self.model, **recall)

    def opening(self, profile):
        return (INSTRUCTIONS, profile)

    @property
    def openings(self):
        return [(system.content, first.blocks[0].text) for system, first, *_ in self.requests]

    def own_threads(self, _turns):
        return []

    def multimodal(self, *texts):
        return [*(llama.TextBlock(text=text) for text in texts), llama.ImageBlock(url=IMAGE)]

    def start(self, prompt):
        return llama.ChatMessage(prompt)

    def run(self, given):
        """No run blocks, so this mode tries the agent inside a workflow of agents."""
        return asyncio.run(self.arun(given, AgentWorkflow([self.agent])))

    async def arun(self, given, workflow=None):
        handler = (workflow or self.agent).run(given, memory=self.chat)
        try:
            async for event in handler.stream_events():
                if isinstance(event, ToolCallResult):
                    out = event.tool_output
                    self.results[event.tool_id] = Result(out.content, out.raw_output, out.is_error)
        except asyncio.CancelledError:
            await handler.cancel_run()  # A workflow is a task of its own.
            raise
        answer = await handler
        self.history = self.chat.get_all() if self.chat else []
        return str(answer)
