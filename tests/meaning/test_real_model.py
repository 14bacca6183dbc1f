"""Search by meaning with the two pinned models, as their users meet it."""

import asyncio
import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import mempin
import pytest
import tiny
from encoder import ENGLISH, MULTILINGUAL, folder_of, onnx_minilm
from mcp import ClientSession, StdioServerParameters, stdio_client

EDITOR, NEOVIM = "Which editor do I use?", "I switched to Neovim"
HABITS = [
    "I use {} every morning",
    "My sister gave me {} last year",
    "I keep {} in the garage",
    "I want to sell {}",
    "I borrowed {} from a neighbour",
    "I lost {} on holiday",
    "I paid too much for {}",
    "My children broke {}",
    "I need to clean {}",
    "I prefer {} in blue",
]
THINGS = (
    "a kettle,a bicycle,an umbrella,a yoga mat,a frying pan,a ladder,a hair dryer,a tent,a teapot,"
    "a lawn mower,a raincoat,a fishing rod,a blender,a wheelbarrow,a scooter,a suitcase,a toaster,"
    "a watering can,a tennis racket,a sleeping bag"
)


FACTS = [habit.format(thing) for habit in HABITS for thing in THINGS.split(",")]
IN_PASSING = (
    "Can you draft a polite reply to the landlord about the broken boiler? He has ignored two "
    "letters already and the rent is due on Friday. By the way, I am allergic to peanuts. Please "
    "keep it under a hundred words and mention the tenancy agreement."
)


@pytest.fixture(scope="module", autouse=True)
def _models():
    folder_of(ENGLISH), folder_of(MULTILINGUAL)


@pytest.fixture(scope="module")
def memory():
    with mempin.Memory(path=":memory:", embedder="local") as memory:
        memory.import_(items=[{"content": fact} for fact in [*FACTS, NEOVIM, IN_PASSING]])
        yield memory


def best(memory, query):
    hits = memory.search(query)
    assert not hits.degraded
    return hits[0].content if hits else None


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout


def test_the_editor_is_found_among_unrelated_facts(memory):
    assert best(memory, EDITOR) == NEOVIM


def test_an_unrelated_question_finds_nothing(memory):
    assert best(memory, "Who won the Peloponnesian War?") is None


def test_a_fact_said_in_passing_is_found(memory):
    assert best(memory, "Which nuts make me ill?") == IN_PASSING


def test_a_german_question_finds_a_spanish_fact():
    facts = ["Soy alérgica a los cacahuetes", "Mi hermano vive en Sevilla", "Toco el violín"]
    with mempin.Memory(path=":memory:", embedder="local-multilingual") as memory:
        memory.import_(items=[{"content": fact} for fact in facts])
        assert best(memory, "Welches Instrument spiele ich?") == facts[2]
        assert best(memory, "Wo wohnt mein Bruder?") == facts[1]


def test_the_store_remembers_its_model(tmp_path):
    path = str(tmp_path / "m.db")
    run("mempin", "--path", path, "--embedder", "local", "write", NEOVIM)
    node = "require('mempin').createMemory({ path: process.argv[1] }).context(process.argv[2])"
    ruby = "puts Mempin::Memory.new(path: ARGV[0]).context(ARGV[1]).text"
    assert NEOVIM in run(
        "node", "-e", node + ".then((block) => console.log(block.text))", path, EDITOR
    )
    assert NEOVIM in run("ruby", "-rmempin", "-e", ruby, path, EDITOR)
    assert NEOVIM in run("mempin", "--path", path, "search", EDITOR)
    assert NEOVIM not in run("mempin", "--path", path, "--embedder", "none", "search", EDITOR)
    with mempin.Memory(path=path) as memory:
        memory.write("I have a terrier")
        assert best(memory, "What kind of dog?") == "I have a terrier"
        with mempin.Memory(path=path, embedder=lambda texts: [[1, 2]] * len(texts)) as other:
            other.write("Another embedder was the last")
        assert best(memory, EDITOR) is None


def test_a_running_client_takes_up_a_model_that_another_brings(tmp_path):
    with mempin.Memory(path=tmp_path / "m.db") as memory:
        memory.write(NEOVIM)
        assert best(memory, EDITOR) is None
        with mempin.Memory(path=tmp_path / "m.db", embedder="local") as other:
            assert best(other, EDITOR) == NEOVIM
        assert best(memory, EDITOR) == NEOVIM


def test_a_client_that_takes_up_the_model_keeps_others_vectors(tmp_path):
    path, paid = tmp_path / "m.db", {"model": "paid", "embed": lambda texts: [[1, 2]] * len(texts)}
    with mempin.Memory(path=path, embedder=paid, domain="ana") as ana:
        ana.write(NEOVIM)
        run("mempin", "--path", path, "--embedder", "local", "--domain", "ben", "write", NEOVIM)
        run("mempin", "--path", path, "reindex")
        assert ana.reindex().embedded == 0


def test_an_import_embeds_only_where_it_stores(tmp_path):
    with mempin.Memory(path=tmp_path / "m.db", embedder="none") as memory:
        memory.write(NEOVIM, domain="ana")
    with mempin.Memory(path=tmp_path / "m.db", embedder="local") as memory:
        memory.import_(items=[{"content": NEOVIM, "domain": name} for name in ("ben", "cy")])
        assert memory.reindex().embedded == 1


