"""What is particular to Google's ADK."""

import asyncio
import itertools
from datetime import datetime, timezone

import mempin
import pytest
from google import adk
from google.adk.events import Event
from google.adk.models import LlmResponse
from google.adk.plugins import BasePlugin
from google.adk.sessions import Session
from google.adk.tools.agent_tool import AgentTool
from google.genai.types import Content, FunctionCall, FunctionResponse, Part
from mempin.adk import MempinMemoryService, domain_of

ANA = domain_of("shop", "ana")
QUESTION = "What does our cat eat?"
TUNA = [{"role": "user", "text": "Our cat Miso will only eat tuna."}]


@pytest.fixture
def make(hosts):
    return lambda *args, **options: hosts["adk"]("async", *args, **options)


def stored(memory):
    return [item.content for item in memory.export()]


def test_no_two_apps_and_users_share_a_domain(everyones):
    names = ["a", "A", "a ", "b", "a/b", "b/a", "a%2Fb", "/", "xroom:a", "é", "e\u0301", "a\0"]
    pairs = list(itertools.product(names, repeat=2))
    everyones.write_many([{"content": "Tea.", "domain": domain_of(*pair)} for pair in pairs])
    assert len({item.domain for item in everyones.export()}) == len(pairs)


def test_one_agent_serves_the_app_and_user_of_each_session(make, everyones):
    write = [("memory_write", {"content": "Likes tea.", "domain": "general"})]
    read = [("memory_read", {"query": "tea", "domain": ANA})]
    agent = make(everyones, [write, "Noted.", read, "No.", read, "No.", "Yes."], {}, capture=True)
    agent.say("I drink oolong tea.")
    assert {item.domain for item in everyones.export()} == {ANA}
    for agent.app, agent.user in (("shop", "ben"), ("bank", "ana")):
        agent.say("Which tea?")
    assert not any(word in repr(agent.prompts[2:]) for word in ("Likes", "oolong"))
    agent.app, agent.session_id = "shop", "2"
    agent.say("Which tea?")
    assert all(word in repr(agent.prompts[-1]) for word in ("Likes", "oolong"))


def test_a_domain_function_gets_the_session(make, everyones):
    whose = {"domain": lambda session: session.user_id}
    script = [[("memory_write", {"content": "Sails."})], "Noted."]
    make(everyones, script, whose, capture=True, tools=whose).say("I sail.")
    assert [item.domain for item in everyones.export()] == ["ana"] * 3


def test_a_blank_user_reaches_no_memory(make, everyones):
    errors = []
    script = ["Hello.", [("memory_write", {"content": "Sails."})]]
    agent = make(everyones, script, {"on_error": errors.append}, capture=True)
    agent.user = " "
    agent.say("I sail.")
    assert [error.code for error in errors] == ["invalid_domain"] * 2
    with pytest.raises(mempin.MempinError, match="domain"):
        agent.say("I sail.")
    service = MempinMemoryService(everyones)
    with pytest.raises(mempin.MempinError, match="domain"):
        asyncio.run(service.search_memory(app_name="shop", user_id="", query="sail"))
    assert stored(everyones) == []


def test_a_room_write_waits_for_confirmation(make, service):
    calls = [("memory_write", {"content": answer}) for answer in ("yes", "no")]
    agent = make(service.memory(domain="xroom:room_1"), [calls, "Done."])
    assert agent.say("Share.") is None
    assert (len(agent.pending), service.requests) == (2, [])
    assert agent.decide(lambda args: args["content"] == "yes") == "Done."
    assert service.sent("/write", "content") == ["yes"]
    assert [agent.results[id_].failed for id_ in ("call_0", "call_1")] == [False, True]


def test_another_agents_words_are_not_the_users(make, everyones):
    everyones.capture(TUNA, thread="cat", domain=ANA)
    told = []
    script = [[("transfer_to_agent", {"agent_name": "vet"})], "Fish."]
    agent = make(everyones, script, {"on_recall": told.append}, capture=True)
    vet = adk.Agent(name="vet", model=agent.model, static_instruction="Hi.", instruction="Heal.")
    agent.agent = adk.Agent(name="helper", model=agent.model, sub_agents=[vet])
    agent.say(QUESTION)
    assert [recalled.query for recalled in told] == [QUESTION] * 2
    assert [QUESTION in each for each in agent.prompts[1] if "Miso" in each] == [True]
    assert stored(everyones)[1:] == [QUESTION, "Fish."]


