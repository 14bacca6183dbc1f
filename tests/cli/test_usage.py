import json
import re
import shlex
from pathlib import Path
from string import Template

import pytest

COMMANDS = ["write", "update", "search", "recent", "get", "history", "forget", "erase", "stats"]
COMMANDS += ["export", "threads", "put", "rename", "restore", "sweep", "feedback", "graph"]
COMMANDS += ["import", "reindex", "backup", "recover", "context", "profile", "extract", "copy"]
COMMANDS += ["tools", "call", "mcp", "setup", "hook"]
COMMANDS += ["doctor"]
COMMANDS += [f"items {name}" for name in ("append", "list", "pop", "clear")]
COMMANDS += [f"rooms {name}" for name in ("create", "list", "invite", "join", "leave")]
COMMANDS += [f"rooms {name}" for name in ("members", "remove", "invites", "revoke", "archive")]
COMMANDS += [f"keys {name}" for name in ("create", "list", "revoke")]
COMMANDS += [f"vault {name}" for name in ("put", "get", "delete", "list")]
COMMANDS += ["model pull"]
LISTED = re.compile(r"^  ([a-z]+(?: [a-z]+)?) ", re.MULTILINE)
MANUAL = (Path(__file__).resolve().parents[2] / "docs/cli.md").read_text()


def test_help_lists_every_command(mempin):
    text = mempin("--help").out
    assert [name for name in LISTED.findall(text) if name != "serve"] == COMMANDS
    assert LISTED.findall(mempin("vault", "--help").out) == COMMANDS[-5:-1]
    assert mempin("-h").out == mempin("help").out == text
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_that_the_manual_covers(mempin, command):
    text = mempin(*command.split(), "--help").out
    assert text.startswith(f"Usage: mempin [OPTIONS] {command}")
    assert mempin("help", *command.split()).out == text
    assert max(map(len, text.splitlines())) <= 80
    for name in [command, *re.findall(r"^  (--[a-z-]+)", text, re.MULTILINE)]:
        assert f"`{name}" in MANUAL
    assert not mempin.store.exists()


# That one needs a hub, and tests/meaning runs it.
@pytest.mark.parametrize("command", [name for name in COMMANDS if name != "model pull"])
def test_the_example_in_the_help_runs(mempin, command):
    mempin.notes(1).rename(mempin.folder / "backup.jsonl")
    example = mempin(*command.split(), "--help").out.splitlines()[-1]
    mempin.env |= {"MEMPIN_PATH": ".mempin/memory.db", "MEMPIN_VAULT_KEY": "1f" * 32}
    values = {"ID": mempin.json("--domain=ana", "write", "Uses Vim.")["id"]}
    mempin("--domain=ana", "put", "Dark.", "--ref=settings/theme")
    mempin("vault", "put", "stripe", input="old")
    if command.startswith("rooms"):
        room = mempin.json("--account=ana", "rooms", "create", "Team")["address"]
        invitation = mempin.json("--account=ana", "rooms", "invite", room, "--max-uses=2")
        mempin("--account=ben", "rooms", "join", invitation["code"])
        values |= {"ROOM": room, "CODE": invitation["code"], "INVITE_ID": invitation["invite_id"]}
    if command == "keys revoke":
        values["KEY_ID"] = mempin.json("keys", "create")["id"]
    words = shlex.split(Template(re.split(" [<>] ", example)[0]).substitute(values))
    assert words[0] == "mempin"
    assert command in " ".join(words)
    event = json.dumps({"session_id": "s", "hook_event_name": "SessionStart"})
    said = mempin(*words[1:], input=event if command == "hook" else "new").err
    expected = {"export": "Exported 2 memories.*", "context": "\nWhy each line is there:.*"}
    assert re.fullmatch(expected.get(command, ""), said, re.DOTALL)


