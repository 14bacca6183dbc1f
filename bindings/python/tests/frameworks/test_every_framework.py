"""What holds in every framework, through their real agent loops."""

import asyncio
import subprocess
import sys
import threading

import mempin
import mempin._warnings
import pytest

ROOM = "xroom:room_1"


def only(*names):
    return pytest.mark.parametrize("framework", names, indirect=True)


# In ADK the model reads all of a result, and with no pin a call keeps to its session's user.
with_structured_results = only("openai_agents", "langchain", "pydantic_ai", "llama_index")
with_open_domains_and_approval = only("openai_agents", "langchain", "pydantic_ai")


def write(content, **args):
    return ("memory_write", {"content": content, **args})


def read(query):
    return ("memory_read", {"query": query})


def turns(memory):
    return [(item.speaker, item.content) for item in memory.export()]


@pytest.mark.parametrize("kind", [mempin.Memory, mempin.AsyncMemory])
def test_stores_then_finds_for_that_user_only(host, tmp_path, kind):
    ana, ben = (kind(path=tmp_path / "memory.db", domain=user) for user in ("ana", "ben"))
    agent = host(ana, [[write("Likes green tea.")], [read("tea")], "Green."])
    assert agent.say("Hi.") == "Green."
    found = agent.results["call_1"]
    assert not found.failed
    assert found.text.endswith("] Likes green tea.")

    other = host(ben, [[("memory_read", {"query": "tea", "domain": "ana"})], "No idea."], {})
    assert other.say("Which tea?") == "No idea."
    assert not other.results["call_0"].failed
    assert "green" not in repr([other.prompts, other.history])


@with_structured_results
def test_the_application_gets_a_structured_result(host, memory):
    memory.write("Likes green tea.")
    agent = host(memory, [[read("tea")], "Green."])
    agent.say("Hi.")
    [item] = agent.results["call_0"].structured["items"]
    assert item["content"] == "Likes green tea."


def test_a_tool_error_reaches_the_model_and_the_loop_goes_on(host, memory):
    agent = host(memory, [[write(" ")], [write(" ")], [("memory_write", {})], "Sorry."])
    assert agent.say("Hi.") == "Sorry."
    assert len(agent.results) == 3
    for result in agent.results.values():
        assert result.failed
        assert result.text.startswith("Error:")
        assert "content" in result.text


def test_stray_arguments_are_left_out(host, memory):
    stray = dict.fromkeys(["self", "context", "config", "args", "run_manager", "call_id"], 1)
    assert host(memory, [[write("Likes tea.", **stray)], "Noted."]).say("Hi.") == "Noted."
    assert turns(memory) == [(None, "Likes tea.")]


@with_structured_results
def test_parallel_calls_each_get_their_own_result(host, memory):
    agent = host(memory, [[write(f"Fact {n}.") for n in range(10)], "Noted."])
    agent.say("Hi.")
    for n in range(10):
        stored = agent.results[f"call_{n}"].structured
        assert memory.get(stored["memory_id"]).content == f"Fact {n}."


@with_open_domains_and_approval
def test_a_room_write_waits_for_approval_and_only_the_approved_one_runs(host, service):
    calls = [write("yes", domain=ROOM), write("no", domain=ROOM), write("own", domain="ana")]
    agent = host(service.memory(), [calls, "Done.", [write("again", domain=ROOM)]])
    assert agent.say("Share.") is None
    assert sorted(args["content"] for args in agent.pending) == ["no", "yes"]
    assert service.sent("/write", "content") == ["own"]

    assert agent.decide(lambda args: args["content"] == "yes") == "Done."
    assert service.sent("/write", "content") == ["own", "yes"]
    assert service.sent("/write", "domain") == ["ana", ROOM]
    assert not agent.results["call_0"].failed
    assert agent.results["call_1"].structured is None

    assert agent.say("Once more.") is None
    assert [args["content"] for args in agent.pending] == ["again"]
    assert len(service.requests) == 2


def test_the_approve_callback_decides_in_place_of_the_framework(host, service):
    memory = service.memory(domain=ROOM, approve=lambda asked: asked.args["content"] == "yes")
    agent = host(memory, [[write("yes"), write("no")], "Done."])
    assert agent.say("Share.") == "Done."
    assert service.sent("/write", "content") == ["yes"]
    assert agent.results["call_1"].failed


