"""A copy keeps the probe with the vectors, and never adds them to another model's."""

import pytest


def model(flipped):
    def embed(body):
        vectors = [[1, 0] if "memory" in text else [0, 1] for text in body["input"]]
        return 200, {"data": [{"embedding": v[::-1] if flipped else v} for v in vectors]}

    return embed


@pytest.fixture
def run(mempin, service, tmp_path):
    def run(store, *args, flipped=False):
        service.reply = model(flipped)
        service.requests.clear()
        embedder = [f"--embedder-url={service.url}/v1", "--embedder-model=tiny"]
        return mempin.json(f"--path={tmp_path / store}", *embedder, *args)

    return run


def test_a_copy_carries_the_probe(run, service, tmp_path):
    run("old.db", "write", "Tea")
    run("old.db", "copy", f"--to-path={tmp_path / 'new.db'}")
    for flipped in True, False:
        assert run("new.db", "search", "drink", flipped=flipped).get("degraded", False) == flipped
        assert [body["input"] for _, _, body in service.requests] == [["drink", "memory"]]


def test_a_copy_adds_no_vector_to_those_of_another_model(run, tmp_path):
    run("old.db", "write", "Tea")
    run("new.db", "write", "Coffee", flipped=True)
    run("old.db", "copy", f"--to-path={tmp_path / 'new.db'}")
    assert run("new.db", "reindex", flipped=True)["embedded"] == 1
