"""What an export or a copy does not cover, and copy --prune."""

import json

import pytest
from postgres import Postgres
from sealing import edited
from test_copy import NEW, TO_NEW, Household, lines, rows

ALL = ["copy", "--all-accounts"]
NOTHING = {"memories": 0, "domains": 0, "keys": 0, "secrets": 0}
EXTRA = ["extra", "extra_domains", "extra_keys", "extra_secrets"]


@pytest.fixture
def household(mempin, service):
    return Household(mempin, service)


def test_an_export_says_what_it_left_out(mempin, household):
    def left_out(*args):
        return json.loads(mempin("--json", "export", *args).err).get("left_out")

    keys = ["rooms", "room_memories", "accounts", "account_memories", "secrets"]
    assert left_out() == dict(zip(keys, [0, 0, 1, 9, 0], strict=True))
    assert left_out("--account=ana") == dict(zip(keys, [2, 3, 1, 520, 1], strict=True))
    assert left_out("--account=ben") == dict(zip(keys, [1, 2, 2, 527, 0], strict=True))
    said = mempin("--account=ana", "export").err
    for words in ("3 memories in 2 rooms", "520 memories of 1 other account", "1 secret", "backup"):
        assert words in said
    assert left_out("--domain=bulk") is None
    assert mempin("--domain=bulk", "export").err == f"Exported 520 memories from {mempin.store}.\n"


def erase_some(mempin, household):
    """Returns how much has gone."""
    mempin("--domain=bulk", "erase", "--yes")
    household.ana("forget", household.tea)
    household.ana("--domain", household.old_room, "erase", "--yes")
    household.ana("vault", "delete", "stripe")
    household.ana("keys", "revoke", household.gone_key)
    household.ana("--domain=gone", "erase", "--yes")
    said = mempin.exported("--account=ana", "--domain", household.room)[0]["id"]
    household.ana("--domain", household.room, "forget", said)
    return {"memories": 523, "domains": 2, "keys": 1, "secrets": 1}


def check_pruning(mempin, household, to, there):
    household.gone_key = household.ana("--domain=gone", "keys", "create")["id"]
    mempin(*ALL, *to)
    before = household.view(*there)
    gone = erase_some(mempin, household)

    kept = mempin.json(*ALL, *to)
    assert ([kept[key] for key in EXTRA], kept["removed"]) == (list(gone.values()), NOTHING)
    said = mempin(*ALL, *to).out
    assert "holds 523 memories (with 2 whole domains), 1 key and 1 secret that the" in said
    assert "add --prune" in said
    assert "Would remove 523 memories" in mempin(*ALL, *to, "--prune", "--dry-run").out
    assert household.view(*there) == before

    pruned = mempin.json(*ALL, *to, "--prune")
    assert (pruned["removed"], pruned["extra"], pruned["copied"]) == (gone, 0, 0)
    assert household.view(*there) == household.view()
    assert mempin.json(*ALL, *to, "--prune")["removed"] == NOTHING
    assert mempin.json(*there, "doctor")["problems"] == []


def test_erasures_follow_to_a_file(mempin, household):
    check_pruning(mempin, household, [TO_NEW], [NEW])
    held = b"".join(path.read_bytes() for path in mempin.folder.glob("new.db*"))
    assert [text for text in (b"Parcel", b"Likes tea", b"Refunds", b"bulk") if text in held] == []


def test_erasures_follow_to_postgres_and_from_it(mempin, household):
    with Postgres(fsync="off") as server:
        url = server.create_database()
        database = ["--backend=postgres", f"--url={url}"]
        mempin(*ALL, TO_NEW)
        assert mempin.error(*database, *ALL, TO_NEW, "--prune")["code"] == "not_found"
        check_pruning(mempin, household, [f"--to-url={url}"], database)
        assert mempin.json(*database, *ALL, TO_NEW, "--prune")["removed"]["memories"] == 523
        assert household.view(NEW) == household.view()
        for account in ("default", "ben"):
            export = ["--json", f"--account={account}", "export"]
            counts = [json.loads(mempin(*at, *export).err)["left_out"] for at in (database, [])]
            assert counts[0] == counts[1]


