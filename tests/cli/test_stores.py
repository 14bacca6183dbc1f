"""Which store a command works on, and the names of files."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from postgres import PASSWORD, Postgres
from test_transfer import Terminal

OWN = "home/.local/share/mempin/memory.db"
APP = "app/.mempin/memory.db"
ERASE = ["--domain=ana", "erase", "--yes"]
FORGET = '--tools=memory_forget call memory_forget {"memory_ids":["a"]}'
GRAVE = ["--domain=ana erase --yes", "forget a", "update a b", "export", "backup out.db", FORGET]
GRAVE += ["copy --to-path=out.db", "vault delete a", "rooms archive a --yes", "rooms leave a"]
GRAVE += ["rooms remove a b", "rooms revoke a"]


@pytest.fixture
def top(mempin):
    """Leaves the program in app/src with no MEMPIN_PATH, and gives the folder above app."""
    folder = mempin.folder
    del mempin.env["MEMPIN_PATH"]
    mempin.folder = folder / "app/src"
    mempin.folder.mkdir(parents=True)
    return folder


def fill(mempin, path):
    mempin("--path", path, "--domain=ana", "write", "Likes tea.")


def test_people_get_the_nearest_store(mempin, top):
    fill(mempin, top / ".mempin/memory.db")
    fill(mempin, top / APP)
    mempin("--domain=ana", "write", "Uses Helix.")
    assert mempin.json("doctor")["path"] == str(top / APP)
    assert mempin.json("backup", "out.db")["store"] == str(top / APP)
    assert mempin(*ERASE).out == f"Erased 2 memories.\nStore: {top / APP}\n"
    assert mempin.exported("--path", top / APP) == []
    assert len(mempin.exported("--path", top / ".mempin/memory.db")) == 1
    assert not (top / OWN).exists()


def test_servers_and_keys_keep_the_data_folder(mempin, top):
    fill(mempin, top / APP)
    key = mempin.json("keys", "create")["id"]
    assert mempin.json("keys", "list", "--path", top / APP) == {"keys": []}
    assert key in mempin("keys", "list", "--path", top / OWN).out
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    write = {"name": "memory_write", "arguments": {"content": "From a model."}}
    messages = [
        {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
        for method, params in (("initialize", hello), ("tools/call", write))
    ]
    mempin("mcp", input="".join(json.dumps(message) + "\n" for message in messages))
    assert mempin.contents("recent", "--path", top / OWN) == ["From a model."]
    assert mempin.contents("recent") == ["Likes tea."]


@pytest.mark.parametrize("command", GRAVE)
def test_what_erases_or_backs_up_never_guesses(mempin, top, command):
    error = mempin.error(*command.split())
    assert error["code"] == "not_found"
    mempin.env["MEMPIN_PATH"] = "typo.db"
    assert mempin.error(*command.split())["code"] == "not_found"
    assert list(top.rglob("*.db")) == []

    del mempin.env["MEMPIN_PATH"]
    fill(mempin, top / APP)
    fill(mempin, top / OWN)
    message = mempin.error(*command.split(), status=2)["message"]
    assert message == f"there are two stores, {top / APP} and {top / OWN}; say which with --path"
    assert len(list(top.rglob("*.db"))) == 2


@pytest.mark.parametrize("command", [c for c in GRAVE if not c.startswith(("update", "rooms"))])
def test_it_names_the_store_that_it_was_told(mempin, top, command):
    fill(mempin, top / APP)
    fill(mempin, top / OWN)
    mempin.env["MEMPIN_PATH"] = top / OWN
    done = mempin(*command.split())
    assert str(top / OWN) in done.out + done.err
    (mempin.folder / "out.db").unlink(missing_ok=True)
    done = mempin("--json", *command.split())
    assert json.loads(done.err or done.out)["store"] == str(top / OWN)


def test_looking_makes_no_second_store_and_neither_does_a_link(mempin, top):
    for command in ("recent", "keys list", "call memory_list_recent"):
        mempin(*command.split())
    assert not (top / "home").exists()
    fill(mempin, top / OWN)
    (top / "app/.mempin").symlink_to((top / OWN).parent)
    assert mempin.json(*ERASE)["erased"] == 1


def test_another_users_store_is_refused(mempin, top):
    if os.geteuid() == 0:
        fill(mempin, top / APP)
        os.chown(top / "app/.mempin", 12345, 12345)
    else:
        (top / "app/.mempin").mkdir()
        (top / APP).symlink_to("/etc/passwd")
    message = mempin.error("write", "A secret.", status=2)["message"]
    assert f"{top / APP}, is another user's" in message
    assert not (top / OWN).exists()


def test_a_database_is_named_without_its_url_and_must_hold_a_store(mempin):
    with Postgres(fsync="off") as server:
        mempin.env["MEMPIN_URL"] = server.create_database()
        for command in (ERASE, ["export"]):
            assert mempin.error("--backend=postgres", *command)["code"] == "not_found"
        mempin("--backend=postgres", "--domain=ana", "write", "Likes tea.")
        assert PASSWORD not in mempin("--backend=postgres", "export").err
        assert mempin.json("--backend=postgres", *ERASE) == {"erased": 1, "store": "postgres"}


@pytest.mark.parametrize("command", ["write x", "mcp", "serve --port=0", "keys create"])
@pytest.mark.parametrize(
    ("variable", "advice"),
    [("MEMPIN_URL", "add --backend postgres, or --backend local"), ("VERCEL", "give a --path")],
)
def test_the_default_is_refused_where_a_librarys_is(mempin, top, command, variable, advice):
    mempin.env[variable] = "postgres://ana:s3cret@127.0.0.1/db"
    error = mempin.error(*command.split(), status=2)
    assert error["code"] == "invalid_option"
    assert advice in error["message"]
    assert "s3cret" not in error["message"]
    assert list(top.rglob("*.db")) == []
    mempin("--path=told.db", "write", "x")
    mempin("--backend=local", "write", "x", status=2 if variable == "VERCEL" else 0)


@pytest.mark.parametrize("home", ["~", "$HOME", "${HOME}"])
def test_the_home_folder_needs_no_shell(mempin, top, home):
    mempin(f"--path={home}/a.db", "write", "Likes tea.")
    mempin.env |= {"MEMPIN_PATH": f"{home}/a.db", "TMPDIR": home}
    mempin("backup", f"{home}/b.db")
    mempin("copy", f"--to-path={home}/c.db")
    (top / "home/notes.jsonl").write_text(mempin("export").out)
    mempin.env |= {"MEMPIN_PATH": "", "XDG_DATA_HOME": f"{home}/data"}
    assert mempin.json("import", f"{home}/notes.jsonl")["imported"] == 1
    assert mempin.json("import", "-", input='{"content": "Piped."}')["imported"] == 1
    made = {str(path.relative_to(top / "home")) for path in top.rglob("*.db")}
    assert made == {"a.db", "b.db", "c.db", "data/mempin/memory.db"}

    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    request += " -keyout key.pem -out cert.pem"
    subprocess.run(request.split(), cwd=top / "home", check=True, capture_output=True)
    tls = [f"--tls-cert={home}/cert.pem", f"--tls-key={home}/key.pem"]
    assert mempin.start("serve", "--port=0", *tls).stdout.readline().startswith(b"Serving at https")
    assert list(mempin.folder.iterdir()) == []


@pytest.mark.parametrize(
    "name", ["${DATA}/x", "$DATA/x", "a/$USER/x", "~/${APP}/x", "$HOMES/x", "~ana/x", "%APPDATA%/x"]
)
def test_any_other_variable_is_refused(mempin, name):
    mempin("write", "Kept.")
    before = set(mempin.folder.iterdir())
    for *args, named in (
        ("write", "x", "--path"),
        ("copy", "--to-path"),
        ("serve", "--tls-key"),
        ("backup",),
        ("import",),
    ):
        message = mempin.error(*args, named, name, status=2)["message"]
        assert message.startswith(f"{named if args else 'FILE'} holds a variable")
    mempin.env["MEMPIN_PATH"] = name
    assert mempin.error("write", "x", status=2)["message"].startswith("MEMPIN_PATH holds")
    assert set(mempin.folder.iterdir()) == before


@pytest.fixture
def old_store(mempin):
    """Of format 1, with enough domains for several batches."""
    shutil.copy(Path(__file__).parents[1] / "compat/format-1/memory.db", mempin.store)
    with closing(sqlite3.connect(mempin.store)) as store, store:
        names = ((f"user{n}",) for n in range(16000))
        store.executemany("INSERT INTO domain (account_id, name) VALUES (1, ?)", names)


@pytest.mark.usefixtures("old_store")
@pytest.mark.parametrize(
    "command", ["recent", "write x", "call memory_stats", "keys list", "copy --to-path=b.db", "mcp"]
)
def test_a_terminal_shows_a_migration(mempin, command):
    terminal = Terminal(mempin, *command.split())
    terminal.process.stdin.close()
    assert terminal.finish() == 0
    assert len(set(re.findall(r"\rmigrating +(\d+)% \[", terminal.text))) >= 2
    assert re.search(r"\r +\r$", terminal.text)


@pytest.mark.usefixtures("old_store")
def test_json_shows_none(mempin):
    terminal = Terminal(mempin, "--json", "keys", "list")
    assert (terminal.finish(), terminal.text) == (0, "")
