"""Python's `mcp` client, on every transport and in both eras."""

import asyncio

import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.types import ElicitResult
from postgres import free_port
from serving import PROGRAM


@pytest.fixture(params=["stdio", "mcp", "sse"])
def place(request, site):
    if request.param == "stdio":
        return StdioServerParameters(command=PROGRAM, args=["mcp"], env=site.env)
    key = site.key()
    url = f"{site.serve().url}/{key}/{request.param}"
    return sse_client(url) if request.param == "sse" else url


@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_a_whole_conversation(site, place, mode, revision):
    room = site.run("rooms", "create", "Team")["address"]
    actions = ["decline", "accept"]

    async def elicit(_, params):
        assert "Ship on Friday." in params.message
        return ElicitResult(action=actions.pop(0))

    async def converse():
        async with Client(place, mode=mode, elicitation_callback=elicit) as client:
            assert client.protocol_version == revision
            assert "memory_write" in client.instructions
            listed = (await client.list_tools()).model_dump(by_alias=True, exclude_none=True)
            assert listed["tools"] == site.run("tools")["tools"]

            writes = [client.call_tool("memory_write", {"content": f"Tea {i}."}) for i in range(8)]
            assert all(each.structured_content["stored"] for each in await asyncio.gather(*writes))
            found = await client.call_tool("memory_read", {"query": "tea", "top_k": 20})
            assert len(found.structured_content["items"]) == 8
            assert (await client.call_tool("memory_read", {})).is_error
            with pytest.raises(MCPError, match="no such tool"):
                await client.call_tool("memory_sing", {})

            args = {"content": "Ship on Friday.", "domain": room}
            assert (await client.call_tool("memory_write", args)).is_error
            assert (await client.call_tool("memory_write", args)).structured_content["stored"]

    asyncio.run(converse())
    assert actions == []


def test_a_session_outlasts_its_server(site):
    room, key = site.run("rooms", "create", "Team")["address"], site.key()
    port = ("--port", str(free_port()))
    server = site.serve(*port)

    async def accept(*_):
        return ElicitResult(action="accept")

    async def converse():
        url = f"{server.url}/{key}/mcp"
        async with Client(url, mode="legacy", elicitation_callback=accept) as client:
            await client.call_tool("memory_write", {"content": "Likes tea."})
            await asyncio.to_thread(server.stop)
            await asyncio.to_thread(site.serve, *port)
            found = await client.call_tool("memory_read", {"query": "tea"})
            assert found.structured_content["items"][0]["content"] == "Likes tea."
            args = {"content": "Ship on Friday.", "domain": room}
            assert (await client.call_tool("memory_write", args)).structured_content["stored"]

    asyncio.run(converse())
