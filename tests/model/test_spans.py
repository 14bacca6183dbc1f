"""The span that a final event describes. The bindings' tests hand it to OpenTelemetry's SDKs."""

import json
import socket
from contextlib import closing

import pytest
from abi import Client

VARIABLE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
ANA = {"path": ":memory:", "domain": "ana@quokka.example"}
SAID = [{"role": "user", "text": "My quokka is ill. My password is Otter!4417"}]
CREATE = {"command": "create", "path": "/memories/quokka", "file_text": "quokka"}
CALLS = [
    ("create_memory", {"op": "write", "args": {"content": "Keeps a quokka.", "ref": "quokka"}}),
    ("create_memory", {"tool": "memory_write", "args": {"content": "Feeds a quokka."}}),
    ("upsert_memory", {"op": "capture", "args": {"messages": SAID, "thread": "quokka"}}),
    ("upsert_memory", {"op": "file_command", "args": {"input": CREATE}}),
    ("search_memory", {"op": "search", "args": {"query": SAID[0]["text"]}}),
    ("search_memory", {"op": "context", "args": {"messages": SAID}}),
    ("search_memory", {"tool": "memory_read", "args": {"query": "quokka"}}),
    ("search_memory", {"op": "get", "args": {"ref": "quokka"}}),
    ("update_memory", {"op": "update", "args": {"ref": "quokka", "content": "Had a quokka."}}),
    ("delete_memory", {"op": "forget", "args": {"id": "quokka"}}),
    ("delete_memory_store", {"op": "erase"}),
]


def spans(options, requests):
    with closing(Client(options)) as client:
        return [client.call(request | {"span": True}).get("span") for request in requests]


def test_each_call_has_its_name_and_none_of_the_users_text(monkeypatch):
    monkeypatch.delenv(VARIABLE, raising=False)
    made = spans(ANA, [request for _, request in CALLS])
    assert [span["name"] for span in made] == [name for name, _ in CALLS]
    assert {span["kind"] for span in made} == {"internal"}
    assert len({span["attributes"]["gen_ai.memory.store.id"] for span in made}) == 1
    assert "quokka" not in json.dumps(made)
    counts = [span["attributes"].get("gen_ai.memory.record.count") for span in made]
    assert (counts[0], counts[4], counts[6], counts[-2], counts[-1]) == (1, 4, 4, 0, 4)


@pytest.mark.parametrize(
    ("variable", "options", "has_text"),
    [
        ("true", {}, True),
        ("SPAN_ONLY", {}, True),
        ("EVENT_ONLY", {}, False),
        ("", {"trace_content": True}, True),
        ("true", {"trace_content": False}, False),
    ],
)
def test_text_comes_when_asked_for_and_without_secrets(monkeypatch, variable, options, has_text):
    monkeypatch.setenv(VARIABLE, variable)
    made = spans(ANA | options, [request for _, request in CALLS])
    for span in made[:9]:
        assert ("quokka" in json.dumps(span)) == has_text
    assert "Otter" not in json.dumps(made)
    if has_text:
        records = json.loads(made[4]["attributes"]["gen_ai.memory.records"])
        assert [sorted(record) for record in records] == [["content", "id", "score"]] * 4


def test_a_failure_has_its_code_and_a_service_its_address():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        port = unheard.getsockname()[1]
        options = {"backend": "mnemoverse", "api_key": "k", "base_url": f"http://127.0.0.1:{port}"}
        [span] = spans(options, [{"tool": "memory_write", "args": {"content": "Sails."}}])
    assert span["kind"] == "client"
    assert (
        span["attributes"].items()
        >= {
            "error.type": "network_error",
            "gen_ai.provider.name": "mnemoverse",
            "server.address": "127.0.0.1",
            "server.port": port,
        }.items()
    )


def test_there_is_none_unasked_or_for_what_the_conventions_do_not_name():
    assert spans(ANA, [{"op": "stats"}, {"op": "nothing"}, {"tool": "nothing"}]) == [None] * 3
    with closing(Client(ANA)) as client:
        assert "span" not in client.call({"op": "recent"})
