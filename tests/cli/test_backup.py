import contextlib
import os
import signal
import sqlite3
import stat
import threading

import pytest
from test_transfer import limit_files_to


def files(mempin):
    return sorted(path.name for path in mempin.folder.glob("*copy*"))


def test_a_backup_is_a_private_store_with_every_account(mempin):
    mempin("--account=ana", "write", "Uses Neovim.")
    mempin("keys", "create")
    result = mempin.json("backup", "file:copy.db", umask=0)
    status = (mempin.folder / "file:copy.db").stat()
    assert result == {"path": "file:copy.db", "bytes": status.st_size, "store": str(mempin.store)}
    assert stat.S_IMODE(status.st_mode) == 0o600
    assert files(mempin) == ["file:copy.db"]
    for args in (["--account=ana", "export"], ["keys", "list"]):
        assert mempin("--path=file:copy.db", *args).out == mempin(*args).out


def test_a_backup_is_of_one_instant_while_others_write(mempin):
    mempin("import", mempin.notes(3000), "--domain=bulk")
    answered, enough = [], threading.Event()

    def write():
        while not enough.is_set():
            answered.append(mempin.json("--domain=live", "write", f"Note {len(answered)}.")["id"])

    # While this is open, the latest commits are in the WAL alone.
    with contextlib.closing(sqlite3.connect(mempin.store)) as other:
        other.execute("PRAGMA user_version")
        mempin("write", "In the WAL.")
        writer = threading.Thread(target=write)
        writer.start()
        before = []
        try:
            for n in range(4):
                before.append(len(answered))
                mempin("backup", f"copy{n}.db")
        finally:
            enough.set()
            writer.join()
    for n, least in enumerate(before):
        assert mempin.json(f"--path=copy{n}.db", "doctor")["ok"]
        assert mempin.contents(f"--path=copy{n}.db", "search", "wal") == ["In the WAL."]
        held = [memory["id"] for memory in mempin.exported(f"--path=copy{n}.db", "--domain=live")]
        assert held == answered[: max(least, len(held))]


@pytest.mark.parametrize("taken", ["copy.db", "copy.db-wal"])
def test_a_backup_replaces_nothing(mempin, taken):
    mempin("write", "Kept.")
    (mempin.folder / taken).write_text("Monday")
    assert mempin.error("backup", "copy.db")["code"] == "conflict"
    assert mempin.error("backup", mempin.store)["code"] == "conflict"
    assert (files(mempin), (mempin.folder / taken).read_text()) == ([taken], "Monday")


@pytest.mark.parametrize("suffix", ["-wal", "-shm", "-journal"])
def test_a_backup_takes_no_name_that_a_store_would_delete(mempin, suffix):
    mempin("write", "Kept.")
    assert mempin.error("backup", f"{mempin.store}{suffix}")["code"] == "invalid_argument"


@pytest.mark.parametrize(("scope", "status"), [("--account=ana", 2), ("--domain=home", 1)])
def test_a_backup_does_not_pass_for_one_users(mempin, scope, status):
    mempin("--account=ben", "write", "Private.")
    mempin(scope, "backup", "copy.db", status=status)
    assert files(mempin) == []


def test_a_backup_that_fails_leaves_nothing(mempin):
    assert mempin.error("backup", "copy.db")["code"] == "not_found"
    assert not mempin.store.exists()
    mempin("import", mempin.notes(2000))
    assert "nowhere/copy.db" in mempin.error("backup", "nowhere/copy.db")["message"]
    error = mempin.error("backup", "copy.db", preexec_fn=limit_files_to(200_000))
    assert error["code"] == "store_full"
    assert "copy.db" in error["message"]
    assert files(mempin) == []


def test_a_signal_stops_a_backup_and_leaves_nothing(mempin):
    mempin("write", "Kept.")
    os.truncate(mempin.store, 2**31)  # Which takes long to read, and no room.
    process = mempin.start("backup", "copy.db")
    while not files(mempin):
        assert process.poll() is None
    process.terminate()
    assert process.wait(120) == -signal.SIGTERM
    assert files(mempin) == []


def test_a_service_has_no_backup(mempin, service):
    mempin.env["PAST_API_KEY"] = "key-of-the-mock"
    error = mempin.error("--backend=past", "--base-url", service.url, "backup", "copy.db")
    assert error["code"] == "unsupported"
    assert "mempin copy" in error["message"]
    assert (service.requests, files(mempin)) == ([], [])
