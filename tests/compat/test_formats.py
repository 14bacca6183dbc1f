"""A store of each format, made by the version that wrote it, opens whole on both engines."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import pytest
from abi import BUILD
from postgres import Postgres
from stores import cut_to, embedder, perform

HERE = Path(__file__).resolve().parent
FORMATS = sorted(HERE.glob("format-*"))
CHECK = {"as": {}, "op": "check", "args": {}}
# Recorded answers that a later version gives otherwise, for a reason in CHANGELOG.md: by the
# format and the line. `forget` takes along the version that a memory replaced.
AMENDED = {
    ("format-1", 60): {
        "memories": 7,
        "domains": [{"name": "ana", "memories": 6}, {"name": "general", "memories": 1}],
        "superseded": 1,
    }
}
each_format = pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)


@pytest.fixture(scope="module")
def postgres():
    with Postgres(fsync="off") as server:
        yield server


def copy_file(folder, to):
    return {"path": str(shutil.copyfile(folder / "memory.db", to / "memory.db"))}


def restore_dump(folder, postgres):
    url = postgres.create_database()
    postgres.sql(url, (folder / "postgres.sql").read_text())
    return {"backend": "postgres", "url": url}


def replay(folder, store, is_copy=False):
    """A copy has no record of what a thread's model was given."""
    steps = [json.loads(line) for line in (folder / "steps.jsonl").read_text().splitlines()]
    with embedder() as (option, embedded):
        for line, step in enumerate(steps, 1):
            if is_copy and step["op"] == "context" and "thread" in step["args"]:
                continue
            step["gives"].get("result", {}).update(AMENDED.get((folder.name, line), {}))
            event = perform(store | {"embedder": option}, step)
            assert cut_to(step["gives"], event) == step["gives"], step
    assert "beverage" in embedded
    assert "Likes green tea." not in embedded, "its stored vector was not used"
    assert perform(store, CHECK)["result"]["ok"]


@each_format
def test_the_file_gives_the_recorded_answers_and_takes_changes(folder, tmp_path):
    replay(folder, copy_file(folder, tmp_path))


@each_format
def test_the_dump_gives_the_recorded_answers_and_takes_changes(folder, postgres):
    replay(folder, restore_dump(folder, postgres), is_copy=True)


@each_format
@pytest.mark.parametrize("command", [["backup"], ["copy", "--all-accounts", "--to-path"]])
def test_a_backup_or_copy_of_the_file_does_too(folder, command, tmp_path):
    old, new = copy_file(folder, tmp_path)["path"], str(tmp_path / "new.db")
    subprocess.run([BUILD / "mempin", "--path", old, *command, new], check=True)
    replay(folder, {"path": new}, is_copy=command[0] == "copy")


@each_format
def test_the_file_uses_every_column_of_every_table(folder, tmp_path):
    with closing(sqlite3.connect(copy_file(folder, tmp_path)["path"])) as db:
        columns = db.execute(
            "SELECT t.name, c.name, coalesce(c.dflt_value, 0)"
            " FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'"
        ).fetchall()
        query = 'SELECT 1 FROM "{0}" WHERE "{1}" <> {2}'
        assert columns
        assert [each for each in columns if not db.execute(query.format(*each)).fetchone()] == []


def write_to(store):
    assert "result" in perform(store, {"as": {}, "op": "write", "args": {"content": "New."}})


@each_format
def test_a_file_is_migrated_to_the_layout_of_a_new_one(folder, tmp_path):
    def layout(store):
        write_to(store)
        with closing(sqlite3.connect(store["path"])) as db:
            return [
                db.execute(query).fetchall()
                for query in (
                    "SELECT t.name, t.wr, c.* FROM pragma_table_list t, pragma_table_info(t.name) c"
                    " ORDER BY t.name, c.cid",
                    "SELECT name, replace(sql, ' ', '') FROM sqlite_schema"
                    " WHERE type = 'index' ORDER BY name",
                )
            ]

    assert layout({"path": str(tmp_path / "new.db")}) == layout(copy_file(folder, tmp_path))


def test_no_released_store_has_been_made_again():
    """They stand for users' files. A format's lines go into SHA256SUMS at its release."""
    frozen = dict(reversed(line.split()) for line in (HERE / "SHA256SUMS").read_text().splitlines())
    assert {Path(name).parent.name for name in frozen} >= {"format-1", "format-2"}
    assert {name: sha256((HERE / name).read_bytes()).hexdigest() for name in frozen} == frozen


def test_the_newest_format_has_its_stores(tmp_path):
    report = perform({"path": str(tmp_path / "new.db")}, CHECK)["result"]
    assert FORMATS[-1].name == f"format-{report['format']}"


@each_format
def test_a_database_is_migrated_to_the_layout_of_a_new_one(folder, postgres):
    def layout(store):
        write_to(store)
        return postgres.sql(
            store["url"],
            "SELECT table_name, column_name, data_type, is_nullable, column_default, collation_name"
            " FROM information_schema.columns WHERE table_schema = 'mempin' ORDER BY 1, 2;"
            "SELECT indexdef FROM pg_indexes WHERE schemaname = 'mempin' ORDER BY 1;",
        )

    new = {"backend": "postgres", "url": postgres.create_database()}
    assert layout(new) == layout(restore_dump(folder, postgres))
