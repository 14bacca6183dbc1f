import asyncio
import json

import agents
import mempin.openai_agents
from agents.testing import ScriptedModel, assistant_message, function_call

from .host import IMAGE, INSTRUCTIONS, Host, Result


class OpenAIAgents(Host):
    def build(self, recall, capture):
        adapter = mempin.openai_agents
        self.model = ScriptedModel(
            [
                [assistant_message(step)]
                if isinstance(step, str)
                else [function_call(tool, args, call_id=id_) for tool, args, id_ in step]
                for step in self.script
            ]
        )
        self.agent = agents.Agent(
            name="helper",
            instructions=INSTRUCTIONS,
            model=self.model,
            tools=adapter.tools(self.memory, **self.tool_options),
        )
        own = {name: value for name, value in (recall or {}).items() if name != "learn"}
        recalling = None if recall is None else adapter.recall(self.memory, **own)
        self.options = {"run_config": agents.RunConfig(call_model_input_filter=recalling)}
        if capture:
            names = ("on_error", "domain", "thread", "before_capture", "learn")
            shared = {name: recall[name] for name in names if name in recall}
            self.options["hooks"] = adapter.capture(self.memory, **shared)
        self.history = []

    def own_threads(self, _turns):
        """Tracing is off, and the SDK then shows no `group_id`."""
        return []

    def multimodal(self, *texts):
        image = {"type": "input_image", "image_url": IMAGE, "detail": "auto"}
        return [*({"type": "input_text", "text": text} for text in texts), image]

    def start(self, prompt):
        return [*self.history, {"role": "user", "content": prompt}]

    def resume(self, approved):
        # Through a string, as in a server that is asked in one request and answered in another.
        saved = self.last.to_state().to_string()
        state = asyncio.run(agents.RunState.from_string(self.agent, saved))
        for item in state.get_interruptions():
            (state.approve if approved(json.loads(item.arguments)) else state.reject)(item)
        return state

    def run(self, given):
        return self.read(
            agents.Runner.run_sync(self.agent, given, context=self.context, **self.options)
        )

    async def arun(self, given):
        if self.mode == "async":
            return self.read(
                await agents.Runner.run(self.agent, given, context=self.context, **self.options)
            )
        result = agents.Runner.run_streamed(self.agent, given, context=self.context, **self.options)
        async for _ in result.stream_events():
            pass
        return self.read(result)

    def read(self, result):
        self.last, self.history = result, result.to_input_list()
        self.systems = [call.system_instructions for call in self.model.calls]
        self.prompts = [
            [call.system_instructions, *map(repr, call.input)] for call in self.model.calls
        ]
        self.pending = [json.loads(item.arguments) for item in result.interruptions]
        for item in result.new_items:
            if item.type == "tool_call_output_item":
                text = item.raw_item["output"]
                failed = text.startswith("Error:")
                self.results[item.raw_item["call_id"]] = Result(text, item.custom_data, failed)
        return result.final_output
