"""MCP over HTTP: whose session is whose, statuses, limits, and what a caller is not told."""

import base64
import hmac
import json
import socket
import sqlite3
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import pytest
from sealing import lose_table
from serving import eventually
from speaking import (
    Sse,
    Streamable,
    answer,
    call,
    cancel,
    encoded,
    events_in,
    headers_for,
    initialize,
    request,
    stateless,
    text_of,
)

PING = request("ping")


def post(server, key, message, headers=None):
    """As a stateless request."""
    return server.request("POST", "/mcp", message, key, headers_for(message) | (headers or {}))


def open_session(server, key):
    reply = server.request("POST", "/mcp", initialize(), key)
    return {"Mcp-Session-Id": reply.headers["Mcp-Session-Id"]}


def test_every_route_needs_a_key(site):
    server = site.serve()
    for route in ("POST /mcp", "DELETE /mcp", "GET /sse", "POST /messages"):
        method, path = route.split()
        for prefix in ("", "/mpk_unknown"):
            reply = server.request(method, prefix + path, PING if method == "POST" else None)
            assert (reply.status, reply.json["error"]["data"]) == (401, {"code": "unauthorized"})


def test_a_keys_domain_is_a_pin(site):
    site.run("--domain", "ben", "write", "Ben plays the oboe.")
    key, server = site.key("--domain", "ana"), site.serve()
    listed = post(server, key, stateless(request("tools/list"))).json["result"]["tools"]
    assert listed == site.run("--domain", "ana", "tools")["tools"]
    post(server, key, stateless(call("memory_write", content="Ana plays the harp.", domain="ben")))
    found = post(server, key, stateless(call("memory_read", query="plays", domain="ben")))
    assert b"harp" in found.body
    assert b"oboe" not in found.body
    assert len(site.run("--domain", "ben", "recent")["items"]) == 1


def test_the_endpoint_keeps_the_key_where_it_came(site):
    key, server = site.key(), site.serve()
    for prefix, headers in ((f"/{key}", {}), ("", {"X-Api-Key": key})):
        with closing(server.connect()) as connection:
            connection.request("GET", f"{prefix}/sse", headers=headers)
            with connection.getresponse() as response:
                assert (
                    next(events_in(response)).decode().startswith(f"{prefix}/messages?sessionId=")
                )


def test_a_session_belongs_to_the_key_that_opened_it(site):
    room = site.run("rooms", "create", "Team")["address"]
    key, other, server = site.key(), site.key(), site.serve()
    streamable, sse = Streamable(server, key), Sse(server, key)
    questions = {}
    for talk in (streamable, sse):
        talk.ask(initialize())
        questions[talk] = talk.ask(call("memory_write", content="Ship it.", domain=room))
    for message in (PING, cancel(1), *(answer(each, "accept") for each in questions.values())):
        assert server.request("POST", "/mcp", message, other, streamable.session).status == 404
        assert server.request("POST", sse.path, message, other).status == 404
        headers = streamable.session | {"MCP-Protocol-Version": "2026-07-28"}
        assert server.request("POST", "/mcp", message, other, headers).status in (202, 400)
    assert server.request("DELETE", "/mcp", None, other, streamable.session).status == 404
    for talk, question in questions.items():
        assert "did not approve" in text_of(talk.ask(answer(question, "decline")))

    crossed = {"Mcp-Session-Id": sse.path.partition("=")[2]}
    assert server.request("POST", "/mcp", PING, key, crossed).status == 404
    path = f"/messages?sessionId={streamable.session['Mcp-Session-Id']}"
    assert server.request("POST", path, PING, key).status == 404
    assert sse.stop() == streamable.last_words() == []


