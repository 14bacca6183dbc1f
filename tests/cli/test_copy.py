"""Copies between own stores."""

import contextlib
import json
import os
import pty
import re
import signal
import sqlite3
import termios

import pytest
from postgres import PASSWORD, Postgres
from test_meaning import embed
from test_transfer import Terminal

NEW = "--path=new.db"
TO_NEW = "--to-path=new.db"
ACCOUNTS = ("default", "ana", "ben", "cy")


def lines(*memories):
    return "".join(json.dumps(memory) + "\n" for memory in memories)


class Household:
    """A store with some of everything, and all that can be seen of it."""

    def __init__(self, mempin, service):
        self.mempin, self.service = mempin, service
        service.reply = embed
        mempin.env["MEMPIN_VAULT_KEY"] = "1f" * 32
        self.embedder = [f"--embedder-url={service.url}/v1", "--embedder-model=tiny"]
        mempin("import", mempin.notes(520), "--domain=bulk")
        self.add_memories("--account=ana", "--domain=home")
        self.add_rooms()
        self.keys = [
            self.ana("keys", "create", *options)
            for options in ([], ["--domain=home", "--label=laptop", "--max-memories=50"], [])
        ]
        self.ana("keys", "revoke", self.keys[2]["id"])
        self.ana("vault", "put", "stripe", "--context=Refunds", "--concept=shop", input="sk_1")
        del mempin.env["MEMPIN_VAULT_KEY"]

    def ana(self, *args, **options):
        return self.mempin.json("--account=ana", *args, **options)

    def add_memories(self, *place):
        def write(*args):
            return self.mempin.json(*place, *self.embedder, "write", *args)["id"]

        self.vim = write("Uses Vim.", "--concept=editor", "--concept=work")
        self.tea = write("Likes tea.", "--concept=茶", "--metadata", '{"a": 0.1, "b": [null]}')
        write("Which drink do you take?", "--speaker=bot", "--timestamp=1969-07-20T20:17:40.5Z")
        gap = write("Hm.", "--speaker=Ana")
        write("Oolong, always.", "--speaker=Ana", "--ref=t1", "--label=Reply", "--author=crm")
        neovim = write("Uses Neovim.", "--concept=editor", "--supersedes", self.vim)
        write("Uses Vim.")
        self.mempin(*place, "forget", gap)
        self.mempin(*place, "feedback", self.tea, neovim, "--outcome=0.7")

    def add_rooms(self):
        self.room = self.ana("rooms", "create", "Launch", "--description=Q3")["address"]
        self.code = self.ana("rooms", "invite", self.room, "--max-uses=4")["code"]
        for account in ("ben", "cy"):
            self.mempin(f"--account={account}", "rooms", "join", self.code)
            self.mempin(f"--account={account}", "--domain", self.room, "write", account, "--ref=r")
        self.ana("rooms", "remove", self.room, "cy")
        self.ana("rooms", "revoke", self.ana("rooms", "invite", self.room)["invite_id"])
        self.old_room = self.ana("rooms", "create", "Old")["address"]
        self.ana("--domain", self.old_room, "write", "Done.")
        self.ana("rooms", "archive", self.old_room, "--yes")

    def move_on(self):
        home = [*self.embedder, "--domain=home"]
        self.ana(*home, "write", "Likes coffee.", "--supersedes", self.tea)
        self.ana(*home, "write", "Likes tea.")
        self.ana(*home, "feedback", self.vim, self.tea, "--outcome=-1")
        self.ana("keys", "revoke", self.keys[0]["id"])
        self.mempin("--account=eve", "rooms", "join", self.code)
        self.ana("rooms", "remove", self.room, "eve")

    def view(self, *store):
        def show(*args):
            return self.mempin(*store, "--json", *args).out

        seen = [show("keys", "list"), show("search", "parcel bay 7")]
        for account in ACCOUNTS:
            for command in ("export", "rooms list", "vault list", "call memory_stats"):
                seen.append(show(f"--account={account}", *command.split()))
        for command in (
            "search drink",
            "search vim --include-superseded",
            "graph editor",
            "recent",
        ):
            seen.append(show("--account=ana", "--domain=home", *command.split()))
        self.service.requests.clear()
        seen.append(show("--account=ana", *self.embedder, "search", "an editor"))
        seen.append([body["input"] for _, _, body in self.service.requests])
        seen.extend(show("--account=ana", "rooms", x, self.room) for x in ("members", "invites"))
        return [*seen, show("--account=ben", "--domain", self.room, "export")]

    def check_use(self, *store):
        """What no listing shows: the secret, the code, the bar on it, and the archived text."""
        mempin = self.mempin
        mempin.env["MEMPIN_VAULT_KEY"] = "1f" * 32
        assert self.ana(*store, "vault", "get", "stripe")["value"] == "sk_1"
        mempin(*store, "--account=cy", "rooms", "join", self.code, status=1)
        mempin(*store, "--account=di", "rooms", "join", self.code)
        assert self.ana(*store, "--domain", self.old_room, "erase", "--yes")["erased"] == 1
        assert self.ana(*store, *self.embedder, "reindex")["embedded"] == 0
        assert mempin.json(*store, "doctor")["problems"] == []


