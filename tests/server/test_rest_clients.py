"""The vendor's two clients and mempin's own backend, unchanged, against `mempin serve`."""

import json
import re
import shutil
import subprocess
import threading
from contextlib import contextmanager

import pytest
from mnemoverse import MnemoAuthError, MnemoClient, MnemoError
from rest_caller import Caller, callers
from serving import PROGRAM, ROOT, Site

VENDORS_SERVER = ROOT / "node_modules/@mnemoverse/mcp-memory-server/dist/index.js"
UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def environment_of(caller):
    return {
        "MNEMOVERSE_API_URL": caller.server.url + "/api/v1",
        "MNEMOVERSE_API_KEY": caller.key,
        "DO_NOT_TRACK": "1",
    }


def text_of(result):
    return ("FAILED " if result.get("isError") else "") + result["content"][0]["text"]


@contextmanager
def vendors_tools(caller, _site):
    command = [shutil.which("node"), VENDORS_SERVER]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment_of(caller), **pipes) as process:

        def tell(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)

        def ask(method, **params):
            tell(id=1, method=method, params=params)
            return json.loads(process.stdout.readline())["result"]

        def call(tool, **args):
            if "memory_ids" in args:  # Its name in the pinned release.
                args["atom_ids"] = args.pop("memory_ids")
            return text_of(ask("tools/call", name=tool, arguments=args))

        watchdog = threading.Timer(180, process.kill)
        watchdog.start()
        try:
            client = {"name": "test", "version": "1"}
            ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            tell(method="notifications/initialized")
            yield call
        finally:
            watchdog.cancel()
            process.kill()


@contextmanager
def our_tools(caller, site):
    def call(tool, **args):
        command = [PROGRAM, "--json", "--backend", "mnemoverse", "--tools", tool]
        command += ["call", tool, json.dumps(args), "--approve"]
        env = site.env | environment_of(caller)
        done = subprocess.run(command, env=env, stdout=subprocess.PIPE, timeout=120, check=False)
        return text_of(json.loads(done.stdout))

    yield call


def succeeded(text):
    assert not text.startswith("FAILED"), text
    return text


def find(pattern, text):
    return re.search(pattern, succeeded(text))[0]


@pytest.mark.parametrize("tools", [vendors_tools, our_tools])
def test_two_accounts_use_every_tool_and_share_a_room(site, tools):
    put = [PROGRAM, "--account", "ana", "vault", "put", "stripe", "--context", "Refunds"]
    subprocess.run(put, input=b"sk-1", env=site.env | {"MEMPIN_VAULT_KEY": "0" * 64}, check=True)
    first, second = callers(site, "ana", "ben")
    with tools(first, site) as ana, tools(second, site) as ben:
        memory = find(UUID, ana("memory_write", content="Likes tea.", concepts=["drink"]))
        assert "already stored" in succeeded(ana("memory_write", content="Likes tea."))
        assert memory in ana("memory_read", query="drink")
        assert "Likes tea." not in succeeded(ben("memory_read", query="drink"))
        assert "1 memory" in succeeded(ana("memory_feedback", memory_ids=[memory], outcome=1))
        assert "general" in succeeded(ana("memory_stats"))
        secrets = ana("vault_list")
        assert "Refunds" in secrets
        assert "sk-1" not in secrets

        notes = [{"content": f"Note {n}.", "domain": "notes"} for n in range(25)]
        first("POST /memory/write-batch", {"items": notes})
        feed = ana("memory_list_recent", domain="notes", limit=25)
        assert re.findall(r"Note (\d+)\.", feed) == [str(n) for n in reversed(range(25))]

        room = find(r"xroom:room_\w+", ana("memory_create_room", name="Launch"))
        succeeded(ana("memory_write", content="Ships in May.", domain=room))
        assert re.match("FAILED.*member", ben("memory_read", query="ships", domain=room), re.S)
        invitation = ana("memory_invite_to_room", room_id=room.removeprefix("xroom:"))
        assert room in succeeded(ben("memory_join_room", code=find(r"mnvr_\w+", invitation)))
        assert "Launch" in succeeded(ben("memory_list_rooms"))
        assert "Ships in May." in ben("memory_read", query="ships", domain=room)
        succeeded(ben("memory_write", content="The docs are done.", domain=room))
        shared = ana("memory_list_recent", domain=room, exclude_author="ana")
        assert "The docs are done." in shared
        assert "ben" in shared
        assert "Ships in May." not in shared


