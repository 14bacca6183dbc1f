import re

import pytest


def version_of(mempin):
    return {"version": mempin.json("--version")["version"]}


def test_a_sound_store(mempin):
    for domain, text in ("ana", "one"), ("ana", "two"), ("ben", "three"):
        mempin("write", text, "--domain", domain)
    report = mempin.json("doctor")
    expected = {"ok": True, "problems": [], "path": str(mempin.store), "memories": 3, "domains": 2}
    assert report == report | expected | version_of(mempin)
    assert mempin.json("doctor", "--domain=ben")["memories"] == 1

    text = mempin("doctor").out
    for row in "version", "path", "format", "memories", "domains":
        assert re.search(rf"^{row} +{re.escape(str(report[row]))}$", text, re.MULTILINE)
    assert text.endswith("No problems found.\n")


def test_a_path_that_is_not_utf8(mempin):
    mempin.env["MEMPIN_PATH"] = b"caf\xe9.db"
    mempin("write", "one")
    assert mempin.json("doctor")["memories"] == 1


def test_a_foreign_file_is_a_problem_and_is_left_alone(mempin):
    original = "A shopping list.\n" * 100
    mempin.store.write_text(original)
    report = mempin.json("doctor", status=1)
    assert report["ok"] is False
    assert report["path"] == str(mempin.store)
    assert report["problems"] == [mempin.error("recent")["message"]]
    assert f"1 problem:\n  - {report['problems'][0]}" in mempin("doctor", status=1).out
    assert mempin.store.read_text() == original


def test_a_damaged_store_is_a_problem(mempin):
    mempin("import", mempin.notes(2000))
    with mempin.store.open("r+b") as file:
        file.seek(mempin.store.stat().st_size // 2)
        file.write(b"\xff" * 32768)
    report = mempin.json("doctor", status=1)
    assert report["ok"] is False
    assert report["problems"]
    assert "No problems" not in mempin("doctor", status=1).out


def test_a_missing_store_is_reported_and_is_not_created(mempin):
    report = mempin.json("doctor", "--path=typo/memory.db", status=1)
    assert (report["ok"], report["exists"], report["path"]) == (False, False, "typo/memory.db")
    assert "check MEMPIN_PATH" in mempin("doctor", status=1).out
    del mempin.env["MEMPIN_PATH"]
    assert "No store exists" in mempin("doctor").out
    assert not mempin.store.exists()
    assert not (mempin.folder / "typo").exists()
    assert mempin.json("doctor", "--path=:memory:")["ok"]


@pytest.mark.parametrize("pin", [[], ["--domain=ana"]])
@pytest.mark.parametrize("backend", ["mnemoverse", "past", "supermemory"])
def test_a_hosted_backend_is_tried_with_one_search(mempin, service, backend, pin):
    mempin.env[f"{backend.upper()}_API_KEY"] = "k3y-for-the-loopback-mock"
    args = ["doctor", f"--backend={backend}", f"--base-url={service.url}", *pin]
    service.reply = lambda _: (200, {"items": [], "results": []})
    expected = {"ok": True, "problems": [], "backend": backend, "tried": "search"}
    assert mempin.json(*args) == expected | version_of(mempin)
    assert len(service.requests) == 1
    assert mempin(*args).out.endswith("No problems found.\n")

    service.reply = lambda _: (401, {})
    report = mempin.json(*args, status=1)
    assert report["problems"] == [mempin.error("search", "x", *args[1:])["message"]]
