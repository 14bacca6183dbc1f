"""A damaged file gives the right answer or an error, and `recover` saves the rest."""

import json
import random
import shutil
import sqlite3
import subprocess
import threading
from contextlib import closing
from pathlib import Path

import pytest
from abi import BUILD, Client
from sealing import edited

PAGE = 4096
FORMAT_1 = Path(__file__).resolve().parents[1] / "compat/format-1/memory.db"
QUESTIONS = [
    {"op": "export"},
    {"op": "search", "args": {"query": "dose of drug 7", "domain": "d1"}},
    {"op": "recent", "args": {"domain": "d2"}},
    {"op": "stats"},
    {"op": "list_keys"},
]


def ask(path, *requests):
    with closing(Client({"path": str(path)})) as client:
        return [client.call(request) for request in requests]


def fill(path, count):
    """A few are long, and so have pages of their own."""
    items = [
        {
            "domain": f"d{n % 3}",
            "content": f"Dose of drug {n}: 10 mg." + " More." * 1500 * (n % 97 == 0),
        }
        for n in range(count)
    ]
    ask(path, {"op": "write_many", "args": {"items": items}}, {"op": "create_key"})
    return path


def migrated(path):
    shutil.copyfile(FORMAT_1, path)
    return fill(path, 100)


def everything(path):
    with closing(sqlite3.connect(path)) as db:
        return set(
            db.execute(
                "SELECT a.name, d.name, m.id, m.content FROM memory m"
                " JOIN domain d ON d.id = m.domain_id LEFT JOIN account a ON a.id = d.account_id"
            )
        )


def recover(path, saved):
    saved.unlink(missing_ok=True)
    command = [BUILD / "mempin", "--json", "--path", path, "recover", saved]
    report = json.loads(subprocess.check_output(command, env={}))
    assert ask(saved, {"op": "check"})[0]["result"]["problems"] == []
    return report


@pytest.mark.parametrize(("make", "flips"), [(lambda path: fill(path, 300), 1000), (migrated, 300)])
def test_no_flipped_byte_changes_an_answer_in_silence(tmp_path, make, flips):
    whole = make(tmp_path / "whole.db").read_bytes()
    right = ask(tmp_path / "whole.db", *QUESTIONS)
    chance, path, noticed = random.Random(flips), tmp_path / "store.db", 0
    used = [at for at, byte in enumerate(whole) if byte]
    for at in [*range(100), *chance.sample(used, flips)]:
        data = bytearray(whole)
        data[at] ^= chance.randrange(1, 256)
        for name in tmp_path.glob("store.db*"):
            name.unlink()
        path.write_bytes(data)
        answers = ask(path, *QUESTIONS)
        assert [
            got
            for got, want in zip(answers, right, strict=True)
            if "error" not in got and got != want
        ] == [], at
        noticed += answers != right
    assert noticed > flips / 3


def test_check_reindex_and_backup_all_refuse_any_damaged_page(tmp_path):
    whole = fill(tmp_path / "whole.db", 100).read_bytes()
    requests = [
        {"op": "check"},
        {"op": "reindex"},
        {"op": "backup", "args": {"path": str(tmp_path / "b.db")}},
    ]
    for start in range(0, len(whole), PAGE):
        data = bytearray(whole)
        data[start + 4079] ^= 1
        (tmp_path / "store.db").write_bytes(data)
        if data[start + 5 : start + 7] == (4080).to_bytes(2, "big"):
            continue  # The page is empty, and that byte is in its gap.
        check, *others = ask(tmp_path / "store.db", *requests)
        assert "mempin recover" in json.dumps(check)
        assert [answer["error"]["code"] for answer in others] == ["store_corrupt"] * 2
    assert not list(tmp_path.glob("b.db*"))


