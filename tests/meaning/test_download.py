import json
import subprocess
import sys
import threading

import huggingface_hub
import mempin
import numpy as np
import pytest
import tiny
from encoder import ENGLISH, FILES, folder_of
from hub import Hub

MODEL = {"local": "acme/tiny"}
WEIGHTS = tiny.safetensors(tiny.tensors() | {"padding": np.zeros(500_000, np.float32)})


@pytest.fixture
def hub(tmp_path, monkeypatch):
    files = tiny.files(
        {"model.safetensors": WEIGHTS, "1_Pooling/config.json": {"pooling_mode": "mean"}}
    )
    with Hub(files, tmp_path).serving() as hub, monkeypatch.context() as patch:
        for name, value in hub.variables.items():
            patch.setenv(name, value)
        patch.chdir(tmp_path)
        yield hub


def program(*args):
    return subprocess.run(["mempin", *args], capture_output=True, text=True, check=False)


def pull(model="acme/tiny"):
    return program("model", "pull", model)


def test_it_lands_where_hugging_faces_library_finds_it(hub):
    assert "tiny is ready in" in pull().stdout
    for name, content in hub.files.items():
        found = huggingface_hub.try_to_load_from_cache("acme/tiny", name, hub.cache)
        with open(found, "rb") as file:
            assert file.read() == content
    hub.requests.clear()
    with mempin.Memory(embedder=MODEL) as memory:
        memory.write("I like tea")
        assert not memory.search("tea").degraded
    assert hub.requests == []


def test_the_token_goes_to_the_hub_alone(hub):
    pull()
    seen = {(is_storage, headers["Authorization"]) for is_storage, _, _, headers in hub.requests}
    assert seen == {(False, "Bearer hf_secret"), (True, None)}


def test_a_redirect_to_plain_http_is_not_followed(hub):
    hub.storage_url = hub.variables["HF_ENDPOINT"].replace("127.0.0.1", "localhost")
    assert "an address that is not https" in pull().stderr
    assert not any("localhost" in headers["Host"] for *_, headers in hub.requests)


def test_it_resumes(hub):
    hub.before_range = lambda first: 503 if first else None
    assert "answered 503 for model.safetensors" in pull().stderr
    hub.before_range = lambda first: None
    assert pull().returncode == 0
    assert hub.sent == len(WEIGHTS)


def test_an_address_that_has_expired_is_asked_for_again(hub):
    refusals = [403]
    hub.before_range = lambda first: first and refusals and refusals.pop()
    assert (pull().returncode, refusals) == (0, [])


def test_a_server_that_ignores_ranges(hub):
    hub.ignores_ranges = True
    assert pull().returncode == 0


def test_processes_share_one_download(hub):
    command = ["mempin", "--embedder", "acme/tiny", "write", "I like tea"]
    runs = [
        subprocess.Popen([*command, "--path", f"{number}.db"], stderr=subprocess.PIPE, text=True)
        for number in range(4)
    ]
    assert [(run.communicate()[1], run.returncode) for run in runs] == [("", 0)] * 4
    assert hub.sent == len(WEIGHTS)


def test_a_wrong_hash_is_not_kept(hub):
    hub.hash = "0" * 64
    assert "does not have the hash that it must" in pull().stderr
    assert not list(hub.cache.glob("*/blobs/000*"))


def test_a_hash_is_never_a_path(hub):
    hub.hash = "../../escaped"
    pull()
    assert not list(hub.cache.rglob("escaped*"))


def test_pull_replaces_a_damaged_file(hub):
    pull()
    [weights] = hub.cache.glob("*/snapshots/*/model.safetensors")
    weights.write_bytes(WEIGHTS[:-1] + b"x")
    weights.with_name("tokenizer.json").write_bytes(b"x" * len(hub.files["tokenizer.json"]))
    assert pull().returncode == 0
    assert weights.read_bytes() == WEIGHTS


def test_a_pinned_model_is_only_ever_its_own_files(hub):
    hub.files = {name: (folder_of(ENGLISH) / name).read_bytes() for name in FILES}
    config = hub.files["config.json"]
    hub.files["config.json"] = config.replace(b"1e-12", b"1e-11")
    assert "config.json does not have the hash" in pull("local").stderr
    hub.files["config.json"] = config
    assert pull("local").stdout.endswith("/1110a243fdf4706b3f48f1d95db1a4f5529b4d41\n")