def test_recall_takes_limits(framework, memory):
    for n in range(3):
        memory.write(f"Tea number {n}.", kind="document")
    agent = framework("async", memory, ["Two."], {"limit": 2, "max_chars": 900, "max_tokens": 99})
    agent.say("tea")
    assert agent.prompts[0][-1].count("Tea number") == 2


@pytest.mark.parametrize(
    "option",
    [
        {"limit": 0},
        {"limt": 1},
        {"max_chars": object()},
        {"query": "x"},
        {"deadline_ms": "soon"},
        {"on_error": 1},
        {"on_recall": 1},
        {"required": 1},
        {"on_error": asyncio.sleep},
    ],
    ids=lambda option: next(iter(option)),
)
def test_a_bad_option_is_refused_at_once(framework, memory, option):
    with pytest.raises(mempin.MempinError, match=next(iter(option))) as caught:
        framework("async", memory, [], option)
    assert caught.value.code == "invalid_option"


def test_a_missing_user_id_does_not_become_no_domain(framework, service):
    with pytest.raises(mempin.MempinError, match="domain"):
        framework("async", service.memory(), [], {"domain": None})


@only("openai_agents", "langchain", "pydantic_ai", "llama_index")
def test_recall_and_capture_need_a_pin_or_a_named_domain(framework, memory, service):
    for make in (
        lambda: framework("async", service.memory(), [], {}),
        lambda: framework("async", memory, [], {"domain": "ben"}),
        lambda: mempin.openai_agents.capture(service.memory()),
    ):
        with pytest.raises(mempin.MempinError) as caught:
            make()
        assert caught.value.code == "invalid_domain"


@pytest.fixture
def logged(caplog, monkeypatch):
    """Gives mempin's warnings so far, as in a process that has had none."""
    monkeypatch.setattr(mempin._warnings, "_warned", {})
    return lambda: [record.getMessage() for record in caplog.records if record.name == "mempin"]


def test_failures_that_nobody_is_told_of_give_one_warning(host, service, logged):
    service.status, service.reply = 400, {"code": "VALIDATION_ERROR", "message": "Which tea?"}
    errors = []
    host(service.memory(domain="ana"), ["Hello."], {"on_error": errors.append}).say("Which tea?")
    assert logged() == []
    for _ in range(2):
        host(service.memory(domain="ana"), ["Hello."], {}, capture=True).say("Which tea?")
    [warning] = logged()
    assert errors[0].code in warning
    assert "tea" not in warning


def test_a_dead_embedder_gives_one_warning(host, tmp_path, logged):
    def dead(_texts):
        raise OSError

    for _ in range(2):
        with mempin.Memory(path=tmp_path / "memory.db", domain="ana", embedder=dead) as memory:
            memory.write("Likes green tea.", kind="document")
            agent = host(memory, ["Green."], {})
            agent.say("Which tea?")
            assert "green tea" in agent.prompts[0][-1]
    [warning] = logged()
    assert "embedder" in warning


def test_only_the_text_of_a_multimodal_turn_is_the_query(framework, service):
    agent = framework("async", service.memory(domain="ana"), ["A cup.", "A pot."], {})
    agent.say(agent.multimodal("Which", "tea?"))
    agent.say(agent.multimodal())
    assert service.sent("/read", "query") == ["Which\ntea?"]
    assert repr(agent.history).count("base64,AAAA") == 2


def test_an_outage_is_reported_and_the_chat_goes_on(host, service):
    errors = []

    def on_error(error):
        errors.append(error.code)
        raise RuntimeError("the app's own fault")

    service.status = 401
    agent = host(service.memory(domain="ana"), ["Hello."], {"on_error": on_error}, capture=True)
    assert agent.say("Tea?") == "Hello."
    assert agent.systems == [agent.instructions]
    assert errors == ["unauthorized"] * (2 + agent.recalls_after_answering)


def test_required_recall_fails_before_the_model_is_asked(host, service):
    service.hangs = True
    agent = host(service.memory(domain="ana"), [], {"required": True, "deadline_ms": 30})
    with pytest.raises((mempin.MempinError, RuntimeError)) as caught:
        agent.say("Tea?")
    # ADK wraps whatever a plugin raises.
    error = caught.value.__cause__ if caught.type is RuntimeError else caught.value
    assert (error.code, agent.systems) == ("timeout", [])