@pytest.fixture
def household(mempin, service):
    return Household(mempin, service)


def rows(path, query):
    with contextlib.closing(sqlite3.connect(path)) as store:
        return store.execute(query).fetchall()


def counts(result):
    return [result[key] for key in ("copied", "duplicates", "keys", "rooms", "secrets")]


def test_a_whole_store_arrives_as_it_was(mempin, household):
    before = household.view()
    assert counts(mempin.json("copy", "--all-accounts", TO_NEW)) == [529, 0, 3, 2, 1]
    assert household.view(NEW) == before == household.view()
    for query in (
        "SELECT id, seq FROM memory ORDER BY id",
        "SELECT id, hash FROM access_key",
        "SELECT domain_hash, name FROM claim JOIN account ON id = account_id",
        "SELECT block, data FROM vector",
    ):
        assert rows(mempin.folder / "new.db", query) == rows(mempin.store, query) != []
    assert counts(mempin.json("copy", "--all-accounts", TO_NEW)) == [0, 529, 3, 2, 1]
    assert household.view(NEW) == before
    household.check_use(NEW)


def test_a_store_moves_to_postgres_and_back(mempin, household):
    with Postgres(fsync="off") as server:
        url = server.create_database()
        database = ["--backend=postgres", f"--url={url}"]
        mempin.env["MEMPIN_TO_URL"] = url
        there = ["copy", "--all-accounts", "--to-backend=postgres"]
        back = [*database, "copy", "--all-accounts", TO_NEW]
        assert counts(mempin.json(*there, "--dry-run")) == [529, 0, 3, 2, 1]
        assert "holds no store" in mempin.error(*back)["message"]
        assert server.sql(url, "SELECT count(*) FROM pg_namespace WHERE nspname = 'mempin'") == "0"

        assert counts(mempin.json(*there)) == [529, 0, 3, 2, 1]
        household.move_on()
        assert counts(mempin.json(*there)) == [4, 527, 3, 2, 1]
        assert counts(mempin.json(*back)) == [531, 0, 3, 2, 1]
        assert household.view(*database) == household.view(NEW) == household.view()
        household.check_use(*database)

        error = mempin.error(*database, "copy", f"--to-url={url}", status=2)
        assert "same place" in error["message"]
        assert PASSWORD not in error["message"]
        assert "pg_dump" in mempin.error(*database, "backup", "copy.db")["message"]


def test_accounts_can_move_one_by_one(mempin, household):
    assert counts(mempin.json("--account=ben", "copy", TO_NEW)) == [0, 0, 0, 0, 0]
    assert rows(mempin.folder / "new.db", "SELECT name FROM account") == [("ben",)]
    assert counts(household.ana("copy", TO_NEW)) == [9, 0, 3, 2, 1]
    assert mempin.exported(NEW) == []
    mempin("copy", TO_NEW)
    assert household.view(NEW) == household.view()


def test_a_second_run_brings_what_has_happened_since(mempin, household):
    mempin("copy", "--all-accounts", TO_NEW)
    household.move_on()
    assert mempin.json("copy", "--all-accounts", TO_NEW)["copied"] == 4
    assert household.view(NEW) == household.view()
    assert mempin.json(NEW, "doctor")["ok"]