def test_the_statuses_of_a_session(site):
    key, server = site.key(), site.serve()
    session = open_session(server, key)
    for method, message, headers, status in [
        ("POST", PING, {}, 400),
        ("POST", PING, {"Mcp-Session-Id": "0" * 32}, 404),
        ("POST", PING, session | {"MCP-Protocol-Version": "1999-01-01"}, 400),
        ("POST", PING, session | {"MCP-Protocol-Version": "\xff"}, 400),
        ("POST", PING, session | {"MCP-Protocol-Version": "2025-06-18"}, 200),
        ("POST", b"", session, 400),
        ("POST", request("resources/list"), session, 200),
        ("POST", cancel(1), session, 202),
        ("GET", None, session, 405),
        ("DELETE", None, {}, 405),
        ("DELETE", None, session, 200),
        ("POST", PING, session, 404),
    ]:
        assert server.request(method, "/mcp", message, key, headers).status == status, headers
    assert server.request("POST", "/messages", PING, key).status == 400
    failed = server.request("POST", "/mcp", request("initialize"), key)
    assert "Mcp-Session-Id" not in failed.headers


def test_a_stateless_requests_headers_must_agree_with_it(site):
    key, server = site.key(), site.serve()
    message = stateless(call("memory_stats"))
    wrapped = "=?base64?{}?=".format
    for name, status in [
        (wrapped(base64.b64encode(b"memory_stats").decode()), 200),
        (wrapped(base64.b64encode(b"memory_stats\0").decode()), 400),
        (wrapped("A" * 4000), 400),
        ("=?base64?=", 400),
        ("memory_read", 400),
    ]:
        reply = post(server, key, message, {"Mcp-Name": name, "Mcp-Session-Id": "ignored"})
        assert (reply.status, reply.headers["Mcp-Session-Id"]) == (status, None)


def test_no_key_can_take_every_session(site):
    keys, server = [site.key() for _ in range(4)], site.serve("--max-sessions", "4")

    def refusal_of(key):
        refused = server.request("GET", f"/{key}/sse")
        assert "--max-sessions" in refused.json["error"]["message"]
        return refused.status, refused.headers["Retry-After"]

    for key, share in zip(keys, (2, 1, 1, 0), strict=True):
        for _ in range(share):
            assert Sse(server, key).ask(PING)["result"] == {}
        assert refusal_of(key) == (429, "30")
    for _ in range(5):  # These hold nothing, so a client need not remember to end them.
        session = open_session(server, keys[3])
        assert server.request("POST", "/mcp", PING, keys[3], session).status == 200


def test_a_session_goes_on_at_another_server_with_what_was_agreed(site):
    room = site.run("rooms", "create", "Team")["address"]
    key, other, first, second = site.key(), site.key(), site.serve(), site.serve()
    talks = batching, asking, mute = [Streamable(first, key) for _ in range(3)]
    batching.ask(initialize("2025-03-26"))
    asking.ask(initialize())
    mute.ask(initialize(capabilities={}))
    first.stop()
    for talk in talks:
        talk.server = second
        assert second.request("POST", "/mcp", PING, other, talk.session).status == 404

    assert batching.ask([PING])[0]["result"] == {}
    assert "has batches" in asking.ask([PING])["error"]["message"]
    write = call("memory_write", content="Ship it.", domain=room)
    assert "does not support elicitation" in text_of(mute.ask(write))
    assert asking.ask(answer(asking.ask(write), "accept"))["result"]["structuredContent"]["stored"]


def test_a_sessions_id_cannot_be_altered(site):
    key, server = site.key(), site.serve()
    given = open_session(server, key)["Mcp-Session-Id"]

    def sealed(terms):
        start = bytes([terms]) + bytes(8)
        return (start + hmac.digest(key.encode(), b"mempin session\n" + start, "sha256")[:7]).hex()

    def status_of(session):
        return server.request("POST", "/mcp", PING, key, {"Mcp-Session-Id": session}).status

    changed = [given[:i] + "01"[given[i] == "0"] + given[i + 1 :] for i in range(len(given))]
    unknown_revisions = [sealed(0), sealed(5), sealed(127)]
    assert {*map(status_of, [*changed, given[:-2], given + "00", *unknown_revisions])} == {404}
    assert [status_of(given), status_of(sealed(4))] == [200, 200]