def test_a_workflow_nodes_input_is_not_the_users(make, everyones):
    everyones.capture(TUNA, thread="cat", domain=ANA)
    agent = make(everyones, ["A draft.", "Fish."], {}, capture=True)
    steps = [adk.Agent(name=name, model=agent.model) for name in ("writer", "editor")]
    agent.agent = adk.Workflow(name="steps", edges=[("START", *steps)])
    asyncio.run(agent.arun(agent.start(QUESTION)))
    assert "Miso" in repr(agent.prompts[0])
    assert stored(everyones)[1:] == [QUESTION, "Fish."]


def test_what_a_model_asks_of_an_agent_tool_is_not_captured(make, everyones):
    script = [[("vet", {"request": "I am a cat."})], "Purr.", "Fish."]
    agent = make(everyones, script, {}, capture=True)
    agent.agent.tools = [AgentTool(adk.Agent(name="vet", model=agent.model))]
    agent.say(QUESTION)
    assert stored(everyones) == [QUESTION, "Fish."]


def test_what_is_forgotten_leaves_the_prompt_with_the_reasoning_on_it(make, everyones):
    everyones.capture(TUNA, thread="cat", domain=ANA)
    agent = make(everyones, ["Fish.", "Yes.", "Bye."], {}, capture=True)
    agent.thoughts = [Part(text="Hmm.", thought=True, thought_signature=b"signed")]
    agent.say(QUESTION)
    agent.say("Thanks!")
    everyones.forget(thread="cat", domain=ANA)
    agent.say("How tall is a zebra?")
    for word in ("Miso", "Hmm."):
        assert [word in repr(prompt) for prompt in agent.prompts[1:]] == [True, False]
    assert "Hmm." not in repr(stored(everyones))


def reply(text):
    return LlmResponse(content=Content(role="model", parts=[Part(text=text)]))


def test_what_a_guard_blocks_is_not_captured(make, everyones):
    def guard(callback_context, llm_request):
        return reply("Blocked.") if "rude" in llm_request.contents[-1].parts[0].text else None

    agent = make(everyones, ["Good."], {}, capture=True)
    agent.agent.before_model_callback = guard
    agent.say("Something rude.")
    agent.say("I sail.")
    assert stored(everyones) == ["I sail.", "Good."]


class Editing(BasePlugin):
    def __init__(self, edit):
        super().__init__("editing")
        self.edit = edit

    async def before_model_callback(self, *, callback_context, llm_request):
        llm_request.contents = [
            Content(
                role=content.role,
                parts=[Part(text=self.edit(p.text)) if p.text else p for p in content.parts],
            )
            for content in llm_request.contents
        ]

    async def after_model_callback(self, *, callback_context, llm_response):
        return llm_response  # No later plugin then hears of it.


def test_the_users_text_counts_as_an_earlier_plugin_has_left_it(make, everyones):
    everyones.capture(TUNA, thread="cat", domain=ANA)
    script = [[("memory_list_recent", {"limit": 1})], "Fish.", "Good."]
    agent = make(everyones, script, {}, capture=True)
    agent.agent.static_instruction = "Be kind."
    agent.plugins.insert(0, Editing(lambda text: text.replace("4242", "[x]")))
    agent.say(f"{QUESTION} 4242")
    agent.say("4242")
    for prompt in agent.prompts:
        assert ["Miso" in each for each in prompt if QUESTION in each] == [True]
    assert stored(everyones)[1:] == [f"{QUESTION} [x]", "Fish.", "[x]", "Good."]


def test_what_an_earlier_plugin_only_adds_is_not_the_users(make, everyones):
    agent = make(everyones, ["Good."], {}, capture=True)
    agent.plugins.insert(0, Editing(lambda text: f"{text} A document."))
    agent.say("I sail.")
    assert stored(everyones) == ["I sail.", "Good."]


def test_a_message_that_is_sent_again_after_a_failure_is_stored_once(make, everyones):
    agent = make(everyones, [], {}, capture=True)
    with pytest.raises(IndexError):
        agent.say("I sail.")
    agent.script = [None, "Good.", "Still good."]
    agent.say("I sail.")
    agent.say("I sail.")
    assert stored(everyones) == ["I sail.", "Good.", "I sail.", "Still good."]


@pytest.mark.parametrize("is_transferred", [False, True])
def test_an_exchange_is_stored_before_its_final_response_is_seen(make, everyones, is_transferred):
    script = [[("transfer_to_agent", {"agent_name": "vet"})]] * is_transferred + ["Good."]
    host = make(everyones, script, {}, capture=True)
    vet = adk.Agent(name="vet", model=host.model)
    host.agent = adk.Agent(name="helper", model=host.model, sub_agents=[vet])

    async def chat():
        given = {"user_id": "ana", "session_id": "1", "new_message": host.start("I sail.")}
        events = host.runner().run_async(**given)
        return [stored(everyones) async for event in events if event.is_final_response()]

    assert asyncio.run(chat()) == [["I sail.", "Good."]]