def test_another_program_may_fold_the_wal_into_the_file(tmp_path):
    with closing(Client({"path": str(tmp_path / "live.db")})) as client:
        for n in range(20):
            client.call({"op": "write", "args": {"content": f"Note {n}"}})
        for suffix in ("", "-wal"):
            subprocess.run(
                ["cp", f"{tmp_path}/live.db{suffix}", f"{tmp_path}/crashed.db{suffix}"], check=True
            )
    assert recover(tmp_path / "crashed.db", tmp_path / "saved.db")["saved"] == 20
    assert len(everything(tmp_path / "crashed.db")) == 20
    assert not (tmp_path / "crashed.db-wal").exists()
    assert ask(tmp_path / "crashed.db", {"op": "check"})[0]["result"]["ok"]


def test_whichever_page_is_lost_recover_saves_the_rest_and_counts_the_loss(tmp_path):
    whole = fill(tmp_path / "whole.db", 300)
    [gone] = ask(whole, {"op": "write", "args": {"content": "Erased.", "domain": "d0"}})
    ask(whole, {"op": "forget", "args": {"id": gone["result"]["id"]}})
    truth, data = everything(whole), whole.read_bytes()
    path, saved, most_lost = tmp_path / "store.db", tmp_path / "saved.db", 0
    for start in range(0, len(data), PAGE):
        if data[start + 3 : start + 5] == bytes(2) and data[start] in (10, 13):
            continue  # An empty table.
        damaged = data[:start] + bytes(PAGE) + data[start + PAGE :]
        path.write_bytes(damaged)
        report = recover(path, saved)
        found = everything(saved)
        assert found <= truth
        assert (report["damaged_pages"], report["saved"]) == (1, len(found))
        assert (
            report["lost"]
            == len(truth - found)
            == sum(each["lost"] or 0 for each in report["domains"])
        )
        assert all(
            id in data[start : start + PAGE] or len(text) > PAGE for _, _, id, text in truth - found
        )
        assert (
            ask(saved, QUESTIONS[-1]) == ask(whole, QUESTIONS[-1])
            or "access_key" in report["tables"]
        )
        assert path.read_bytes() == damaged
        most_lost = max(most_lost, report["lost"])
    assert 0 < most_lost < 60


def test_memories_whose_owner_is_lost_reach_no_other_user(tmp_path):
    path = fill(tmp_path / "store.db", 30)
    with closing(sqlite3.connect(path)) as db:
        roots = db.execute(
            "SELECT rootpage FROM sqlite_master WHERE tbl_name = 'domain'"
        ).fetchall()
    with path.open("r+b") as file:
        for [root] in roots:
            file.seek((root - 1) * PAGE)
            file.write(bytes(PAGE))
    report = recover(path, tmp_path / "saved.db")
    assert [tuple(each.values()) for each in report["domains"]] == [
        ("lost-0", f"lost-{n}", 10, None) for n in (1, 2, 3)
    ]
    assert ask(tmp_path / "saved.db", {"op": "stats"})[0]["result"]["memories"] == 0


def test_a_new_account_inherits_nothing_from_a_lost_one(tmp_path):
    path = tmp_path / "store.db"
    ask(path, {"op": "create_room", "args": {"name": "Plans"}}, {"op": "create_key"})
    with path.open("r+b") as file:
        file.seek(PAGE)
        file.write(bytes(2 * PAGE))  # The accounts, and their index.
    assert "account" in recover(path, tmp_path / "saved.db")["tables"]
    with closing(Client({"path": str(tmp_path / "saved.db"), "account": "newcomer"})) as client:
        client.call({"op": "write", "args": {"content": "Hello."}})
        assert client.call({"op": "list_rooms"})["result"]["rooms"] == []
        assert client.call({"op": "list_keys"})["result"]["keys"] == []


def test_turns_whose_extraction_failed_are_still_pending(tmp_path):
    path = tmp_path / "store.db"
    ask(path, {"op": "write", "args": {"content": "I keep bees.", "speaker": "user"}})
    with edited(path) as db:
        db.execute("UPDATE domain SET first_unread = next_seq")
        db.execute("INSERT INTO batch SELECT id, 0, next_seq - 1, 1, 0, 0, 0, 0 FROM domain")
    recover(path, tmp_path / "saved.db")
    [answer] = ask(tmp_path / "saved.db", {"op": "extract", "args": {"dry_run": True}})
    assert answer["result"]["pending"] == 1


