"""An extractor behind a URL, from a library, the program and the server."""

import json
import os

import mempin
import pytest
from chatting import LYON, Extractor, completion, facts, say
from serving import eventually
from speaking import Stdio, initialize, request

KEY = "extractor-key-5e1f09"
ANSWER = json.dumps({"facts": [LYON], "retracts": []})


@pytest.fixture
def memory(service):
    extractor = {"url": f"{service.url}/v1", "model": "small", "api_key": KEY}
    with mempin.Memory(path=":memory:", domain="ana", extractor=extractor) as memory:
        say(memory, "I live in Lyon.")
        yield memory


def test_the_request_is_a_chat_completion_with_a_strict_schema(service, memory):
    service.reply = Extractor(LYON).complete
    assert memory.extract().added == 1
    ((path, headers, body),) = service.requests
    assert (path, headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert (body["model"], body["temperature"]) == ("small", 0)
    assert body["response_format"]["json_schema"]["strict"] is True


@pytest.mark.parametrize("content", ["```json\n{}\n```", "<think>Lyon?</think>\n\n{}"])
def test_json_may_be_fenced_or_follow_a_thought(service, memory, content):
    service.reply = lambda _: completion(content.format(ANSWER))
    assert memory.extract().added == 1


def test_it_adapts_to_a_reasoning_models_refusals(service, memory):
    def reply(body):
        for name in {"max_tokens", "temperature"} & body.keys():
            return 400, {"error": {"message": f"Unsupported parameter: '{name}'"}}
        return completion(ANSWER)

    service.reply = reply
    assert memory.extract().added == 1
    assert "max_completion_tokens" in service.requests[-1][2]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion(ANSWER, "length"), "ran out of tokens"),
        (completion(None, refusal="No."), "refused"),
        ((401, {"error": {"message": f"{KEY} is wrong, for I live in Lyon."}}), "401"),
    ],
)
def test_a_failure_names_its_cause_and_neither_the_key_nor_a_turn(service, memory, reply, cause):
    service.reply = lambda _: reply
    with pytest.raises(mempin.MempinError, match=cause) as caught:
        memory.extract()
    assert KEY not in str(caught.value)
    assert "Lyon" not in str(caught.value)
    assert facts(memory) == []


def flags(service):
    return "--extractor-url", f"{service.url}/v1", "--extractor-model", "small"


def test_the_program_imports_a_history_and_extracts_from_it(site, service):
    service.reply = Extractor(LYON).complete
    said = [{"uuid": "m", "sender": "human", "text": "I live in Lyon.", "created_at": "2026-01-05"}]
    history = site.folder / "conversations.json"
    history.write_text(json.dumps([{"uuid": "c", "chat_messages": said}]))
    site.env["MEMPIN_EXTRACTOR_KEY"] = KEY
    site.run("--domain", "ana", "import", str(history))
    assert site.run("extract", "--dry-run")["calls"] == 1
    assert "--extractor-url" in site.run("extract", status=2)["message"]
    assert site.run("extract", *flags(service))["added"] == 1
    assert service.requests[0][1]["Authorization"] == f"Bearer {KEY}"
    assert "- [2026-01-05] Lives in Lyon." in site.run("--domain", "ana", "profile")["text"]


def test_the_server_extracts_for_every_account_in_the_background(site, service):
    service.reply = Extractor(LYON).complete
    with mempin.Memory(path=site.store, account="shop", domain="ana") as memory:
        say(memory, "I live in Lyon.", timestamp="2026-01-05T10:00:00Z")
        server = site.serve(*flags(service))
        eventually(lambda: facts(memory))
        assert facts(memory) == ["Lives in Lyon."]
    assert "Lyon" not in server.stop()
    assert len(service.requests) == 1


@pytest.mark.parametrize("is_read", [True, False])
def test_a_failed_extraction_is_logged_but_never_waits_for_the_log(site, service, is_read):
    service.reply = lambda _: (400, {})
    with mempin.Memory(path=site.store, domain="ana") as memory:
        say(memory, "I live in Lyon.", timestamp="2026-01-05T10:00:00Z")
    token = site.env["MEMPIN_METRICS_TOKEN"] = "token-of-the-metrics"
    os.mkfifo(path := site.folder / "unread")
    with open(os.open(path, os.O_RDWR | os.O_NONBLOCK), "wb", buffering=0) as pipe:
        while pipe.write(bytes(4096)):
            pass
        launcher = () if is_read else ("sh", "-c", 'exec "$@" 2>"$0"', str(path))
        server = site.serve(*flags(service), launcher=launcher)
        eventually(lambda: b"errors_total{" in server.request("GET", "/metrics", key=token).body)
        assert ("mempin: extraction failed (" in server.stop()) == is_read


def over_mcp(site, *args):
    talk = Stdio(site, *args)
    instructions = talk.ask(initialize())["result"]["instructions"]
    read = talk.ask(request("resources/read", uri="memory://profile"))
    talk.stop()
    return instructions, read


def test_an_mcp_client_gets_the_profile_of_its_own_pin_only(site):
    site.run("--domain", "ana", "write", "Lives in Lyon.")
    profile = site.run("--domain", "ana", "profile")["text"]
    instructions, read = over_mcp(site, "--domain", "ana")
    assert instructions.endswith(profile)
    assert read["result"]["contents"][0]["text"] == profile
    for args in (["--domain", "ben"], ["--all-domains"], ["--domain=ana", "--tools=memory_write"]):
        assert "Lyon" not in repr(over_mcp(site, *args))