def test_the_manuals_examples(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/local-model.md").read_text()
    examples = dict(re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    monkeypatch.chdir(tmp_path)
    assert "is ready" in run("sh", "-c", examples["sh"])
    assert run(sys.executable, "-c", examples["python"]) == f"{NEOVIM}\n"


def test_the_demo_shows_it():
    assert "✓ It is found by its meaning." in run(Path(__file__).parents[2] / "scripts/demo")


def test_mcp(tmp_path):
    async def converse():
        args = ["mcp", "--embedder", "local", "--path", str(tmp_path / "m.db"), "--domain", "ana"]
        server = StdioServerParameters(command="mempin", args=args, env=dict(os.environ))
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            await session.call_tool("memory_write", {"content": NEOVIM})
            return await session.call_tool("memory_read", {"query": EDITOR})

    assert asyncio.run(converse()).structured_content["items"][0]["content"] == NEOVIM


@pytest.mark.parametrize("file", ["model.onnx", "model_quantized.onnx"])
def test_vectors_from_onnx_runtime_stay_in_use(tmp_path, file):
    peer = onnx_minilm(file)
    old = {"model": "all-MiniLM-L6-v2", "embed": lambda texts: [peer([text])[0] for text in texts]}
    with mempin.Memory(path=tmp_path / "m.db", embedder=old) as memory:
        for fact in (NEOVIM, IN_PASSING):
            memory.write(fact)
    with mempin.Memory(path=tmp_path / "m.db", embedder="local") as memory:
        assert memory.check().problems == []
        assert best(memory, EDITOR) == NEOVIM
        # Only the one with several sentences lacks something.
        assert [memory.reindex().embedded for _ in "ab"] == [1, 0]


def test_other_pooling_is_another_model():
    def embed(texts):
        return [model([text])[0] for text in texts]

    with mempin.Memory(path=":memory:", embedder=embed) as memory:
        model = onnx_minilm()
        memory.write(NEOVIM)
        model = onnx_minilm(pooled=1)
        assert memory.search(EDITOR).degraded
        assert "behind the name" in memory.check().problems[0]
        assert memory.reindex().embedded == 1
        assert best(memory, EDITOR) == NEOVIM


def test_a_models_own_prefixes_apply_unless_others_are_given(tmp_path):
    def scores(folder, **prefixes):
        with mempin.Memory(path=":memory:", embedder={"local": folder, **prefixes}) as memory:
            memory.import_(items=[{"content": f"tea {word}"} for word in THINGS.split(",")])
            return [(hit.content, hit.score) for hit in memory.search("tea")]

    prompts = {"prompts": {"query": "ask: ", "passage": "tell: "}}
    own = tiny.make(tmp_path / "own", {"config_sentence_transformers.json": prompts})
    plain = tiny.make(tmp_path / "plain")
    assert scores(own) == scores(plain, query_prefix="ask: ", document_prefix="tell: ")
    assert scores(own) != scores(plain) == scores(own, query_prefix="")


def test_forgetting_takes_the_sentences_vectors_too(tmp_path):
    count = "SELECT count(*) FROM sentence_vector"
    with mempin.Memory(path=tmp_path / "m.db", embedder="local", domain="ana") as memory:
        first, second = (memory.write(IN_PASSING + end) for end in ("", " Thanks."))
        memory.write("Another one. " + IN_PASSING)
        memory.forget(first.id)
        memory.update(second.id, content="I like tea")
        assert query(tmp_path / "m.db", count) == [[1]]
        memory.erase()
        assert query(tmp_path / "m.db", count) == [[0]]


def query(path, sql):
    """In a process of its own, since two SQLites in one would release each other's locks."""
    code = """import json, sqlite3, sys
print(json.dumps(list(sqlite3.connect(sys.argv[1]).execute(sys.argv[2]))))"""
    return json.loads(run(sys.executable, "-c", code, path, sql))


LONG_ITEMS = [{"content": f"{number} " + "word " * 190} for number in range(400)]


def test_a_query_goes_ahead_of_a_batch_which_can_be_cancelled(memory):
    async def race():
        batch = mempin.AsyncMemory(path=":memory:", embedder="local")
        reports, is_embedding = [], asyncio.Event()

        def note(progress):
            reports.append(progress.phase)
            if progress.phase == "embedding":
                is_embedding.set()

        importing = asyncio.create_task(batch.import_(items=LONG_ITEMS, on_progress=note))
        await is_embedding.wait()
        hits = await memory.as_async().search(EDITOR)
        importing.cancel()
        await batch.close()
        return hits[0].content, reports.count("embedding")

    assert asyncio.run(race()) == (NEOVIM, 1)


def test_forks_in_the_middle_of_a_batch_harm_neither_side(memory):
    with mempin.Memory(path=":memory:", embedder="local") as batch:
        importing = threading.Thread(target=batch.import_, kwargs={"items": LONG_ITEMS[:100]})
        importing.start()
        statuses = []
        while importing.is_alive() or not statuses:
            if not (child := os.fork()):
                os._exit(best(memory, EDITOR) != NEOVIM)
            statuses.append(os.waitpid(child, 0)[1])
        assert set(statuses) == {0}
        assert batch.reindex().embedded == 0


def test_a_process_may_exit_in_the_middle_of_a_batch():
    code = """
const memory = require('mempin').createMemory({ path: ':memory:', embedder: 'local' });
const items = Array.from({ length: 900 }, (_, n) => ({ content: `${n} ${'word '.repeat(30)}` }));
memory.import({ items }, { onProgress: ({ phase }) => phase === 'embedding' &&
  setTimeout(() => { console.log('exiting'); process.exit(); }, 20) });"""
    assert run("node", "-e", code) == "exiting\n"
