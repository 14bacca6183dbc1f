"""The JavaScript outside the Node guide, with the names that a page takes for granted."""

import json

from reader import replaced, runs

IMPORT = "import { createMemory } from 'mempin';\n"
USER = IMPORT + "const user = { id: 'ana' };\n"
WRITE = "await memory.write('Uses Neovim.');\n"
ON_POSTGRES = '--backend postgres --url "$DATABASE_URL" --domain ana'


@runs("docs/rooms.md", "createRoom")
def test_rooms(reader, example):
    after = "console.log((await ben.listRooms()).rooms[0].scope);"
    assert reader.node(IMPORT + example + after) == "read\n"


@runs("docs/vault.md", "putSecret")
def test_the_vault(reader, example):
    reader.env["MY_KEY"] = "1f" * 32
    assert reader.node(IMPORT + example + "console.log(value);") == "sk_...\n"


@runs("docs/keys.md", "checkKey")
def test_keys(reader, example):
    request = "const request = { get headers() { return { 'x-api-key': key }; } };\n"
    reader.node(USER + request + example + WRITE)
    assert reader.contents("--path .mempin/memory.db --domain ana") == ["Uses Neovim."]


@runs("docs/postgres.md", "createMemory")
def test_postgres(reader, example, database):
    reader.node(USER + example + WRITE)
    assert reader.contents(ON_POSTGRES) == ["Uses Neovim."]


@runs("docs/scaling.md", "shardOf")
def test_sharding(reader, example, database):
    shards = "const [shards, shardOf] = [[process.env.DATABASE_URL], () => 0];\n"
    reader.node(USER + shards + example + WRITE)
    assert reader.contents(ON_POSTGRES) == ["Uses Neovim."]


@runs("docs/providers.md", "providerTools")
def test_a_loop_written_by_hand(reader, example):
    before = """
        const memory = createMemory({ domain: user.id });
        const [request, { signal }] = [{ messages: [] }, new AbortController()];
        const create = async ({ tools: [{ name }] }) => ({
          content: [{ type: 'tool_use', id: 't1', name, input: { content: 'Uses Neovim.' } }],
        });
        const anthropic = { messages: { create } };
    """
    after = "console.log(request.messages[1].content[0].tool_use_id);"
    assert reader.node(USER + before + example + after) == "t1\n"
    assert reader.contents("--path .mempin/memory.db") == ["Uses Neovim."]


@runs("docs/edge.md", "async fetch")
def test_a_worker(reader, example):
    """In Node. The edge suite runs the same calls in each runtime."""
    changes = {"https://memory.example.com/api/v1": reader.services, "export default": "let w ="}
    after = """
        async function userOf() { return 'user:ana'; }
        console.log(await (await w.fetch(null, { MEMORY_KEY: 'the-readers-key' })).text());
    """
    shown = json.loads(reader.node(replaced(example, changes) + after))
    assert [hit["content"] for hit in shown["items"]] == ["From Mnemoverse."]


@runs("docs/drop-in.md", "+import")
def test_changing_the_import(reader, example):
    reader.env |= {"MNEMOVERSE_API_KEY": "the-readers-key", "PAST_API_KEY": "the-readers-key"}
    added = "\n".join(line[1:] for line in example.splitlines() if line.startswith("+"))
    after = """
        const { tools } = await createMnemoverseTools({ domain: 'user:ana' });
        const { recall } = pastTools({ identity: 'ana' });
        for (const tool of [tools.memory_read, recall])
          console.log(JSON.stringify(await tool.execute({ query: 'desk' }, { messages: [] })));
    """
    shown = reader.node(added + after)
    assert "From Mnemoverse." in shown
    assert "Desk: floor 6." in shown