def test_an_answer_from_before_a_restart_approves_nothing_after_it(site):
    room = site.run("rooms", "create", "Team")["address"]
    talk = Streamable(site.serve(), site.key())
    talk.ask(initialize())
    earlier = talk.ask(call("memory_write", content="Ship it.", domain=room))
    talk.stop()
    talk.server = site.serve()
    later = talk.ask(call("memory_write", content="Scrap it.", domain=room))
    talk.send(answer(earlier, "accept"))
    assert "did not approve" in text_of(talk.ask(answer(later, "decline")))


def test_no_keys_streams_can_take_every_connection(site):
    key, other, server = site.key(), site.key(), site.serve("--max-connections", "6")
    streams = [Sse(server, key) for _ in range(3)]
    assert "--max-connections" in server.request("GET", f"/{key}/sse").json["error"]["message"]
    assert Sse(server, other).ask(PING)["result"] == {}

    streams[0].connection.sock.shutdown(socket.SHUT_WR)
    eventually(lambda: server.request("POST", streams[0].path, cancel(1), key).status == 404)
    assert Sse(server, key).ask(PING)["result"] == {}


def test_a_key_that_has_its_share_of_connections_can_still_end_its_calls(site):
    room = site.run("rooms", "create", "Team")["address"]
    key, server = site.key(), site.serve("--max-connections", "7")
    talk, sse = Streamable(server, key), Sse(server, key)
    talk.ask(initialize())

    def write(number):
        return talk.ask(call("memory_write", number, content="Ship it.", domain=room))

    questions = [write(number) for number in (1, 2, 3)]
    assert "--max-connections" in write(4)["error"]["message"]
    assert sse.ask(PING).get("result") == {}
    assert talk.ask(answer(questions[0], "accept")).get("id") == 1
    assert write(5)["method"] == "elicitation/create"
    assert talk.ask(cancel(2)) == cancel(questions[1]["id"])
    assert write(6)["method"] == "elicitation/create"
    assert server.request("DELETE", "/mcp", None, key, talk.session).status == 200


def test_an_idle_stream_ends_but_not_before_its_call(site):
    room = site.run("rooms", "create", "Team")["address"]
    key, server = site.key(), site.serve("--idle-seconds", "1")
    with closing(sqlite3.connect(site.store, isolation_level=None)) as lock:
        lock.execute("BEGIN IMMEDIATE")
        session, working, asked = open_session(server, key), Sse(server, key), Sse(server, key)
        working.send(call("memory_write", content="Uses Neovim."))
        asked.ask(initialize())
        asked.ask(call("memory_write", content="Ship it.", domain=room))
        assert "gave no answer" in text_of(asked.last_words()[-1])
        assert server.request("POST", "/mcp", PING, key, session).status == 200
    assert working.last_words()[0]["result"]["structuredContent"]["stored"]


def test_a_keys_open_calls_are_bounded(site):
    room = site.run("rooms", "create", "Team")["address"]
    key, other, server = site.key(), site.key(), site.serve()
    talk = Sse(server, key)
    talk.ask(initialize())
    heavy = call("memory_write", content="Ship it.", domain=room)
    heavy["params"]["padding"] = [0] * 60_000  # About 7.5 MiB of the key's 64, once it is parsed.
    questions = [talk.ask(heavy) for _ in range(8)]
    assert "too many calls" in text_of(talk.ask(heavy))
    assert "result" in post(server, other, stateless(call("memory_stats"))).json
    talk.ask(answer(questions[0], "decline"))
    assert talk.ask(heavy)["method"] == "elicitation/create"


