import mempin.adk
from google import adk
from google.adk.agents.run_config import RunConfig, StreamingMode
from google.adk.apps import App
from google.adk.models import BaseLlm, LlmResponse
from google.adk.sessions import InMemorySessionService
from google.genai.types import Content, FunctionCall, FunctionResponse, Part

from .host import IMAGE, INSTRUCTIONS, Host, Result


class ScriptedGemini(BaseLlm):
    host: object

    async def generate_content_async(self, llm_request, stream=False):
        host, system = self.host, llm_request.config.system_instruction
        host.requests.append(llm_request)
        host.systems.append(system)
        host.prompts.append([system, *(each.model_dump_json() for each in llm_request.contents)])
        step = host.script[len(host.systems) - 1]
        if isinstance(step, str):
            parts = [*host.thoughts, Part(text=step)]
            if stream:
                yield LlmResponse(content=Content(role="model", parts=parts), partial=True)
        else:
            parts = [Part(function_call=FunctionCall(name=t, args=a, id=i)) for t, a, i in step]
        yield LlmResponse(content=Content(role="model", parts=parts))


class ADK(Host):
    instructions = f'{INSTRUCTIONS}\n\nYou are an agent. Your internal name is "helper".'

    def build(self, recall, capture):
        self.requests, self.thoughts = [], []
        self.model = ScriptedGemini(model="scripted", host=self)
        tools = mempin.adk.tools(self.memory, **self.tool_options)
        self.agent = adk.Agent(
            name="helper", model=self.model, instruction=INSTRUCTIONS, tools=tools
        )
        self.plugins = []
        if recall is not None:
            self.plugins.append(mempin.adk.recall(self.memory, capture=capture, **recall))
        self.sessions, self.service = InMemorySessionService(), None
        self.app, self.user, self.session_id = "shop", "ana", "1"

    def own_threads(self, turns):
        return [("1", turns)]

    def multimodal(self, *texts):
        image = Part.from_uri(file_uri=IMAGE, mime_type="image/png")
        return [*(Part(text=text) for text in texts), image]

    def start(self, prompt):
        return Content(role="user", parts=[Part(text=prompt)] if type(prompt) is str else prompt)

    def resume(self, approved):
        answers = [
            FunctionResponse(id=call.id, name=call.name, response={"confirmed": approved(args)})
            for call, args in zip(self.asked, self.pending, strict=True)
        ]
        return Content(role="user", parts=[Part(function_response=each) for each in answers])

    def runner(self):
        return adk.Runner(
            app=App(name=self.app, root_agent=self.agent, plugins=self.plugins),
            session_service=self.sessions,
            memory_service=self.service,
            auto_create_session=True,
        )

    def run(self, given):
        ids = {"user_id": self.user, "session_id": self.session_id}
        return self.read(list(self.runner().run(**ids, new_message=given)))

    async def arun(self, given):
        ids = {"user_id": self.user, "session_id": self.session_id}
        config = RunConfig(streaming_mode=StreamingMode.SSE) if self.mode == "stream" else None
        events = self.runner().run_async(**ids, new_message=given, run_config=config)
        return self.read([event async for event in events])

    def read(self, events):
        self.session = self.sessions.sessions[self.app][self.user][self.session_id]
        self.history = self.session.events
        calls = [call for event in events for call in event.get_function_calls()]
        self.asked = [call for call in calls if call.name == "adk_request_confirmation"]
        self.pending = [call.args["originalFunctionCall"]["args"] for call in self.asked]
        for given in (each for event in events for each in event.get_function_responses()):
            text = given.response.get("result") or given.response.get("error")
            self.results[given.id] = Result(text, None, "error" in given.response)
        return None if self.pending else events[-1].content.parts[-1].text