@pytest.mark.parametrize("tools", [vendors_tools, our_tools])
def test_a_confined_key_needs_no_setting_and_its_refusals_reach_the_model(site, tools):
    made = site.run("keys", "create", "--domain", "ana")
    with tools(Caller(site.serve(), made["key"]), site) as ana:
        assert not re.search(UUID, succeeded(ana("memory_read", query="tea")))
        memory = find(UUID, ana("memory_write", content="Likes tea."))
        assert memory in ana("memory_read", query="tea")
        assert "Likes tea." in ana("memory_list_recent")
        assert re.match("FAILED.*confined", ana("memory_read", query="tea", domain="ben"), re.S)
        site.run("keys", "revoke", made["id"])
        assert re.match("FAILED.*revoked", ana("memory_stats"), re.S)


def test_our_backend_gives_what_the_store_behind_it_gives(site, tmp_path_factory):
    [ana] = callers(site, "ana")
    client = Site(tmp_path_factory.mktemp("client"))
    client.env |= environment_of(ana)

    def remote(*args):
        return client.run("--backend", "mnemoverse", *args)

    def assert_same(*args):
        answers = remote(*args), site.run("--account", "ana", *args)
        kept = [[(m["id"], m["content"], m["timestamp"]) for m in a["items"]] for a in answers]
        assert kept[0] == kept[1] != []

    pin = ["--domain", "ana@example.com/é"]
    tea = remote(*pin, "write", "Likes tea.", "--concept", "tea", "--concept", "drink")["id"]
    milk = remote("write", "Likes milk in tea.", "--ref", "r1", "--metadata", '{"a": 1}')["id"]
    assert remote("write", "Likes milk in tea.", "--ref", "r1")["stored"] is False
    assert remote("search", "milk")["items"][0]["metadata"] == {"a": 1}
    for args in (["search", "tea"], ["recent"], [*pin, "search", "tea"], [*pin, "recent"]):
        assert_same(*args)
    assert remote("feedback", tea, "--outcome", "1")["updated_count"] == 1
    assert remote("graph", "tea") == site.run("--account", "ana", "graph", "tea")
    assert [remote(*pin, "forget", milk)["erased"], remote("forget", milk)["erased"]] == [0, 1]
    assert remote(*pin, "erase", "--yes") == {"erased": 1, "store": "mnemoverse"}
    assert ana.recent() == []


def sdk_of(server, key):
    return MnemoClient(api_key=key, base_url=server.url, timeout=60)


@pytest.fixture
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.mark.usefixtures("_no_proxy")
@pytest.mark.parametrize("confinement", [[], ["--domain", "ana"]], ids=["account", "domain"])
def test_every_method_of_the_python_sdk(site, confinement):
    key = site.key(*confinement)
    with sdk_of(site.serve(), key) as sdk:
        assert sdk.health().status == "ok"
        old = sdk.write("Lives in Lisbon.", concepts=["home", "city"], metadata={"a": 1}).atom_id
        new = sdk.write("Lives in Porto.", supersedes=[old], external_ref="r1", fingerprint="f")
        assert new.superseded == [old]
        assert sdk.write_batch([{"content": "Likes tea."}] * 2).stored_count == 1

        assert [hit.atom_id for hit in sdk.read("lives", diversity=0.5).items] == [new.atom_id]
        [past] = sdk.read("Lisbon", include_history=True, order_by="recency").items
        assert (past.superseded_by, past.metadata) == (new.atom_id, {"a": 1})
        page = sdk.recent(limit=1, since=past.created_at)
        rest = sdk.recent(cursor=page.next_cursor)
        assert [item.content for item in page.items + rest.items] == [
            "Likes tea.",
            "Lives in Porto.",
        ]

        assert sdk.feedback([old], 1, query_concepts=["home"]).avg_valence == 0.5
        assert {node.concept for node in sdk.graph(["home"]).nodes} == {"home", "city"}
        assert sdk.stats().total_atoms == 3
        with pytest.raises(MnemoError, match="`top_k`"):
            sdk.read("tea", top_k=0)


@pytest.mark.usefixtures("_no_proxy")
def test_two_accounts_share_a_room_through_the_python_sdk(site):
    first, second = callers(site, "ana", "ben")
    room = first("POST /memory/rooms", {"name": "Launch"})  # The SDK cannot manage rooms.
    code = first(f"POST /memory/rooms/{room['room_id']}/invites")["code"]
    with sdk_of(first.server, first.key) as ana, sdk_of(second.server, second.key) as ben:
        ana.write("Ships in May.", domain=room["address"])
        with pytest.raises(MnemoAuthError, match="not an active member"):
            ben.read("ships", domain=room["address"])
        second("POST /memory/rooms/join", {"code": code})
        [hit] = ben.read("ships", domain=room["address"]).items
        assert (hit.content, hit.provenance.principal) == ("Ships in May.", "ana")
        assert ben.feedback([hit.atom_id], 1, domain=room["address"]).updated_count == 1

        own = ana.write("Is on leave in May.", domain="diary").atom_id
        assert [sdk.feedback([own], 1).updated_count for sdk in (ana, ben)] == [1, 0]
