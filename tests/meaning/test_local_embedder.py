"""The `local` extras of the Python and Node packages, with the real model."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import mempin
import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from mempin._local import _FILES, _REVISION
from test_real_model import HABITS, THINGS

ROOT = Path(__file__).resolve().parents[2]
FACT, QUESTION = "I switched to Neovim", "Which editor do I use?"
FACTS = [habit.format(thing) for habit in HABITS for thing in THINGS.split(",")]
PATIENT = {"timeout_ms": 100_000, "deadline_ms": 300_000}
NODE = """
import { createMemory } from 'mempin';
import { localEmbedder } from 'mempin/local';
const given = JSON.parse(process.argv[1]);
const embedder = localEmbedder({ folder: given.folder });
const memory = createMemory({
  path: given.path, embedder, timeoutMs: given.timeout_ms, deadlineMs: given.deadline_ms,
});
"""


def node(source):
    return ["node", "--input-type=module", "-e", NODE + source]


def start(command, given, **env):
    arguments = [*command, json.dumps(given)]
    pipes = {"stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen(["timeout", "300", *arguments], cwd=ROOT, env=os.environ | env, **pipes)


def run_node(source, **given):
    with start(node(source), given) as program:
        output = program.stdout.read()
    assert program.returncode == 0
    return json.loads(output)


@pytest.fixture(scope="module")
def folder():
    paths = [hf_hub_download("Xenova/all-MiniLM-L6-v2", x, revision=_REVISION) for x in _FILES]
    return Path(paths[0]).parent


def test_each_language_finds_what_either_embedded(folder, tmp_path):
    items = [{"content": fact} for fact in [*FACTS[:77], FACT, *FACTS[77:]]]
    path = str(tmp_path / "memory.db")
    search = """
        const found = await memory.search({ query: given.query, domain: given.domain });
        console.log(JSON.stringify([found.items[0].content, found.degraded]));
    """
    write = "await memory.writeMany({ items: given.items, domain: given.domain });"
    given = {"path": path, "query": QUESTION, **PATIENT}
    with (
        mempin.Memory(path=path, embedder=mempin.local_embedder(), **PATIENT) as memory,
        ThreadPoolExecutor() as pool,
    ):
        in_node = pool.submit(run_node, write + search, items=items, domain="node", **given)
        memory.write_many(items, domain="python")
        assert in_node.result() == [FACT, False]
        assert run_node(search, domain="python", **given) == [FACT, False]
        for domain in ("node", "python"):
            hits = memory.search(QUESTION, domain=domain)
            assert (hits[0].content, hits.degraded) == (FACT, False)
        assert memory.reindex().embedded == 0


def test_the_two_give_the_same_vectors_from_a_folder(folder):
    texts = [FACT, "Crème brûlée, 請求書 🍵\tДоставка", "a long story " * 150, " "]
    source = """
        const vectors = await embedder.embed(given.texts, { signal: new AbortController().signal });
        console.log(JSON.stringify(vectors.map((vector) => [...vector])));
    """
    in_node = run_node(source, texts=texts, folder=str(folder), path=":memory:")
    np.testing.assert_allclose(in_node, mempin.local_embedder(folder)(texts), atol=1e-4)


@pytest.fixture
def hub(folder):
    """Serves the model once `opened` is set."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.opened.wait()
            self.file = (folder / self.path.partition(f"{_REVISION}/")[2]).resolve()
            self.send_response(200)
            self.send_header("X-Repo-Commit", _REVISION)
            self.send_header("ETag", f'"{self.file.name}"')
            self.send_header("Content-Length", str(self.file.stat().st_size))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(self.file.read_bytes())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.opened = threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.opened.set()
        server.shutdown()


FIRST_USE = {
    "node": node("""
        const { stored } = await memory.write(given.fact);
        console.log(JSON.stringify([stored, (await memory.search(given.query)).degraded]));
        let found;
        while ((found = await memory.search(given.query)).degraded) {
          await new Promise((resolve) => setTimeout(resolve, 100));
        }
        console.log(found.items[0].content);
    """),
    "python": [
        sys.executable,
        "-c",
        """
import json, sys, time, mempin
given = json.loads(sys.argv[1])
fact, query = given.pop("fact"), given.pop("query")
memory = mempin.Memory(embedder=mempin.local_embedder(), **given)
print(json.dumps([memory.write(fact).stored, memory.search(query).degraded]), flush=True)
while (hits := memory.search(query)).degraded:
    time.sleep(0.1)
print(hits[0].content)
""",
    ],
}


@pytest.mark.parametrize("language", FIRST_USE)
def test_a_first_call_degrades_during_the_download_and_then_recovers(language, hub, tmp_path):
    given = {"path": ":memory:", "timeout_ms": 400, "fact": FACT, "query": QUESTION}
    env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": str(tmp_path)}
    with start(FIRST_USE[language], given, **env) as program:
        first = program.stdout.readline()
        hub.opened.set()
        rest = program.stdout.read()
    assert (json.loads(first), rest.strip(), program.returncode) == ([True, True], FACT, 0)