def test_a_second_run_gives_back_no_access_and_overwrites_nothing(mempin, household):
    mempin("copy", "--all-accounts", TO_NEW)
    mempin.env["MEMPIN_VAULT_KEY"] = "1f" * 32
    household.ana(NEW, "keys", "revoke", household.keys[0]["id"])
    household.ana(NEW, "rooms", "remove", household.room, "ben")
    household.ana(NEW, "update", household.tea, "Likes mate.")
    household.ana(NEW, "vault", "put", "stripe", input="sk_2")
    error = mempin.error("copy", "--all-accounts", TO_NEW)
    assert error["code"] == "incomplete"
    assert "528 of the source's 529" in error["message"]
    assert [p.split(":")[0] for p in error["problems"]] == [
        "secret stripe",
        f"memory {household.tea}",
    ]
    assert household.ana(NEW, "keys", "list")["keys"][0]["revoked"]
    assert len(household.ana(NEW, "rooms", "members", household.room)["members"]) == 1
    assert household.ana(NEW, "vault", "get", "stripe")["value"] == "sk_2"
    assert mempin.contents(NEW, "--account=ana", "search", "mate") == ["Likes mate."]

    household.ana(NEW, "forget", household.tea)
    household.ana(NEW, "vault", "delete", "stripe")
    assert mempin.json("copy", "--all-accounts", TO_NEW)["secrets"] == 1
    assert mempin.json(NEW, "doctor")["ok"]


def test_an_account_takes_all_but_its_vault_to_a_new_name(mempin, household):
    done = mempin("--account=ana", "copy", TO_NEW, "--to-account=anna")
    assert re.match(r"This does not carry over:\n  - The vault.*\nCopied 9 memories", done.out)
    anna = [NEW, "--account=anna"]
    assert mempin.exported(*anna) == mempin.exported("--account=ana")
    assert len(mempin.json(*anna, "keys", "list")["keys"]) == 3
    members = mempin.json(*anna, "rooms", "members", household.room)["members"]
    assert [member["account"] for member in members] == ["anna", "ben"]
    assert mempin.json(*anna, "vault", "list")["secrets"] == []

    in_place = household.ana("copy", "--to-account=anna")
    assert counts(in_place) == [6, 0, 0, 0, 0]
    assert in_place["left_behind"] == ["The account's keys, rooms and vault"]


def test_a_domain_goes_alone_and_its_ids_stay_unique_in_an_account(mempin, household):
    home = ["--account=ana", "--domain=home"]
    assert counts(mempin.json(*home, "copy", TO_NEW)) == [6, 0, 0, 0, 0]
    assert mempin.exported(NEW, "--account=ana") == mempin.exported(*home)

    assert counts(mempin.json(*home, "copy", "--to-domain=twin")) == [6, 0, 0, 0, 0]
    assert counts(mempin.json(*home, "copy", "--to-domain=twin")) == [0, 6, 0, 0, 0]
    twin = mempin.exported("--account=ana", "--domain=twin")
    assert len({memory["id"] for memory in mempin.exported("--account=ana")}) == 12
    assert twin[0]["superseded_by"] == twin[4]["id"]
    assert twin[4]["feedback"][1]["with"] == twin[1]["id"]
    assert mempin.json("doctor")["ok"]

    outsider = mempin.error("--account=cy", "--domain", household.room, "copy", "--to-domain=x")
    assert outsider["code"] == "forbidden"


def test_a_copy_merges_with_what_the_target_holds(mempin):
    vim = mempin.json("write", "Uses Vim.")["id"]
    mempin("write", "Uses Helix.", "--supersedes", vim)
    mempin(NEW, "import", "-", input=lines(*({"content": c} for c in ("Uses Helix.", "A", "B"))))
    result = mempin.json("copy", TO_NEW)
    assert (result["copied"], result["duplicates"], result["extra"]) == (1, 1, 2)
    merged = mempin.exported(NEW)
    assert [memory["content"] for memory in merged] == ["Uses Helix.", "A", "B", "Uses Vim."]
    assert merged[3]["superseded_by"] == merged[0]["id"]


def test_a_room_does_not_land_in_another_of_its_name(mempin):
    mempin("rooms", "create", "Launch")
    mempin(NEW, "rooms", "create", "Launch")
    for options in ([], ["--dry-run"]):
        assert mempin.error("copy", TO_NEW, *options)["code"] == "conflict"


def test_a_source_with_nothing_is_pointed_out(mempin):
    mempin("--account=ana", "write", "Uses Helix.")
    assert "check its --account" in mempin("--account=anna", "copy", TO_NEW).out
    assert "check its --account" not in mempin("--account=ana", "copy", TO_NEW).out


