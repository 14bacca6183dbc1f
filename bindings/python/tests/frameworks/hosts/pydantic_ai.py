import json

import mempin.pydantic_ai
import pydantic_ai
from pydantic_ai.messages import ImageUrl, ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

from .host import IMAGE, INSTRUCTIONS, Host, Result


class PydanticAI(Host):
    def build(self, recall, capture):
        adapter = mempin.pydantic_ai
        self.model = FunctionModel(self.reply, stream_function=self.stream)
        self.agent = pydantic_ai.Agent(
            self.model,
            instructions=INSTRUCTIONS,
            tools=adapter.tools(self.memory, **self.tool_options),
            capabilities=[]
            if recall is None
            else [adapter.recall(self.memory, capture=capture, **recall)],
            output_type=[str, pydantic_ai.DeferredToolRequests],
        )
        self.history = []

    def own_threads(self, turns):
        return [(self.history[-1].conversation_id, turns)]

    def step(self, messages, info):
        self.systems.append(info.instructions)
        parts = [part for message in messages for part in message.parts]
        self.prompts.append([info.instructions, *(repr(getattr(p, "content", p)) for p in parts)])
        return self.script[len(self.systems) - 1]

    async def reply(self, messages, info):
        step = self.step(messages, info)
        calls = [] if isinstance(step, str) else [ToolCallPart(*call) for call in step]
        return ModelResponse(calls or [TextPart(step)])

    async def stream(self, messages, info):
        step = self.step(messages, info)
        if isinstance(step, str):
            for letter in step:
                yield letter
        else:
            for n, (tool, args, id_) in enumerate(step):
                yield {n: DeltaToolCall(tool, json.dumps(args), tool_call_id=id_)}

    def multimodal(self, *texts):
        return [*texts, ImageUrl(IMAGE, media_type="image/png")]

    def start(self, prompt):
        return {"user_prompt": prompt, "message_history": self.history}

    def resume(self, approved):
        answers = {call.tool_call_id: approved(call.args_as_dict()) for call in self.asked}
        results = pydantic_ai.DeferredToolResults(approvals=answers)
        return {"deferred_tool_results": results, "message_history": self.history}

    def run(self, given):
        result = self.agent.run_sync(**given, deps=self.context)
        return self.read(result, result.output)

    async def arun(self, given):
        if self.mode == "async":
            result = await self.agent.run(**given, deps=self.context)
            return self.read(result, result.output)
        async with self.agent.run_stream(**given, deps=self.context) as result:
            output = await result.get_output()
        return self.read(result, output)

    def read(self, result, output):
        self.history = result.all_messages()
        self.asked = [] if isinstance(output, str) else output.approvals
        self.pending = [call.args_as_dict() for call in self.asked]
        for part in (part for message in self.history for part in message.parts):
            if isinstance(part, ToolReturnPart):
                failed = part.outcome != "success"
                self.results[part.tool_call_id] = Result(part.content, part.metadata, failed)
        return None if self.pending else output