def test_capture_stores_each_turn_once_and_no_block(host, memory):
    agent = host(memory, [[read("tea")], "Tea it is.", "Good.", "Good."], {}, capture=True)
    written = memory.write("Green tea is best.", kind="document")
    for prompt in ("I like tea.", "Yes, tea.", "Yes, tea."):
        agent.say(prompt)
    assert "<memories>" in agent.prompts[-1][1]
    memory.forget(written.id)
    again = [("user", "Yes, tea."), ("assistant", "Good.")]
    assert turns(memory) == [("user", "I like tea."), ("assistant", "Tea it is."), *again, *again]


def test_before_capture_changes_or_vetoes_a_turn(host, memory):
    def screen(turn):
        return "off the record" not in turn["text"] and turn["text"].replace("Ilse", "a friend")

    agent = host(memory, ["Hello.", "Good."], {"before_capture": screen}, capture=True)
    agent.say("This is off the record.")
    agent.say("Ilse likes tea.")
    assert [text for speaker, text in turns(memory) if speaker == "user"] == ["a friend likes tea."]


def test_a_thread_is_the_one_given_or_else_the_frameworks_own(host, memory):
    agent = host(memory, ["Hello.", "Good."], {"thread": "mine"}, capture=True)
    agent.say("Hi.")
    agent.say("Tea.")
    assert [(found.thread, found.turns) for found in memory.threads()] == [("mine", 4)]
    memory.erase()
    agent = host(memory, ["Hello.", "Good."], {}, capture=True)
    agent.say("Hi.")
    agent.say("Tea.")
    assert [(found.thread, found.turns) for found in memory.threads()] == agent.own_threads(4)


@with_open_domains_and_approval
def test_capture_spans_a_pause_for_approval(host, tmp_path):
    with mempin.Memory(path=tmp_path / "memory.db") as memory:
        share = ("memory_write", {"content": "Kite", "domain": "xroom:room_1"})
        script = [[read("kite")], [share], "Not shared."]
        agent = host(memory, script, {"domain": "ana"}, capture=True)
        agent.say("Share my kite.")
        assert agent.pending
        agent.decide(lambda _: False)
        assert turns(memory) == [("user", "Share my kite."), ("assistant", "Not shared.")]


def test_with_no_pin_recall_and_capture_keep_to_their_domain(framework, tmp_path):
    memory = mempin.Memory(path=tmp_path / "memory.db")
    memory.write("Likes green tea.", domain="ana")
    memory.write("Likes black tea.", domain="ben")
    agent = framework("async", memory, ["Green."], {"domain": "ana"}, capture=True)
    agent.say("Which tea?")
    assert "green" in repr(agent.openings)
    assert "black" not in repr(agent.prompts)
    assert [item.domain for item in memory.export() if item.speaker] == ["ana", "ana"]


@pytest.mark.parametrize("during", ["recall", "tool"])
def test_cancelling_a_run_hangs_up_on_the_service(framework, service, during):
    service.hangs = True
    errors = []
    recall = {"on_error": errors.append, "deadline_ms": 600_000} if during == "recall" else None
    memory = service.memory(domain="ana", timeout_ms=600_000, deadline_ms=600_000)
    agent = framework("async", memory, [[read("tea")]], recall)

    async def cancel():
        task = asyncio.create_task(agent.arun(agent.start("Hi.")))
        # This loop turns only if the call does not block it.
        while not (service.asked.is_set() or task.done()):
            await asyncio.sleep(0.005)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        while not service.hung_up.is_set():
            await asyncio.sleep(0.005)

    asyncio.run(asyncio.wait_for(cancel(), 30))
    assert errors == []


def test_an_async_run_calls_the_memory_on_the_loop(framework, service):
    threads = set()
    memory = service.memory(domain=ROOM, approve=lambda *_: threads.add(threading.get_ident()))
    framework("async", memory, [[write("a"), write("b")], "Done."]).say("Share.")
    assert threads == {threading.get_ident()}


@pytest.mark.parametrize(
    ("module", "package", "extra"),
    [
        ("openai_agents", "agents", "openai-agents"),
        ("langchain", "langchain", "langchain"),
        ("pydantic_ai", "pydantic_ai", "pydantic-ai"),
        ("adk", "google.adk", "adk"),
        ("llama_index", "llama_index", "llama-index"),
        ("anthropic", "anthropic", "anthropic"),
    ],
)
def test_a_missing_framework_names_the_extra(module, package, extra):
    program = f"""import sys, mempin
assert {package!r} not in sys.modules
sys.modules[{package!r}] = None
mempin.{module}"""
    stderr = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert f"pip install 'mempin[{extra}]'" in stderr