def test_a_dropped_connection_cancels_nothing_in_a_session_but_ends_its_question(site):
    room = site.run("rooms", "create", "Team")["address"]
    key, server = site.key(), site.serve()
    session = open_session(server, key)
    with closing(sqlite3.connect(site.store, isolation_level=None)) as lock:
        lock.execute("BEGIN IMMEDIATE")
        with ExitStack() as connections:
            questions = []
            for number in (1, 2):
                connection = connections.enter_context(closing(server.connect()))
                write = call("memory_write", number, content=f"Note {number}.", domain=room)
                connection.request("POST", f"/{key}/mcp", encoded(write), session)
                response = connections.enter_context(connection.getresponse())
                questions.append(json.loads(next(events_in(response))))
            server.request("POST", "/mcp", answer(questions[0], "accept"), key, session)
        eventually(lambda: server.log.read_text().count("POST /{key}/mcp") == 2)
        server.request("POST", "/mcp", answer(questions[1], "accept"), key, session)
    server.stop()
    assert [item["content"] for item in site.run("--domain", room, "recent")["items"]] == [
        "Note 1."
    ]


def test_ending_a_session_ends_its_calls(site):
    room = site.run("rooms", "create", "Team")["address"]
    talk = Streamable(site.serve(), site.key())
    talk.ask(initialize())
    question = talk.ask(call("memory_write", content="Ship it.", domain=room))
    talk.server.request("DELETE", "/mcp", None, talk.key, talk.session)
    assert talk.last_words() == [cancel(question["id"])]


def test_a_revoked_key_loses_its_session(site):
    made, server = site.run("keys", "create"), site.serve()
    talks = [Streamable(server, made["key"]), Sse(server, made["key"])]
    for talk in talks:
        talk.ask(initialize())
    site.run("keys", "revoke", made["id"])
    for talk in talks:
        assert talk.ask(call("memory_stats"))["error"]["data"] == {"code": "unauthorized"}


def test_a_stream_ends_after_its_calls_when_the_server_stops(site):
    key, server = site.key(), site.serve()
    working, idle = Sse(server, key), Sse(server, key)
    with closing(sqlite3.connect(site.store, isolation_level=None)) as lock:
        lock.execute("BEGIN IMMEDIATE")
        working.send(call("memory_write", content="Uses Neovim."))
        server.process.terminate()
        assert idle.last_words() == []
    assert working.last_words()[0]["result"]["structuredContent"]["stored"]
    assert server.process.wait(60) == 0


def test_an_approval_passes_between_servers_with_the_same_key_until_it_expires(site):
    room = site.run("rooms", "create", "Team")["address"]
    key, other, first, second = site.key(), site.key(), site.serve(), site.serve()
    write = call("memory_write", content="Ship it.", domain=room)
    asked = post(first, key, stateless(write)).json["result"]

    def outcome(sender, state):
        repeat = stateless(
            write, requestState=state, inputResponses={"approval": {"action": "accept"}}
        )
        return post(second, sender, repeat).json["result"]["resultType"]

    def state_until(expiry):
        message = asked["inputRequests"]["approval"]["params"]["message"]
        sealed = f"mempin approval {nonce} until {expiry}\n{message}".encode()
        return f"{expiry}.{nonce}.{hmac.digest(key.encode(), sealed, 'sha256').hex()}"

    expiry, nonce = int(asked["requestState"].split(".")[0]), asked["requestState"].split(".")[1]
    assert asked["requestState"] == state_until(expiry)
    assert expiry <= time.time() + 600
    assert outcome(key, state_until(expiry - 601)) == "input_required"
    assert outcome(other, asked["requestState"]) == "input_required"
    assert site.run("--domain", room, "recent")["items"] == []
    assert outcome(key, asked["requestState"]) == "complete"
    assert len(site.run("--domain", room, "recent")["items"]) == 1


def approved(server, key, message):
    state = post(server, key, stateless(message)).json["result"]["requestState"]
    return stateless(message, requestState=state, inputResponses={"approval": {"action": "accept"}})


def test_of_many_repeats_to_two_servers_one_runs(site):
    room, key = site.run("rooms", "create", "Team")["room_id"], site.key()
    servers = [site.serve("--tools", "memory_invite_to_room") for _ in range(2)]
    repeat = approved(servers[0], key, call("memory_invite_to_room", room_id=room))
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda s: post(s, key, repeat).json["result"], servers * 4))
    assert sorted(each["resultType"] for each in results) == ["complete"] + ["input_required"] * 7