def test_pruning_keeps_to_the_copys_scope(mempin, household):
    mempin(*ALL, TO_NEW)
    mempin(NEW, "--account=zoe", "write", "From elsewhere.")
    room = household.ana(NEW, "rooms", "create", "Elsewhere")["address"]
    household.ana(NEW, "--domain", room, "write", "From elsewhere.")
    mempin("--domain=bulk", "erase", "--yes")
    household.ana("forget", household.tea)
    household.ana("vault", "delete", "stripe")

    def removed(*scope):
        result = mempin.json(*scope, TO_NEW, "--prune")
        return [*result["removed"].values(), result["extra"]]

    assert removed("copy", "--account=ana", "--domain=home") == [1, 0, 0, 0, 0]
    assert removed("copy", "--account=ana") == [0, 0, 0, 1, 1]
    assert removed(*ALL) == [520, 1, 0, 0, 2]
    assert len(mempin.exported(NEW, "--account=zoe")) == 1
    assert len(mempin.exported(NEW, "--account=ana", "--domain", room)) == 1


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (["--path=typo.db"], "not_found"),
        (["--path=empty.db"], "conflict"),
        (["--path=other.db"], "conflict"),
        (["--path=other.db", "--all-accounts"], "conflict"),
        (["--account=defualt", "--to-account=default"], "conflict"),
        (["--domain=anna", "--to-domain=ana"], "conflict"),
    ],
)
def test_a_wrong_source_wipes_nothing(mempin, source, code):
    mempin("--domain=ana", "write", "Likes tea.")
    mempin("keys", "create")
    mempin("copy", TO_NEW)
    mempin("--path=empty.db", "keys", "create")
    mempin("--path=other.db", "--domain=ana", "write", "Likes tea.")
    before = (mempin.folder / "new.db").read_bytes()
    for options in ([], ["--dry-run"]):
        assert mempin.error("copy", *source, TO_NEW, "--prune", *options)["code"] == code
    assert (mempin.folder / "new.db").read_bytes() == before


def test_memories_under_stand_in_ids_are_known(mempin):
    turns = lines(*({"content": f"Turn {n}.", "speaker": "Ana"} for n in range(1100)))
    mempin("--domain=home", "import", "-", input=turns)
    own = lines(*({"content": f"Own {n}."} for n in range(30)))
    mempin("--domain=twin", "import", "-", input=own)
    copy = ["--domain=home", "copy", "--to-domain=twin"]
    assert mempin.json(*copy)["extra"] == 30
    mempin("forget", mempin.exported("--domain=home")[700]["id"])
    result = mempin.json(*copy, "--prune")
    assert (result["removed"]["memories"], result["copied"]) == (31, 0)
    assert len(mempin.exported("--domain=twin")) == 1099


def test_a_user_who_came_back_keeps_nothing_of_before(mempin):
    mempin("write", "Kept.")
    mempin("--domain=ana", "write", "Lives in Lyon.", "--ref=home")
    mempin("--domain=ana", "write", "Likes tea.", "--label=Old")
    mempin("copy", TO_NEW)
    mempin("--domain=ana", "erase", "--yes")
    mempin("--domain=ana", "write", "Lives in Porto.", "--ref=home")
    mempin("--domain=ana", "write", "Likes tea.")
    mempin("copy", TO_NEW, "--prune")
    assert mempin.exported(NEW) == mempin.exported()


def test_a_second_run_finishes_an_erasure_that_was_cut_short(mempin):
    mempin("write", "Kept.")
    mempin("--domain=ana", "write", "Likes tea.")
    mempin("copy", TO_NEW)
    mempin("--domain=ana", "erase", "--yes")
    with edited(mempin.folder / "new.db") as store:
        store.execute("UPDATE domain SET name = NULL WHERE name = 'ana'")  # An erase's first step.
    mempin("copy", TO_NEW, "--prune")
    assert rows(mempin.folder / "new.db", "SELECT content FROM memory") == [("Kept.",)]


def test_a_service_cannot_be_pruned_or_prune(mempin, service):
    mempin("write", "Kept.")
    mempin.env["MNEMOVERSE_API_KEY"] = "key-of-the-mock"
    to = ["--to-backend=mnemoverse", f"--to-base-url={service.url}"]
    for ends in (to, ["--backend=mnemoverse", f"--base-url={service.url}", TO_NEW]):
        assert mempin.error("copy", *ends, "--prune")["code"] == "unsupported"
    assert "- Erasures." in mempin("copy", *to, "--dry-run").out
    assert service.requests == []


def test_a_copy_carries_whether_a_domain_is_private(mempin):
    def seen_by_a_model(*store):
        text = mempin(*store, "call", "memory_list_recent").out
        return [word for word in ("Private", "Open", "Later") if word in text]

    mempin("--domain=ana", "write", "Private.")
    for content in ("Open.", "Gone."):
        mempin("call", "memory_write", json.dumps({"content": content, "domain": "notes"}))
    mempin("copy", TO_NEW)
    assert seen_by_a_model(NEW) == seen_by_a_model() == ["Open"]
    mempin("forget", mempin.exported("--domain=notes")[1]["id"])
    assert mempin.json("copy", TO_NEW, "--prune")["removed"]["memories"] == 1
    assert seen_by_a_model(NEW) == ["Open"]

    mempin("--domain=notes", "copy", "--to-path=named.db", "--to-domain=ben")
    assert seen_by_a_model("--path=named.db") == []
    mempin("--domain=notes", "write", "Later.")
    mempin("copy", TO_NEW)
    assert seen_by_a_model(NEW) == seen_by_a_model() == []