def test_a_page_in_anothers_place_is_damage(tmp_path):
    path = tmp_path / "store.db"
    for name in ("ana", "ben"):
        ask(path, {"op": "write", "args": {"domain": name, "content": f"{name} " * 4000}})
    data = bytearray(path.read_bytes())
    anas, bens = (data.index(name * 1000) // PAGE * PAGE for name in (b"ana ", b"ben "))
    data[anas : anas + PAGE] = data[bens : bens + PAGE]
    path.write_bytes(data)
    [answer] = ask(path, {"op": "recent", "args": {"domain": "ana"}})
    assert answer["error"]["code"] == "store_corrupt"


def test_recover_reads_format_1_and_survives_any_bytes_there(tmp_path):
    path = Path(shutil.copyfile(FORMAT_1, tmp_path / "store.db"))
    report = recover(path, tmp_path / "saved.db")
    assert (report["lost"], report["tables"]) == (0, [])
    assert everything(tmp_path / "saved.db") == {row for row in everything(path) if row[1]}
    whole, chance = FORMAT_1.read_bytes(), random.Random(1)
    for n in range(40):
        data = bytearray(whole)
        for _ in range(200):
            page = chance.randrange(1, len(data) // PAGE) * PAGE
            data[page + chance.choice([chance.randrange(24), chance.randrange(PAGE)])] = (
                chance.randrange(256)
            )
        path.write_bytes(data)
        [answer] = ask(path, {"op": "recover", "args": {"path": str(tmp_path / f"{n}.db")}})
        assert answer["result"]["saved"] <= report["saved"] + 5


def test_recover_leaves_a_store_alone_that_is_in_use(tmp_path):
    with closing(Client({"path": str(fill(tmp_path / "store.db", 3))})) as client:
        client.call({"op": "stats"})
        command = [
            BUILD / "mempin",
            "--path",
            tmp_path / "store.db",
            "recover",
            tmp_path / "saved.db",
        ]
        done = subprocess.run(command, env={}, capture_output=True, text=True, check=False)
    assert (done.returncode, "is in use" in done.stderr) == (1, True)


def test_a_backup_and_a_check_of_a_busy_store_are_of_one_instant(tmp_path):
    """Each write adds a pair, and each erasure empties the WAL under the reader."""
    path, is_done = fill(tmp_path / "store.db", 12000), threading.Event()

    def work():
        with closing(Client({"path": str(path)})) as client:
            for n in range(10**6):
                items = [{"domain": name, "content": f"Pair {n}"} for name in ("left", "right")]
                pair = client.call({"op": "write_many", "args": {"items": items}})["result"][
                    "items"
                ]
                if n % 3 == 0:
                    ids = [each["id"] for each in pair]
                    assert client.call({"op": "forget", "args": {"ids": ids}})["result"] == {
                        "erased": 2
                    }
                if is_done.is_set():
                    return

    worker = threading.Thread(target=work)
    worker.start()
    try:
        for n in range(5):
            backup = tmp_path / f"{n}.db"
            subprocess.run([BUILD / "mempin", "--path", path, "backup", backup], env={}, check=True)
        assert ask(path, {"op": "check"})[0]["result"]["ok"]
    finally:
        is_done.set()
        worker.join()
    for n in range(5):
        check, stats = ask(tmp_path / f"{n}.db", {"op": "check"}, {"op": "stats"})
        counts = {each["name"]: each["memories"] for each in stats["result"]["domains"]}
        assert (check["result"]["problems"], counts.get("left")) == ([], counts.get("right"))
    assert counts["left"] > 0
    assert sorted(file.name for file in tmp_path.glob("store*")) == ["store.db"]