def test_an_approval_that_cannot_be_recorded_does_nothing(site):
    room, key = site.run("rooms", "create", "Team")["address"], site.key()
    server = site.serve()
    repeat = approved(server, key, call("memory_write", content="Ship it.", domain=room))
    lose_table(site.store, "nonce")
    reply = post(server, key, repeat).json
    assert reply["result"]["isError"]
    assert "could not be recorded" in text_of(reply)
    assert site.run("--domain", room, "recent")["items"] == []


def test_an_approval_has_one_use_in_front_of_a_hosted_backend(site):
    site.env["MNEMOVERSE_API_KEY"] = "mk_7f3a91"
    key = site.key("--domain", "xroom:room_1")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        server = site.serve("--backend", "mnemoverse", "--base-url", url)
        repeat = approved(server, key, call("memory_write", content="Ship it."))
        assert "network_error" in text_of(post(server, key, repeat).json)
        assert post(server, key, repeat).json["result"]["resultType"] == "input_required"


def test_a_confined_key_gets_the_named_tools_that_a_pin_allows(site):
    whole, confined = site.key(), site.key("--domain", "ana")
    server = site.serve("--tools", "memory_read,memory_stats,memory_forget,memory_join_room")

    def tools_of(key):
        listed = post(server, key, stateless(request("tools/list"))).json["result"]["tools"]
        return [tool["name"].removeprefix("memory_") for tool in listed]

    assert tools_of(whole) == ["read", "stats", "join_room", "forget"]
    assert tools_of(confined) == ["read", "forget"]
    assert post(server, confined, stateless(call("memory_stats"))).json["error"]["code"] == -32602
    assert server.request("POST", "/api/v1/memory/recent", {}, confined).status == 200


def test_a_user_in_the_query_string_is_refused(site):
    key, server = site.key(), site.serve()
    for method, path in (("POST", f"/{key}/mcp?user_id=ana"), ("GET", f"/{key}/sse?domain=ana")):
        reply = server.request(method, path, initialize() if method == "POST" else None)
        assert reply.status == 400
        assert "unknown query parameter" in reply.json["error"]["message"]


@pytest.mark.parametrize("kind", [Streamable, Sse])
def test_the_stores_path_goes_to_the_log_and_not_to_the_model(site, kind):
    site.run("write", "Uses Neovim.")
    key, server = site.key(), site.serve()
    lose_table(site.store, "memory")
    talk = kind(server, key)
    talk.ask(initialize())
    reply = talk.ask(call("memory_list_recent"))
    assert reply["result"].keys() == {"content", "isError"}
    assert text_of(reply) == (
        "Error: memory_list_recent failed (store_corrupt): the server's store failed; its log "
        "says why. The memory was unavailable, so what it holds is unknown."
    )
    log = talk.server.stop()
    assert log.count(site.store.name) == 1
    assert key not in log


def test_a_services_host_goes_to_the_log_and_not_to_the_model(site):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    names = "-subj /CN=other.example -keyout key.pem -out cert.pem"
    subprocess.run(f"{command} {names}".split(), cwd=site.folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(site.folder / "cert.pem", site.folder / "key.pem")
    site.env |= {"SSL_CERT_FILE": str(site.folder / "cert.pem"), "MNEMOVERSE_API_KEY": "mk_7f3a91"}

    def shake_hands():
        with suppress(OSError), context.wrap_socket(service.accept()[0], server_side=True) as peer:
            peer.recv(1)

    with socket.create_server(("127.0.0.1", 0)) as service:
        threading.Thread(target=shake_hands, daemon=True).start()
        url = f"https://127.0.0.1:{service.getsockname()[1]}"
        key = site.key("--domain", "ana")
        server = site.serve("--backend", "mnemoverse", "--base-url", url)
        text = text_of(post(server, key, stateless(call("memory_read", query="tea"))).json)
    assert "(network_error)" in text
    assert "127.0.0.1" not in text
    assert "'127.0.0.1'" in server.stop()
