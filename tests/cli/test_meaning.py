import re

import pytest
from test_transfer import Terminal


def embed(body):
    vectors = [[1, 0] if re.search("Neovim|editor", text) else [0, 1] for text in body["input"]]
    return 200, {"data": [{"index": i, "embedding": v} for i, v in enumerate(vectors)]}


@pytest.fixture
def flags(service):
    service.reply = embed
    return [f"--embedder-url={service.url}/v1", "--embedder-model=tiny"]


def test_flags_win_over_the_environment(mempin, service, flags):
    mempin.env["MEMPIN_EMBEDDER_KEY"] = "k3y-for-the-mock"
    mempin("write", "Likes tea.")
    assert service.requests == []

    mempin.env |= {"MEMPIN_EMBEDDER_URL": f"{service.url}/env", "MEMPIN_EMBEDDER_MODEL": "other"}
    for options, path, model in ([], "/env", "other"), (flags, "/v1", "tiny"):
        mempin(*options, "write", "Switched to Neovim.")
        assert mempin.contents(*options, "search", "editor")[0] == "Switched to Neovim."
        sent = {(url, head["Authorization"], body["model"]) for url, head, body in service.requests}
        assert sent == {(f"{path}/embeddings", "Bearer k3y-for-the-mock", model)}
        service.requests.clear()


def test_reindex_embeds_what_was_imported(mempin, service, flags):
    mempin("import", mempin.notes(200))
    service.reply = lambda _: (401, {})
    assert mempin.error(*flags, "reindex")["code"] == "unauthorized"

    service.reply = embed
    terminal = Terminal(mempin, *flags, "reindex", columns=80)
    assert terminal.finish() == 0
    assert b"embedded 200 memories" in terminal.process.stdout.read()
    assert re.search(r"\rembedding +\d+% \[[#-]+", terminal.text)
    assert re.search(r"\r +\r$", terminal.text)
    assert mempin.json(*flags, "reindex") == {"rebuilt": 0, "embedded": 0, "refused": 0}