def test_a_dry_run_counts_and_writes_nothing(mempin, household):
    dry = ["copy", "--all-accounts", "--to-path=to/new.db", "--dry-run"]
    assert mempin(*dry).out == (
        "Would copy 529 memories.\n"
        "The target would have the source's 3 keys, 2 rooms and 1 secret.\n"
        "Nothing was written.\n"
        f"Source: {mempin.store}\nTarget: {mempin.folder}/to/new.db\n"
    )
    assert not (mempin.folder / "to").exists()
    mempin("copy", "--to-path=to/new.db")
    before = (mempin.folder / "to/new.db").read_bytes()
    assert counts(mempin.json(*dry)) == [9, 520, 3, 2, 1]
    assert (mempin.folder / "to/new.db").read_bytes() == before


@contextlib.contextmanager
def held_after_one_part(mempin, *args):
    """The copy cannot draw its progress bar, and so goes no further until the block ends."""
    screen, device = pty.openpty()
    termios.tcflow(device, termios.TCOOFF)
    process = mempin.start("copy", TO_NEW, *args, stderr=device)
    while not ((mempin.folder / "new.db").exists() and mempin.contents(NEW, "recent")):
        assert process.poll() is None
    yield process
    termios.tcflow(device, termios.TCOON)
    process.wait(120)
    os.write(device, b"\n")
    process.err = os.read(screen, 4096).decode()
    os.close(device)
    os.close(screen)


def test_a_copy_that_was_killed_goes_on(mempin):
    mempin("import", mempin.notes(1200))
    with held_after_one_part(mempin) as process:
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert counts(mempin.json("copy", TO_NEW))[:2] == [700, 500]
    assert mempin.exported(NEW) == mempin.exported()


def test_a_change_behind_the_copy_is_caught_by_its_count(mempin):
    mempin("import", mempin.notes(600))
    with held_after_one_part(mempin) as process:
        mempin("feedback", mempin.exported()[0]["id"], "--outcome=1")
    assert process.returncode == 1
    assert process.stdout.read() == b""
    assert counts(mempin.json("copy", TO_NEW))[:2] == [1, 599]


def test_a_terminal_gets_a_bar_for_each_pass(mempin):
    mempin("import", mempin.notes(1000))
    terminal = Terminal(mempin, "copy", TO_NEW)
    assert terminal.finish() == 0
    assert re.search(r"\rcopying +50% \[#+-+\].*\rchecking +100% \[#+\]\r +\r$", terminal.text)


@pytest.mark.parametrize(
    ("args", "named"),
    [
        ([], "same place"),
        (["--to-path=store.db"], "same place"),
        (["--to-path=link.db"], "same place"),
        (["--to-path=hard.db", "--all-accounts"], "same place"),
        (["--domain=a", "--to-domain=a", "--to-account=default"], "same place"),
        ([TO_NEW, "--to-domain=a"], "merged"),
        ([TO_NEW, "--domain= "], "domain"),
        ([TO_NEW, "--all-accounts", "--domain=a"], "all accounts"),
        ([TO_NEW, "--all-accounts", "--to-account=a"], "all accounts"),
        ([TO_NEW, "--all-accounts", "--account=a"], "--all-accounts"),
        ([TO_NEW, "--to-backend=postgres"], "--to-path"),
        ([TO_NEW, "--to-url=postgres://127.0.0.1"], "--to-url"),
        (["--to-base-url=http://127.0.0.1"], "--to-backend"),
        (["--to-backend=floppy"], "the target: `backend`"),
        ([TO_NEW, "--pool-size=0"], "`pool_size`"),
        (["--to-path=:memory:"], "name a file"),
    ],
)
def test_wrong_usage(mempin, args, named):
    mempin("write", "Kept.")
    (mempin.folder / "link.db").symlink_to(mempin.store)
    (mempin.folder / "hard.db").hardlink_to(mempin.store)
    assert named in mempin.error("copy", *args, status=2)["message"]
    assert not (mempin.folder / "new.db").exists()


def test_a_failure_names_its_end(mempin):
    assert "no store at" in mempin.error("copy", TO_NEW)["message"]
    assert not mempin.store.exists()
    mempin("write", "Kept.")
    (mempin.folder / "new.db").write_text("A letter.")
    error = mempin.error("copy", TO_NEW)
    assert (error["code"], error["message"][:11]) == ("store_foreign", "the target:")
