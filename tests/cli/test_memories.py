import json
import os
import re

import pytest

UNKNOWN_ID = "0194c2f0-5b1e-7c3a-9d42-6f0e8a71b5c9"


def test_write_then_search(mempin):
    written = mempin.json("--domain=ana", "write", "Uses Neovim.")
    assert written == {"stored": True, "id": written["id"]}
    assert mempin.json("--domain=ana", "write", "Uses Neovim.") == written | {"stored": False}
    (hit,) = mempin.json("--domain=ana", "search", "neovim")["items"]
    assert (hit["id"], hit["content"], hit["domain"]) == (written["id"], "Uses Neovim.", "ana")
    assert mempin.json("--domain=ben", "search", "neovim") == {"items": []}
    assert mempin.json("--domain=ana", "--account=other", "recent") == {"items": []}


def test_every_option_of_write_is_stored(mempin):
    metadata = {"share": 0.1, "whole": 2.0, "big": 2**63 - 1, "list": [None, True, '"\\']}
    fields = {"speaker": "Ana", "ref": "t1", "label": "Tea", "author": "crm"}
    options = [f"--{name}={value}" for name, value in fields.items()]
    options += ["--concept=drinks", "--concept=a,b", "--timestamp=2024-03-01T12:00:00+02:00"]
    mempin("write", "Green, please.", *options, "--metadata", json.dumps(metadata))
    (memory,) = mempin.exported()
    assert memory == memory | fields | {"concepts": ["drinks", "a,b"], "metadata": metadata}
    assert memory["timestamp"].startswith("2024-03-01T10:00:00")
    assert '"share":0.1,' in mempin("export").out
    assert '"whole":2.0' in mempin("export").out
    assert mempin.error("write", "Black.", "--ref=t1")["code"] == "conflict"


@pytest.mark.parametrize(
    ("given", "stored"),
    [("a\nb\n", "a\nb"), ("a\r\n", "a"), ("a\n\n", "a\n"), ("é" * 300_000, "é" * 300_000)],
    ids=["newline", "crlf", "blank line", "long"],
)
def test_write_reads_stdin(mempin, given, stored):
    mempin("write", "-", input=given)
    assert mempin.contents("recent") == [stored]


@pytest.mark.parametrize(
    ("given", "code"),
    [
        (b"", "invalid_argument"),
        (b"alpha\0omega", "invalid_argument"),
        (b"caf\xe9", "invalid_argument"),
        (b"x" * (2**20 + 1), "too_large"),
    ],
    ids=["empty", "NUL", "Latin-1", "over the limit"],
)
def test_write_refuses_what_it_cannot_store_whole(mempin, given, code):
    assert mempin.error("write", "-", input=given)["code"] == code
    assert mempin.contents("recent") == []


def test_write_gives_up_on_endless_or_closed_input(mempin):
    with open("/dev/zero", "rb") as endless:
        assert mempin.error("write", "-", stdin=endless)["code"] == "too_large"
    assert mempin.error("write", "-", preexec_fn=lambda: os.close(0))["code"] == "input_failed"


@pytest.mark.parametrize("command", [["search", "parcel"], ["recent"]])
def test_filters(mempin, command):
    for day in "123":
        mempin("write", f"parcel {day}", f"--timestamp=2024-05-0{day}T12:00:00Z")
    assert mempin.contents(*command, "--since=2024-05-02", "--until=2024-05-02") == ["parcel 2"]
    assert len(mempin.contents(*command, "--limit=2")) == 2
    assert "More" in mempin(*command, "--limit=2").out
    assert "More" not in mempin(*command).out
    assert "since" in mempin.error(*command, "--since=soon")["message"]


def test_recent_pages(mempin):
    for day in "123":
        mempin("write", f"day {day}", f"--timestamp=2024-05-0{day}")
    first = mempin.json("recent", "--limit=2")
    assert [item["content"] for item in first["items"]] == ["day 3", "day 2"]
    option = re.search(r"--cursor=\S+", mempin("recent", "--limit=2").out)[0]
    assert option == f"--cursor={first['next_cursor']}"
    assert mempin.contents("recent", option) == ["day 1"]
    assert "next_cursor" not in mempin.json("recent", option)


def test_forget(mempin):
    known = mempin.json("--domain=ana", "write", "Uses Neovim.")["id"]
    assert mempin.acted("--domain=ben", "forget", known) == {"erased": 0}
    assert mempin.acted("--domain=ana", "forget", known) == {"erased": 1}
    for unknown in known, UNKNOWN_ID, "not-an-id":
        assert mempin.acted("forget", unknown) == {"erased": 0}
    assert "not found" in mempin("forget", known).out


def test_erase_takes_one_named_domain(mempin):
    for domain, text in ("ana", "zebrafish"), ("ana", "two"), ("ben", "three"):
        mempin("write", text, "--domain", domain)
    mempin("erase", "--domain=ana", status=2)
    assert "domain" in mempin.error("erase", "--yes", status=2)["message"]
    assert mempin.acted("erase", "--domain=*", "--yes") == {"erased": 0}
    assert (
        mempin("erase", "--domain=ana", "--yes").out
        == f"Erased 2 memories.\nStore: {mempin.store}\n"
    )
    assert mempin.contents("recent") == ["three"]
    assert all(b"zebrafish" not in file.read_bytes() for file in mempin.folder.glob("store.db*"))


def test_the_list_for_people(mempin):
    options = ["--domain=ana", "--timestamp=2024-05-01T09:30:59Z", "--speaker=Ana", "--label=Tea"]
    done = mempin("write", "Green.\r\n\tNo milk.\n", *options, "--concept=drinks", "--concept=茶")
    (memory_id,) = re.fullmatch(r"Stored as (\S+)\n", done.out).groups()
    assert mempin("search", "milk").out == (
        f"{memory_id}  2024-05-01 09:30 UTC  ana\n"
        "    [Tea] Ana: Green.\n"
        "    \tNo milk.\n"
        "    #drinks #茶\n"
    )
    assert mempin("search", "coffee").out == "No memories found.\n"


def test_parallel_processes_lose_no_write(mempin):
    writers = [mempin.start("write", f"fact {n}") for n in range(12)]
    assert [writer.wait(120) for writer in writers] == [0] * 12
    assert sorted(mempin.contents("recent")) == sorted(f"fact {n}" for n in range(12))


def test_get_and_stats_keep_to_the_domain(mempin):
    memory = mempin.json("--domain=ana", "write", "Uses Vim.")["id"]
    mempin("--domain=ben", "write", "Uses Emacs.")
    assert "Uses Vim." in mempin("--domain=ana", "get", memory).out
    assert mempin.error("--domain=ben", "get", memory)["code"] == "not_found"
    assert mempin.json("--domain=ana", "stats")["memories"] == 1
    assert "memories: 2\n" in mempin("stats").out
    assert "  - name: ben, memories: 1\n" in mempin("stats").out