def test_version(mempin):
    version = mempin.json("--version")["version"]
    assert re.fullmatch(r"\d+\.\d+\.\d+", version)
    assert mempin("--version").out == f"mempin {version}\n"


@pytest.mark.parametrize(
    ("args", "named"),
    [
        ([], "command"),
        (["remember", "x"], "remember"),
        (["recent", "--colour"], "--colour"),
        (["write"], "TEXT"),
        (["write", "Uses", "Neovim", "daily"], "quotes"),
        (["write", "-5 degrees"], "put -- before"),
        (["write", "x", "--limit", "3"], "--limit"),
        (["write", "x", "--metadata", "{"], "--metadata"),
        (["write", "x", "--metadata", "[]"], "--metadata"),
        (["vault"], "needs a command"),
        (["vault", "open"], "no such command"),
        (["vault", "put", "stripe", "s3cret"], "standard input"),
        (["rooms", "remove", "room_1"], "ACCOUNT"),
        (["rooms", "archive", "room_1"], "--yes"),
        (["feedback", "id"], "--outcome"),
        (["feedback", "id", "--outcome=nan"], "--outcome"),
        (["graph", *"x" * 501], "at most 500"),
        (["search", "x", "--diversity=some"], "--diversity"),
        (["reindex", "--embedder=local", "--embedder-url=http://127.0.0.1"], "either --embedder"),
        (["reindex", "--embedder-model=m"], "--embedder-url"),
        (["reindex", "--embedder-url=http://127.0.0.1"], "--embedder-model"),
        (["recent", "extra"], "options only"),
        (["export", "backup.jsonl"], "> FILE"),
        (["recent", "--limit", "many"], "--limit"),
        (["recent", "--limit", "9" * 30], "--limit"),
        (["recent", "--limit"], "--limit"),
        (["recent", "--domain", "--json"], "--domain"),
        (["recent", "--domain=a", "--domain=b"], "twice"),
        (["erase", "--domain=a"], "--yes"),
        (["erase", "--domain=a", "--yes=no"], "--yes"),
        (["write", b"caf\xe9"], "UTF-8"),
        (["recent", b"--domain=\xed\xa0\xbc"], "UTF-8"),
    ],
)
def test_wrong_usage_names_its_cause_and_opens_nothing(mempin, args, named):
    error = mempin.error(*args, status=2)
    assert error["code"] == "usage"
    assert named in error["message"]
    done = mempin(*args, status=2)
    assert done.out == ""
    assert named in done.err
    assert not mempin.store.exists()


@pytest.mark.parametrize(
    ("option", "code"),
    [
        ("--domain=", "invalid_domain"),
        ("--domain=  ", "invalid_domain"),
        ("--toolset=past", "invalid_domain"),
        ("--toolset=other", "invalid_option"),
        ("--tools=memory_read,memory_dream", "unknown_tool"),
        ("--tools=", "empty_tools"),
        ("--backend=other", "invalid_option"),
        ("--path=", "invalid_option"),
        ("--path=~ana/memory.db", "usage"),
    ],
)
def test_a_refused_option_is_wrong_usage(mempin, option, code):
    assert mempin.error(option, "write", "x", status=2)["code"] == code
    assert not mempin.store.exists()


@pytest.mark.parametrize(
    "args",
    [
        ["--api-key=s3cret"],
        ["--api-key", "s3cret"],
        ["--vault-key=s3cret"],
        ["--embedder-key=s3cret"],
        ["vault", "s3cret"],
        ["vault", "put", "stripe", "s3cret"],
        ["--url", "postgres://ana:s3cret@127.0.0.1/db"],
        ["--path", "postgres://ana:s3cret@127.0.0.1/db"],
        ["--backend", "past", "--base-url", "http://ana:s3cret@127.0.0.1"],
    ],
)
def test_a_secret_in_an_argument_is_not_repeated(mempin, args):
    assert "s3cret" not in mempin(*args, "tools", status=2).err


