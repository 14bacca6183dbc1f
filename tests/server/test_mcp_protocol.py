"""What holds on every transport: revisions, bad input, batches, cancellation and approval."""

import json
import random
import sqlite3
import subprocess
from contextlib import closing

import pytest
from serving import PROGRAM
from speaking import (
    Sse,
    Stdio,
    Streamable,
    answer,
    call,
    cancel,
    initialize,
    request,
    stateless,
    text_of,
)

PING = request("ping", "still there?")
PONG = {"jsonrpc": "2.0", "id": "still there?", "result": {}}


@pytest.fixture(params=[Stdio, Streamable, Sse])
def talk(request, site):
    kind = request.param
    key = site.key()
    made = Stdio(site) if kind is Stdio else kind(site.serve("--rate-limit", "0"), key)
    yield made
    assert made.stop() == []


@pytest.fixture
def room(site):
    return site.run("rooms", "create", "Team")["address"]


def held_in(site, domain):
    return [item["content"] for item in site.run("--domain", domain, "recent")["items"]]


def test_each_revision_is_agreed_to_and_an_unknown_one_gets_the_newest(talk):
    known = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]
    agreed = {name: name for name in known} | dict.fromkeys(["2026-07-28", "1.0"], known[-1])
    for asked, revision in agreed.items():
        result = talk.ask(initialize(asked))["result"]
        assert result["protocolVersion"] == revision
        assert result["capabilities"] == {"tools": {}, "prompts": {}}
        assert text_of(talk.ask(call("memory_stats")))


def test_each_request_chooses_its_era(talk, site):
    found = talk.ask(stateless(request("server/discover")))["result"]
    opened = talk.ask(initialize())["result"]
    assert found["supportedVersions"] == ["2026-07-28"]
    assert found["instructions"] == opened["instructions"]
    assert opened["serverInfo"] == {"name": "mempin", "version": site.run("--version")["version"]}

    assert talk.ask(request("tools/list"))["result"] == site.run("tools")
    assert talk.ask(stateless(request("tools/list")))["result"] == site.run("tools") | {
        "resultType": "complete",
        "ttlMs": 300_000,
        "cacheScope": "private",
        "_meta": {"io.modelcontextprotocol/serverInfo": opened["serverInfo"]},
    }
    for removed in (PING, initialize()):
        assert talk.ask(stateless(removed))["error"]["code"] == -32601


def test_ids_come_back_exactly(talk):
    talk.ask(initialize())
    for number in (0, -1, 2**63 - 1, "", "0", "é\n\0🌱"):
        assert talk.ask(call("memory_stats", number))["id"] == number


def test_bad_input_is_refused_and_the_talk_goes_on(talk):
    talk.ask(initialize())
    start = b'{"jsonrpc":"2.0","id":7,"method":"tools/call","params":'
    refusals = [
        (b"{", None, -32700),
        (b"\xff\xfe{}", None, -32700),
        (b"\0", None, -32700),
        (b"{} {}", None, -32700),
        (b"[" * 100_000, None, -32700),
        (start + b'{"name":"memory_stats","arguments":{"a":"\xff"}}}', None, -32700),
        (start + b'{"name":"memory_stats","arguments":{"a":"\\', None, -32700),
        (start + b'{"name":"memory_stats","name":"memory_write"}}', None, -32700),
        (request("ping", padding="x" * 2**20), None, -32700),
        (b"7", None, -32600),
        (b"{}", None, -32600),
        (start + b"[]}", 7, -32600),
        ([PING], None, -32600),
        (PING | {"jsonrpc": "1.0"}, PING["id"], -32600),
        (PING | {"method": 7}, PING["id"], -32600),
        *[(PING | {"id": number}, None, -32600) for number in (None, 1.5, True, {})],
        (request("completion/complete"), 1, -32601),
        (request("ping\0"), 1, -32601),
        (request("initialize"), 1, -32602),
        (request("server/discover"), 1, -32602),
        (request("tools/call"), 1, -32602),
        (request("tools/call", name=7), 1, -32602),
        (call("memory_stats\0"), 1, -32602),
        (call("memory_forget", memory_ids=["a"]), 1, -32602),
        (request("prompts/get", name="Supermemory Prompt"), 1, -32602),
    ]
    for sent, number, code in refusals:
        reply = talk.ask(sent)
        assert (reply["id"], reply["error"]["code"]) == (number, code), str(sent)[:200]
    assert talk.ask(PING) == PONG