def test_the_weights_of_a_foreign_model_are_not_fetched(hub):
    hub.files["config.json"] = json.dumps(tiny.CONFIG | {"model_type": "llama"}).encode()
    assert "cannot run" in pull().stderr
    assert "model.safetensors" not in [name for _, _, name, _ in hub.requests]


def test_an_unknown_model(hub):
    hub.files = {}
    assert "answered 404 for config.json; check the model's name" in pull().stderr


def test_offline(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "HF_HUB_OFFLINE is set" in pull().stderr
    assert hub.requests == []


def test_a_cache_that_cannot_be_written(hub):
    hub.cache.parent.write_text("a file")
    assert "set HF_HOME" in pull().stderr


def test_only_a_client_that_asks_downloads(hub, monkeypatch):
    program("--path", "m.db", "--embedder", "acme/tiny", "write", "I like tea")
    hub.requests.clear()
    monkeypatch.setenv("HF_HUB_CACHE", str(hub.cache / "empty"))
    with mempin.Memory(path="m.db") as memory:
        memory.write("I like coffee")
        assert not memory.search("tea").degraded
        assert memory.reindex().embedded == 0
    assert hub.requests == []


def test_without_the_hub_it_goes_by_words_and_says_why(hub):
    hub.front.shutdown()
    hub.front.server_close()
    options = ["--path", "m.db", "--embedder", "local"]
    assert "the hub cannot be reached" in program(*options, "write", "I like tea").stderr
    assert "I like tea" in program(*options, "search", "tea").stdout


def test_a_call_that_cannot_wait_says_so(hub):
    release = threading.Event()
    hub.before_range = lambda first: release.wait(30) and None
    with mempin.Memory(path="m.db", embedder=MODEL, deadline_ms=5000) as memory:
        memory.write("I like tea")
        hits = memory.search("tea")
        assert (len(hits), hits.degraded, hits.loading) == (1, True, True)
        assert memory.context("tea").loading
        assert "is still loading" in memory.call("memory_read", {"query": "tea"}).text
    release.set()
    with mempin.Memory(path="m.db", embedder=MODEL) as memory:
        assert not memory.search("tea").degraded


SHORT_SCRIPTS = {
    "python": [
        sys.executable,
        "-c",
        """import mempin
for user in "ana", "ben":
    options = {"domain": user, "embedder": {"local": "acme/tiny"}, "deadline_ms": 5000}
    with mempin.Memory(path="m.db", **options) as memory:
        memory.write("I like tea")""",
    ],
    "node": [
        "node",
        "-e",
        """for (const domain of ['ana', 'ben']) {
  const options = { domain, embedder: { local: 'acme/tiny' }, deadlineMs: 5000 };
  const memory = require('mempin').createMemory({ path: 'm.db', ...options });
  memory.write('I like tea').then(() => memory.close());
}""",
    ],
    "ruby": [
        "ruby",
        "-rmempin",
        "-e",
        """%w[ana ben].each do |domain|
  options = { domain:, embedder: { local: "acme/tiny" }, deadline_ms: 5000 }
  Mempin::Memory.open(path: "m.db", **options) { _1.write("I like tea") }
end""",
    ],
}


@pytest.mark.parametrize("language", SHORT_SCRIPTS)
def test_a_short_script_ends_with_the_model_and_its_vectors(hub, language):
    run = subprocess.run(SHORT_SCRIPTS[language], capture_output=True, text=True, check=True)
    assert run.stderr.count("is still loading") == 1
    assert hub.sent == len(WEIGHTS)
    with mempin.Memory(path="m.db", embedder=MODEL) as memory:
        assert memory.reindex().embedded == 0


def test_a_script_that_fails_does_not_wait_for_the_model(hub):
    release = threading.Event()
    hub.before_range = lambda first: release.wait(30) and None
    for language, ending in (
        ("python", "\nraise KeyboardInterrupt"),
        ("ruby", "\nraise Interrupt"),
    ):
        *command, script = SHORT_SCRIPTS[language]
        subprocess.run([*command, script + ending], capture_output=True, check=False)
        assert hub.sent == 0
    release.set()