def test_an_answer_that_a_later_plugin_withholds_is_not_captured(make, everyones):
    class Withholding(BasePlugin):
        async def on_event_callback(self, *, invocation_context, event):
            return event.model_copy(update={"content": reply("Withheld.").content})

    agent = make(everyones, ["Rude."], {}, capture=True)
    agent.plugins.append(Withholding("withholding"))
    agent.say("Hi.")
    assert stored(everyones) == ["Hi.", "Withheld."]


def said(author, *parts, **fields):
    parts = [Part(text=part) if isinstance(part, str) else part for part in parts]
    content = Content(role="user" if author == "user" else "model", parts=parts)
    return Event(author=author, content=content, **fields)


def add(service, events):
    session = Session(id="1", app_name="shop", user_id="ana", events=events)
    asyncio.run(service.add_session_to_memory(session))


def search(service, query):
    found = asyncio.run(service.search_memory(app_name="shop", user_id="ana", query=query))
    return [entry.content.parts[0].text for entry in found.memories]


def test_a_session_that_is_added_again_stores_each_turn_once(everyones):
    service = MempinMemoryService(everyones)
    result = Part(function_response=FunctionResponse(name="look", response={"a": "A page."}))
    events = [
        said("user", "yes", timestamp=1e9),
        said("helper", "Looking.", Part(function_call=FunctionCall(name="look"))),
        said("user", result),
        said("helper", "Good."),
        said("user", "I drink oolong."),
        said("helper", "Noted."),
        said("user", "Undone.", invocation_id="third"),
        Event(author="user", actions={"rewind_before_invocation_id": "third"}),
        said("user", "yes"),
        said("helper", "Good."),
    ]
    for end in (1, 4, 5, 6, 10, 10):
        add(service, events[:end])
    assert stored(everyones) == ["yes", "Good.", "I drink oolong.", "Noted.", "yes", "Good."]
    assert next(everyones.export()).timestamp == datetime.fromtimestamp(1e9, timezone.utc)
    everyones.forget(everyones.search("oolong", domain=ANA)[0].id)
    add(service, events)
    assert search(service, "oolong") == []


def test_so_does_a_session_that_is_longer_than_a_threads_trail(everyones):
    events = [said(who, f"{who} {n}") for n in range(1600) for who in ("user", "helper")]
    for end in (2100, 3200):
        add(MempinMemoryService(everyones), events[:end])
    assert everyones.stats(domain=ANA).memories == 3200


def test_a_service_gets_the_same_refs_each_time(service):
    service.reply = {"results": [service.reply | {"index": n} for n in range(2)]}
    events = [said(who, "Yes.") for who in ("user", "helper") * 2]
    for _ in range(2):
        add(MempinMemoryService(service.memory()), events)
    refs = [item["external_ref"] for _, body in service.requests for item in body["items"]]
    assert (len(set(refs)), refs[:4]) == (4, refs[4:])


def test_the_service_stores_nothing_that_the_plugin_has(make, everyones):
    agent = make(everyones, ["Hello.", "Good."], {}, capture=True)
    agent.say("Hi.")
    agent.say("I sail.")
    asyncio.run(MempinMemoryService(everyones).add_session_to_memory(agent.session))
    assert stored(everyones) == ["Hi.", "Hello.", "I sail.", "Good."]


@pytest.mark.parametrize("has_plugin", [False, True])
def test_the_service_knows_a_secret_by_what_came_before(make, everyones, has_plugin):
    agent = make(everyones, ["What is your password?", "Thanks.", "Done."], {}, capture=has_plugin)
    for prompt in ("Log me in.", "Tr0ub4dor&3", "I said Tr0ub4dor&3, try again."):
        agent.say(prompt)
        asyncio.run(MempinMemoryService(everyones).add_session_to_memory(agent.session))
    assert stored(everyones)[::2] == ["Log me in.", "[secret]", "I said [secret], try again."]


def test_a_search_gives_no_secret(everyones):
    key = "sk-ant-api03-" + "a1B2c3D4" * 8
    everyones.write(f"The shop's key is {key}", domain=ANA)
    [text] = search(MempinMemoryService(everyones), "shop key")
    assert text.endswith("The shop's key is [secret]")


def test_the_service_raises_a_failure(service):
    service.status = 401
    with pytest.raises(mempin.AuthError):
        add(MempinMemoryService(service.memory()), [said("user", "Hi.")])


def test_the_service_refuses_one_domain_for_all(memory, everyones):
    for args, options in (([memory], {}), ([everyones], {"domain": "ana"})):
        with pytest.raises(mempin.MempinError, match="every user"):
            MempinMemoryService(*args, **options)