def test_json_governs_an_error_that_comes_before_it(mempin):
    assert mempin("--colour", "--json", status=2).err.startswith('{"error":')


def test_options_stand_anywhere_until_a_double_dash(mempin):
    mempin("--domain", "a=b", "--label=x=y", "write", "first")
    mempin("write", "second", "--domain=a=b")
    assert mempin("write", "--domain", "a=b", "--", "--json").out.startswith("Stored")
    memories = mempin.exported("--domain=a=b")
    assert [memory["content"] for memory in memories] == ["first", "second", "--json"]
    assert memories[0]["label"] == "x=y"


@pytest.mark.parametrize(
    ("variables", "args", "expected"),
    [
        ({}, [], "home/.local/share/mempin/memory.db"),
        ({"XDG_DATA_HOME": "{}/data"}, ["--backend=local"], "data/mempin/memory.db"),
        (
            {"XDG_DATA_HOME": "relative", "MEMPIN_PATH": ""},
            [],
            "home/.local/share/mempin/memory.db",
        ),
        ({"XDG_DATA_HOME": "{}/data", "MEMPIN_PATH": "set.db"}, [], "set.db"),
        ({"MEMPIN_PATH": "set.db"}, ["--path=given.db"], "given.db"),
    ],
)
def test_where_the_store_is(mempin, variables, args, expected):
    del mempin.env["MEMPIN_PATH"]
    mempin.env |= {name: value.format(mempin.folder) for name, value in variables.items()}
    mempin(*args, "write", "x")
    assert list(mempin.folder.rglob("*.db")) == [mempin.folder / expected]


READS = ["search tea", "recent", "graph tea", "call memory_list_recent", "rooms list"]
READS += ["keys list", "--backend=past keys list", "vault list"]


@pytest.mark.parametrize(
    "command",
    [
        *READS,
        *[
            "rooms members a",
            "rooms invites a",
            "rooms archive a --yes",
            "vault get a",
            "vault delete a",
        ],
        *["export", "backup copy.db", "forget a", "--domain=ana erase --yes", "keys revoke a"],
        '--tools=memory_forget call memory_forget {"memory_ids":["a"]}',
        '--tools=memory_join_room call memory_join_room {"code":"a"} --approve',
        'call memory_feedback {"memory_ids":["a"],"outcome":1}',
    ],
)
def test_a_mistyped_path_fails_and_creates_nothing(mempin, command):
    error = mempin.error("--path=typo/memory.db", *command.split())
    assert error["code"] == "not_found"
    assert error["message"] == "there is no store at typo/memory.db; check --path"
    assert not (mempin.folder / "typo").exists()


@pytest.mark.parametrize("command", READS)
def test_a_default_store_that_does_not_exist_yet_reads_as_empty(mempin, command):
    named_by_variable = mempin(*command.split()).out
    del mempin.env["MEMPIN_PATH"]
    assert mempin(*command.split()).out == named_by_variable
    assert mempin("--path=:memory:", *command.split()).out == named_by_variable


@pytest.mark.parametrize("args", [["write", "Tea."], ["keys", "create"], ["rooms", "create", "A"]])
def test_a_write_creates_the_store_that_it_names(mempin, args):
    mempin("--path=new/memory.db", *args)
    assert (mempin.folder / "new/memory.db").exists()


@pytest.mark.parametrize(
    ("options", "tool", "args"),
    [
        ([], "memory_write", {"content": "Tea."}),
        ([], "memory_create_room", {"name": "Launch"}),
        (["--toolset=past", "--domain=ana"], "ingest", {"content": "Tea."}),
        (["--toolset=supermemory", "--domain=ana"], "addToSupermemory", {"thingToRemember": "T"}),
    ],
)
def test_so_does_a_tool_that_stores_something_new(mempin, options, tool, args):
    mempin("--path=new.db", *options, "--tools", tool, "call", tool, json.dumps(args), "--approve")
    assert (mempin.folder / "new.db").exists()
