"""`provider_tools` and `respond` through the providers' own SDKs, on a loopback mock."""

import json

import anthropic
import openai
import pytest
from google import genai

CALLS = [("a", "memory_write", {"content": "Likes tea."}), ("b", "memory_read", {})]


def check(memory, stored, refused):
    assert [item.content for item in memory.export()] == ["Likes tea."]
    assert not stored.startswith("Error:")
    assert refused.startswith("Error:")


@pytest.mark.parametrize("strict", [False, True])
def test_openai_chat(memory, service, strict):
    calls = [
        {"id": id_, "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}
        for id_, name, args in CALLS
    ]
    service.reply = {"choices": [{"message": {"role": "assistant", "tool_calls": calls}}]}
    tools = memory.provider_tools("openai_chat", strict=strict)
    with openai.OpenAI(base_url=service.url, api_key="test") as client:
        reply = client.chat.completions.create(model="m", messages=[], tools=tools)
        answers = [memory.respond("openai_chat", c) for c in reply.choices[0].message.tool_calls]
        client.chat.completions.create(model="m", messages=answers, tools=tools)
    sent = service.requests[-1][1]
    assert sent["tools"] == tools
    assert [message["tool_call_id"] for message in sent["messages"]] == ["a", "b"]
    check(memory, *(message["content"] for message in sent["messages"]))


@pytest.mark.parametrize("strict", [False, True])
def test_openai_responses(memory, service, strict):
    calls = [
        {"type": "function_call", "call_id": id_, "name": name, "arguments": json.dumps(args)}
        for id_, name, args in CALLS
    ]
    service.reply = {"output": calls}
    tools = memory.provider_tools("openai_responses", strict=strict)
    with openai.OpenAI(base_url=service.url, api_key="test") as client:
        reply = client.responses.create(model="m", input="Hi.", tools=tools)
        answers = [memory.respond("openai_responses", item) for item in reply.output]
        client.responses.create(model="m", input=answers, tools=tools)
    sent = service.requests[-1][1]
    assert sent["tools"] == tools
    assert [item["call_id"] for item in sent["input"]] == ["a", "b"]
    check(memory, *(item["output"] for item in sent["input"]))


@pytest.mark.parametrize("strict", [False, True])
def test_anthropic(memory, service, strict):
    blocks = [{"type": "tool_use", "id": i, "name": name, "input": args} for i, name, args in CALLS]
    service.reply = {"type": "message", "role": "assistant", "content": blocks}
    tools = memory.provider_tools("anthropic", strict=strict)
    request = {"model": "m", "max_tokens": 9, "tools": tools}
    with anthropic.Anthropic(base_url=service.url, api_key="test") as client:
        reply = client.messages.create(messages=[], **request)
        answers = [memory.respond("anthropic", block) for block in reply.content]
        client.messages.create(messages=[{"role": "user", "content": answers}], **request)
    sent = service.requests[-1][1]
    assert sent["tools"] == tools
    stored, refused = sent["messages"][0]["content"]
    assert (stored["tool_use_id"], refused["tool_use_id"], refused["is_error"]) == ("a", "b", True)
    check(memory, stored["content"], refused["content"])


@pytest.mark.parametrize("bare", [False, True])
def test_gemini(memory, service, bare):
    parts = [{"functionCall": {"id": i, "name": name, "args": args}} for i, name, args in CALLS]
    service.reply = {"candidates": [{"content": {"role": "model", "parts": parts}}]}
    tools = memory.provider_tools("gemini")
    request = {"model": "m", "config": {"tools": tools}}
    with genai.Client(api_key="test", http_options={"base_url": service.url}) as client:
        reply = client.models.generate_content(contents="Hi.", **request)
        calls = reply.function_calls if bare else reply.parts
        answers = [memory.respond("gemini", call) for call in calls]
        client.models.generate_content(contents=[{"role": "user", "parts": answers}], **request)
    sent = service.requests[-1][1]
    # This SDK sends the field under its snake_case name, whichever spelling it was given.
    assert json.loads(json.dumps(sent["tools"]).replace("_json_schema", "JsonSchema")) == tools
    stored, refused = (part["functionResponse"] for part in sent["contents"][0]["parts"])
    assert (stored["id"], refused["id"]) == ("a", "b")
    check(memory, stored["response"]["output"], refused["response"]["error"])
