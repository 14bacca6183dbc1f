"""A store of each format, made by the version that wrote it, opens whole on both engines."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from abi import BUILD
from postgres import Postgres
from stores import cut_to, embedder, perform

HERE = Path(__file__).resolve().parent
FORMATS = sorted(HERE.glob("format-*"))
CHECK = {"as": {}, "op": "check", "args": {}}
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


def replay(folder, store):
    steps = [json.loads(line) for line in (folder / "steps.jsonl").read_text().splitlines()]
    with embedder() as (option, embedded):
        for step in steps:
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
    replay(folder, restore_dump(folder, postgres))


@each_format
@pytest.mark.parametrize("command", [["backup"], ["copy", "--all-accounts", "--to-path"]])
def test_a_backup_or_copy_of_the_file_does_too(folder, command, tmp_path):
    old, new = copy_file(folder, tmp_path)["path"], str(tmp_path / "new.db")
    subprocess.run([BUILD / "mempin", "--path", old, *command, new], check=True)
    replay(folder, {"path": new})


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


def test_a_new_file_is_laid_out_as_its_format_was(tmp_path):
    def layout(store):
        write_to(store)
        with closing(sqlite3.connect(store["path"])) as db:
            return db.execute("SELECT name, sql FROM sqlite_schema ORDER BY name").fetchall()

    new = {"path": str(tmp_path / "new.db")}
    assert layout(new) == layout(copy_file(FORMATS[-1], tmp_path))
    assert FORMATS[-1].name == f"format-{perform(new, CHECK)['result']['format']}"


def test_a_new_database_is_laid_out_as_its_format_was(postgres):
    def layout(store):
        write_to(store)
        return postgres.sql(
            store["url"],
            "SELECT table_name, column_name, data_type, is_nullable, column_default"
            " FROM information_schema.columns WHERE table_schema = 'mempin' ORDER BY 1, 2;"
            "SELECT indexdef FROM pg_indexes WHERE schemaname = 'mempin' ORDER BY 1;",
        )

    new = {"backend": "postgres", "url": postgres.create_database()}
    assert layout(new) == layout(restore_dump(FORMATS[-1], postgres))