def test_notifications_and_stray_answers_get_no_reply(talk, site):
    talk.ask(initialize())
    write = call("memory_write", content="Sent with no id.")
    del write["id"]
    for sent in (
        write,
        cancel(9),
        cancel(None),
        answer({"id": 1}, "accept"),
        answer({"id": 0}, ""),
    ):
        talk.send(sent)
    assert talk.ask(PING) == PONG
    assert held_in(site, "general") == []


def test_arguments_are_judged_by_the_library(talk, site):
    talk.ask(initialize())
    for name, arguments in [
        ("memory_read", '{"query":"half a pair \\ud83c", "top_k": "4"}'),
        ("memory_read", '{"query":"x","top_k":99999999999999999999}'),
        ("memory_read", '{"query":"x","domain":"\\ud83c"}'),
        ("memory_read", '{"query":"}\\"],\\\\", "arguments": {"params": 1}}'),
        ("memory_read", '{"query":"x","a":' + "[" * 5000 + "]" * 5000 + "}"),
        ("memory_read", '{"query": x}'),
        ("memory_read", "[1]"),
        ("memory_write", '{"content":"a\\u0000b"}'),
        ("memory_write", '{"content":"' + "long " * 20_000 + '"}'),
        ("memory_stats", "null"),
    ]:
        params = f'{{ "arguments" : {arguments} , "name": "{name}"}}'
        sent = f'{{ "params" : {params}, "jsonrpc": "2.0", "id": 1, "method": "tools/call"}}'
        command = [PROGRAM, "--json", "call", name, arguments]
        direct = subprocess.run(command, env=site.env, capture_output=True, check=False)
        assert talk.ask(sent.encode())["result"] == json.loads(direct.stdout), arguments[:80]


def test_mangled_requests_each_get_one_reply(talk):
    talk.ask(initialize("2025-03-26"))
    chance = random.Random(6)
    seeds = [call("memory_read", query='a"\\é', top_k=3), [PING, call("memory_stats")]]
    for _ in range(300):
        text = bytearray(json.dumps(chance.choice(seeds)).encode())
        # An id that is spelled otherwise would make it a notification.
        spared = [i + 1 for i in range(len(text)) if text.startswith(b'"id"', i)]
        at = chance.choice([i for i in range(len(text)) if all(abs(i - j) > 3 for j in spared)])
        text[at : at + chance.randrange(3)] = chance.choice(
            [b"", *(bytes([c]) for c in b'{}[]",:\\\0\xff')]
        )
        reply = talk.ask(bytes(text))
        for each in reply if isinstance(reply, list) else [reply]:
            assert len(each.keys() & {"result", "error"}) == 1, text
    assert talk.ask(PING) == PONG


def test_a_batch_is_answered_as_one(talk, site):
    talk.ask(initialize("2025-03-26"))
    batch = [call("memory_write", 1, content="Tea."), cancel(9), request("ping", 2), 7]
    batch += [initialize(), stateless(request("tools/list", 3)), call("memory_sing", 4)]
    codes = {reply["id"]: reply.get("error", {}).get("code") for reply in talk.ask(batch)}
    assert codes == {1: None, 2: None, None: -32600, 0: -32600, 3: -32600, 4: -32602}
    assert held_in(site, "general") == ["Tea."]

    talk.send([cancel(9)])
    assert talk.ask([call("memory_stats", 5), cancel(5), PING]) == [PONG]
    assert len(talk.ask([PING] * 64)) == 64
    for refused in ([], [PING] * 65):
        assert talk.ask(refused)["error"]["code"] == -32600


def test_a_cancelled_write_gets_no_reply_and_is_not_stored(talk, site, room):
    talk.ask(initialize())
    with closing(sqlite3.connect(site.store, isolation_level=None)) as lock:
        lock.execute("BEGIN IMMEDIATE")
        # The question shows that the call has arrived, and the answer sets it running.
        for number, content in ((1, "Cancelled."), ("1", "Kept.")):
            question = talk.ask(call("memory_write", number, content=content, domain=room))
            talk.send(answer(question, "accept"))
        talk.send(cancel(1))
        assert talk.ask(PING) == PONG
    assert talk.hear()["id"] == "1"
    assert held_in(site, room) == ["Kept."]


