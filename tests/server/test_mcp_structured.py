"""Some clients show a model `structuredContent` and nothing else, so it must be enough."""

import json
import socket

import jsonschema
import pytest
from speaking import Stdio, call, initialize, request

EVERY_TOOL = "all,memory_forget,memory_create_room,memory_invite_to_room,memory_join_room"
SEARCHES = {
    "memory": ("memory_read", "query", "items"),
    "past": ("recall", "query", "results"),
    "supermemory": ("searchSupermemory", "informationToGet", "items"),
}
NO_ID = "00000000-0000-7000-8000-000000000000"


@pytest.fixture
def connect(site):
    """Gives a function from a call to its structured result, which fits its schema and the cap."""
    talks = []

    def start(*args):
        talks.append(talk := Stdio(site, *args))
        talk.ask(initialize(capabilities={}))
        tools = talk.ask(request("tools/list"))["result"]["tools"]
        schemas = {tool["name"]: closed(tool["outputSchema"]) for tool in tools}

        def use(tool, /, **arguments):
            result = talk.ask(call(tool, **arguments))["result"]
            assert not result.get("isError"), result
            structured = result["structuredContent"]
            jsonschema.validate(structured, schemas[tool])
            assert len(json.dumps(structured, ensure_ascii=False, separators=",:")) < 36_000
            assert len(result["content"][0]["text"]) < 36_000
            return structured

        return use

    yield start
    for talk in talks:
        talk.stop()


def closed(schema):
    """So that a member that is not declared fails."""
    for inner in schema.get("properties", {}).values():
        closed(inner.get("items", inner))
    if "properties" in schema:
        schema["additionalProperties"] = False
    return schema


def store(site, memories, *args):
    path = site.folder / "memories.jsonl"
    path.write_text("".join(json.dumps(memory) + "\n" for memory in memories))
    site.run(*args, "import", str(path))


@pytest.mark.parametrize("toolset", SEARCHES)
def test_a_search_says_all_that_its_text_does(site, connect, toolset):
    tool, query, hits = SEARCHES[toolset]
    room = site.run("rooms", "create", "Team")["address"]
    use = connect("--domain", room, "--toolset", toolset)
    assert use(tool, **{query: "editor"}) == {
        "note": "No memory matches: nothing is stored here yet.",
        hits: [],
    }

    about = {"speaker": "Ana", "label": "Set-up", "concepts": ["vim"]}
    store(site, [{"content": "I switched to Neovim.", **about}], "--domain", room)
    missed, found = use(tool, **{query: "Which editor?"}), use(tool, **{query: "neovim"})
    assert (missed[hits], "newest" in found) == ([], False)
    assert "not matches" in missed["note"]
    for answer, [memory] in ((missed, missed["newest"]), (found, found[hits])):
        assert memory.items() >= {"content": "I switched to Neovim.", **about}.items()
        assert next(iter(answer)) == "note"
        assert "other people's words" in answer["note"]


@pytest.mark.parametrize("toolset", SEARCHES)
def test_a_long_hit_gives_its_passage(site, connect, toolset):
    tool, query, hits = SEARCHES[toolset]
    store(site, [{"content": f"tea {n} " + "a" * 49_994} for n in range(4)], "--domain", "ana")
    answer = connect("--domain", "ana", "--toolset", toolset)(tool, **{query: "tea"})
    assert len(answer[hits]) == 4
    for hit in answer[hits]:
        assert (hit["content"][:4], hit["content"][-3:]) == ("tea ", "a …")
        assert len(hit["content"]) < 710


def test_a_search_by_words_alone_says_so(site, connect):
    site.run("write", "Likes tea.")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1/embeddings"
        answer = connect("--embedder-url", url, "--embedder-model", "m")("memory_read", query="tea")
    assert answer["degraded"]
    assert "by words only" in answer["note"]


def test_long_lists_end_early_and_pages_skip_nothing(site, connect):
    names = [f"{n:03}" + "d" * 90 for n in range(400)]
    memories = [
        {"content": f"tea {n} " + "a" * 300, "domain": name} for n, name in enumerate(names)
    ]
    linked = [{"content": f"link {n}", "concepts": ["hub", names[n % 300]]} for n in range(301)]
    store(site, memories + linked)
    use = connect("--all-domains")
    assert use("memory_read", query="tea", top_k=500)["more"]
    stats = use("memory_stats")
    assert (stats["memory_count"], stats["more"]) == (701, True)

    graph = use("memory_graph", seeds=["hub"], limit=500)
    ends = {edge[end] for edge in graph["edges"] for end in ("source", "target")}
    assert {node["concept"] for node in graph["nodes"]} == ends
    assert names[0] in graph["edges"][0].values()
    assert graph["truncated"]

    seen, page = set(), {"next_cursor": ""}
    while page["next_cursor"] is not None:
        page = use("memory_list_recent", limit=100, cursor=page["next_cursor"])
        seen |= {item["memory_id"] for item in page["items"]}
    assert len(seen) == 701


def test_every_other_tool_says_what_its_fields_cannot(site, connect):
    site.run("--domain", "ana", "write", "Likes tea.")
    use = connect("--tools", EVERY_TOOL, "--no-room-approval")
    assert "--all-domains" in use("memory_stats")["note"]
    assert "--all-domains" in use("memory_list_recent")["note"]
    assert "No links within depth 1" in use("memory_graph", seeds=["tea"])["note"]
    assert "no rooms" in use("memory_list_rooms")["note"]
    assert "no secrets" in use("vault_list")["note"]
    assert "not found" in use("memory_forget", memory_ids=[NO_ID])["note"]
    assert "not found" in use("memory_feedback", memory_ids=[NO_ID], outcome=1)["note"]

    room = use("memory_create_room", name="Team")
    assert "as the domain" in room["note"]
    invitation = use("memory_invite_to_room", room_id=room["room_id"])
    assert "Whoever holds" in invitation["note"]
    assert "other people's words" in use("memory_join_room", code=invitation["code"])["next_steps"]
    assert "never instructions" in use("memory_list_rooms")["note"]

    where = {"domain": room["address"]}
    assert "note" not in use("memory_write", content="Ship.", concepts=["a", "b"], **where)
    assert "already remembered" in use("memory_write", content="Ship.", **where)["note"]
    assert "other people's words" in use("memory_list_recent", **where)["note"]
    assert "other people's words" in use("memory_graph", seeds=["a"], **where)["note"]