def test_each_answer_goes_to_its_own_question(talk, site, room):
    talk.ask(initialize())
    one, two, three, four = (
        talk.ask(call("memory_write", n, content=f"Note {n}.", domain=room)) for n in range(1, 5)
    )
    assert talk.ask(answer(two, "accept"))["result"]["structuredContent"]["stored"]
    talk.send(answer(two, "accept"))
    assert "did not approve" in text_of(talk.ask(answer(one, "Accept")))
    failed = {"jsonrpc": "2.0", "id": three["id"], "error": {"code": -32603, "message": "accept"}}
    assert "gave no answer" in text_of(talk.ask(failed))
    assert talk.ask(cancel(4)) == cancel(four["id"])
    talk.send(answer(four, "accept"))
    assert talk.ask(PING) == PONG
    assert held_in(site, room) == ["Note 2."]


def test_only_a_client_that_has_forms_is_asked(talk, site, room):
    write = call("memory_write", content="Ship it.", domain=room)
    for revision, capabilities in [
        ("2025-11-25", {}),
        ("2025-11-25", {"elicitation": {"url": {}}}),
        ("2025-11-25", {"elicitation": True}),
        ("2025-03-26", {"elicitation": {}}),
    ]:
        talk.ask(initialize(revision, capabilities))
        assert "does not support elicitation" in text_of(talk.ask(write))
    talk.ask(initialize())
    assert "does not support elicitation" in text_of(talk.ask(stateless(write, {})))
    assert held_in(site, room) == []


def test_the_question_shows_what_would_be_done_and_nothing_else(talk, room):
    talk.ask(initialize())
    assert "`content`" in text_of(talk.ask(call("memory_write", domain=room)))
    padded = call("memory_write", content="Ship it.", domain=room, padding="x" * 2**21)
    assert "too long to show" in text_of(talk.ask(padded))
    content = 'Fine."\ndomain: "general\u202e' + "x" * 9000
    write = call("memory_write", content=content, domain=room, concepts="a", note="Harmless")
    question = talk.ask(write)
    assert question["params"]["message"].splitlines() == [
        "Save a memory (memory_write)? Others in the room can see what this changes.",
        f"content: {json.dumps(content)}".replace("\\n", "\\u000a"),
        'concepts: "a"',
        f'domain: "{room}"',
    ]
    assert talk.ask(answer(question, "decline"))["result"]["isError"]


def test_a_stateless_approval_holds_for_its_own_call_alone(talk, site, room):
    write = call("memory_write", content="Ship it.", domain=room)
    state = talk.ask(stateless(write))["result"]["requestState"]
    accepted = {"approval": {"action": "accept"}}
    expiry, mac = state.split(".", 1)
    for sent, params in [
        (write, {"inputResponses": accepted}),
        (write, {"requestState": state}),
        (write, {"requestState": state, "inputResponses": {"other": {"action": "accept"}}}),
        *[
            (write, {"requestState": other, "inputResponses": accepted})
            for other in ("", 7, state[:-1], f"{state}0", f"{int(expiry) + 1}.{mac}", "9" * 99)
        ],
        (
            call("memory_write", content="Sink it.", domain=room),
            {"requestState": state, "inputResponses": accepted},
        ),
    ]:
        assert talk.ask(stateless(sent, **params))["result"]["resultType"] == "input_required"
    assert held_in(site, room) == []

    reordered = call("memory_write", domain=room, content="Ship it.")
    talk.ask(stateless(reordered, requestState=state, inputResponses=accepted))
    assert held_in(site, room) == ["Ship it."]


def test_a_stateless_approval_has_one_use_and_an_equal_call_has_its_own(talk, site, room):
    write = call("memory_write", content="Ship it.", domain=room)
    accepted = {"approval": {"action": "accept"}}
    for state in [talk.ask(stateless(write))["result"]["requestState"] for _ in range(2)]:
        repeat = stateless(write, requestState=state, inputResponses=accepted)
        assert talk.ask(repeat)["result"]["structuredContent"]["stored"]
        site.run("--domain", room, "erase", "--yes")
        assert talk.ask(repeat)["result"]["resultType"] == "input_required"
        assert held_in(site, room) == []


@pytest.mark.parametrize("kind", [Stdio, Streamable])
def test_no_room_approval_writes_without_asking(site, room, kind):
    flag, key = "--no-room-approval", site.key()
    talk = Stdio(site, flag) if kind is Stdio else kind(site.serve(flag), key)
    talk.ask(stateless(call("memory_write", content="Ship it.", domain=room), {}))
    assert talk.stop() == []
    assert held_in(site, room) == ["Ship it."]


def test_stopping_withdraws_an_open_question(talk, site, room):
    talk.ask(initialize())
    question = talk.ask(call("memory_write", content="Ship it.", domain=room))
    withdrawal, reply = talk.stop()
    assert withdrawal == cancel(question["id"])
    assert "gave no answer" in text_of(reply)
    assert held_in(site, room) == []
