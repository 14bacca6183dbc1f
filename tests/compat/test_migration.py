"""A large store of format 1 on its way up. tests/torture adds kills and full disks."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import abi
import pytest
from abi import BUILD, Client
from postgres import PASSWORD, USER, Postgres

FORMAT_1 = Path(__file__).resolve().parent / "format-1"
MIGRATING_TO_2 = 1002
USERS = 12_000
ADD_USERS = f"""
    INSERT INTO domain (account_id, name)
    WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {USERS})
    SELECT 1, 'user-' || i FROM n"""


class File:
    def __init__(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.options = {"path": str(shutil.copyfile(FORMAT_1 / "memory.db", path))}
        self.flags = ["--path", self.options["path"]]

    def sql(self, statement):
        # In another process, so that its locks and mempin's cannot meet.
        script = (
            "import sqlite3, sys; db = sqlite3.connect(sys.argv[1], isolation_level=None)\n"
            "print(*(row[0] for row in db.execute(sys.argv[2])))"
        )
        command = [sys.executable, "-c", script, self.options["path"], statement]
        return subprocess.check_output(command, text=True).strip()

    def format(self):
        return int(self.sql("PRAGMA user_version"))


class Database:
    def __init__(self, postgres):
        self.postgres, self.url = postgres, postgres.create_database()
        postgres.sql(self.url, (FORMAT_1 / "postgres.sql").read_text())
        self.options = {"backend": "postgres", "url": self.url}
        self.flags = ["--backend", "postgres", "--url", self.url]

    def sql(self, statement):
        return self.postgres.sql(self.url, f"SET search_path = mempin; {statement}").strip()

    def format(self):
        return int(self.sql("SELECT version FROM format"))


@pytest.fixture(scope="module")
def postgres():
    with Postgres(fsync="off") as server:
        yield server


@pytest.fixture(params=["file", "database"])
def store(request, postgres, tmp_path):
    store = File(tmp_path / "memory.db") if request.param == "file" else Database(postgres)
    store.sql(ADD_USERS)
    return store


def assert_migrated(store):
    assert store.format() == 2
    users = "SELECT count(*) FROM domain WHERE name LIKE 'user-%' AND is_private = 1"
    assert int(store.sql(users)) == USERS
    with closing(Client(store.options | {"account": "acme", "domain": "ana"})) as client:
        assert client.call({"op": "stats"})["result"]["memories"] == 5
        assert client.call({"op": "check"})["result"]["ok"]


def events_of(client, request):
    text = json.dumps(request | {"progress": True}).encode()
    abi.submit(client.queue, client.handle, text, len(text))
    while True:
        event = abi.wait(client.queue, 120_000)
        body = json.loads(abi.event_json(event))
        abi.event_free(event)
        yield body
        if "progress" not in body:
            return


@pytest.mark.parametrize("op", ["stats", "check"])
def test_a_call_reports_the_progress_and_then_answers(store, op):
    with closing(Client(store.options | {"domain": "new"})) as client:
        *reports, last = events_of(client, {"op": op})
    done = [report["progress"]["done"] for report in reports]
    assert {report["progress"]["phase"] for report in reports} == {"migrating"}
    assert done == sorted(set(done))
    assert len(done) == 2
    assert done[-1] < reports[-1]["progress"]["total"]
    assert "result" in last
    assert_migrated(store)


def add_memories(store, domains, each):
    """Rows with no index, to which only the migration can give one."""
    is_file = isinstance(store, File)
    new_id = "randomblob(16)" if is_file else "uuid_send(gen_random_uuid())"
    chosen = f"name IN ({', '.join(repr(f'user-{n + 1}') for n in range(domains))})"
    store.sql(
        "INSERT INTO memory (domain_id, seq, id, timestamp, writer, content)"
        f" WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {each})"
        f" SELECT d.id, i, {new_id}, i, '', 'Parcel p' || i || ' went to ' || d.name"
        f" FROM domain d, n WHERE {chosen}"
    )
    store.sql(f"UPDATE domain SET memories = {each}, next_seq = {each} WHERE {chosen}")


def found(store, domain, query):
    with closing(Client(store.options | {"account": "acme", "domain": domain})) as client:
        hits = client.call({"op": "search", "args": {"query": query}})["result"]["items"]
    return [hit["content"] for hit in hits]


def test_the_index_is_made_anew_in_batches_that_count_the_memories(store):
    add_memories(store, domains=3, each=3500)
    store.sql("UPDATE posting SET block = block + 1")  # What is there must not be kept.
    total = int(store.sql("SELECT count(*) FROM memory"))
    with closing(Client(store.options)) as client:
        *events, last = events_of(client, {"op": "check"})
    done = [each["progress"]["done"] for each in events if each["progress"]["total"] == total]
    assert len(done) > 1
    assert done == sorted(set(done))
    assert last["result"]["ok"]
    assert found(store, "user-3", "p3499") == ["Parcel p3499 went to user-3"]


def test_processes_share_the_indexing(store):
    add_memories(store, domains=2, each=5000)
    command = [BUILD / "mempin", *store.flags, "doctor"]
    doctors = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [doctor.wait() for doctor in doctors] == [0, 0]
    assert found(store, "user-2", "p4999") == ["Parcel p4999 went to user-2"]


def test_a_damaged_row_or_an_unfinished_erase_does_not_stop_the_indexing(store):
    add_memories(store, domains=2, each=3)
    store.sql("UPDATE memory SET concepts = '[' WHERE content = 'Parcel p1 went to user-2'")
    store.sql("UPDATE domain SET name = NULL WHERE name = 'user-1'")
    assert found(store, "user-2", "p2") == ["Parcel p2 went to user-2"]
    erased = "domain_id IN (SELECT id FROM domain WHERE name IS NULL)"
    assert int(store.sql(f"SELECT count(*) FROM posting WHERE {erased}")) == 0


def test_writes_that_meet_it_keep_their_order(store):
    texts = [f"Turn {n}" for n in range(8)]
    with closing(Client(store.options | {"domain": "new"})) as client:
        for text in texts:
            request = json.dumps({"op": "write", "args": {"content": text}}).encode()
            abi.submit(client.queue, client.handle, request, len(request))
        for _ in texts:
            abi.event_free(abi.wait(client.queue, 120_000))
        exported = client.call({"op": "export"})["result"]["items"]
    assert [memory["content"] for memory in exported] == texts


def test_processes_that_open_it_at_once_all_write(store):
    writers = [
        subprocess.Popen([BUILD / "mempin", *store.flags, "--domain", "new", "write", f"Fact {n}"])
        for n in range(6)
    ]
    assert [writer.wait() for writer in writers] == [0] * len(writers)
    assert_migrated(store)
    assert int(store.sql("SELECT memories FROM domain WHERE name = 'new'")) == len(writers)


def test_a_database_that_fails_part_way_is_closed_to_format_1_and_then_finished(postgres):
    store = Database(postgres)
    store.sql(ADD_USERS)
    store.sql(
        "CREATE FUNCTION public.full() RETURNS trigger LANGUAGE plpgsql"
        " AS $$ BEGIN RAISE disk_full; END $$;"
        "CREATE TRIGGER no_room BEFORE UPDATE ON domain FOR EACH ROW WHEN (old.id = 7000)"
        " EXECUTE FUNCTION public.full()"
    )
    with closing(Client(store.options)) as client:
        error = client.call({"op": "stats"})["error"]
    assert error["code"] == "store_full"
    assert "migrated to format 2" in error["message"]
    assert store.format() == MIGRATING_TO_2
    store.sql("DROP TRIGGER no_room ON domain")
    with closing(Client(store.options)) as client:
        assert "result" in client.call({"op": "stats"})
    assert_migrated(store)


def test_it_waits_for_a_transaction_of_the_earlier_version(postgres):
    store = Database(postgres)
    with closing(Client(store.options)) as client:
        with postgres.holding(store.url, "SELECT version FROM mempin.format"):
            assert client.call({"op": "stats", "deadline_ms": 300})["error"]["code"] == "timeout"
            assert store.format() == 1
        assert "result" in client.call({"op": "stats"})


def test_a_store_on_its_way_to_a_later_format_is_refused_untouched(store):
    later = MIGRATING_TO_2 + 1
    is_file = isinstance(store, File)
    store.sql(
        f"PRAGMA user_version = {later}" if is_file else f"UPDATE format SET version = {later}"
    )
    with closing(Client(store.options)) as client:
        assert client.call({"op": "stats"})["error"]["code"] == "store_too_new"
    assert store.format() == later


def test_a_backup_of_an_old_store_leaves_both_in_their_format(tmp_path):
    store = File(tmp_path / "memory.db")
    subprocess.run([BUILD / "mempin", *store.flags, "backup", tmp_path / "before.db"], check=True)
    with closing(sqlite3.connect(tmp_path / "before.db")) as backup:
        assert backup.execute("PRAGMA user_version").fetchone() == (store.format(),) == (1,)


def shown_with_no_pin(store, tmp_path):
    command = [BUILD / "mempin", *store.flags, "--account", "acme", "call", "memory_list_recent"]
    return subprocess.check_output(command, env={"XDG_DATA_HOME": tmp_path / "xdg"}, text=True)


@pytest.mark.parametrize(
    ("place", "is_open"),
    [
        ("app/.mempin/memory.db", False),
        ("var/lib/mempin/memory.db", False),
        ("home/.local/share/mempin/memory.db", True),
        ("xdg/mempin/memory.db", True),
    ],
)
def test_old_domains_are_private_outside_the_programs_data_folder(place, is_open, tmp_path):
    store = File(tmp_path / place)
    store.sql("DELETE FROM access_key")
    shown = shown_with_no_pin(store, tmp_path)
    assert "The office closes in August." in shown
    assert ("Likes green tea." in shown) == is_open


def test_a_domain_that_had_its_own_key_is_private_there_too(tmp_path):
    shown = shown_with_no_pin(File(tmp_path / "xdg/mempin/memory.db"), tmp_path)
    assert "The office closes in August." in shown
    assert "Likes green tea." not in shown


@pytest.mark.parametrize("prune", [[], ["--prune"]])
@pytest.mark.parametrize("old_end", ["source", "target"])
def test_a_dry_run_of_a_copy_migrates_neither_end(old_end, prune, tmp_path):
    old, new = File(tmp_path / "old.db"), File(tmp_path / "new.db")
    subprocess.run([BUILD / "mempin", *new.flags, "doctor"], check=True)
    source, target = (old, new) if old_end == "source" else (new, old)
    copy = ["copy", "--all-accounts", "--to-path", target.options["path"], "--dry-run", *prune]
    run = subprocess.run([BUILD / "mempin", *source.flags, *copy], capture_output=True, text=True)
    assert (run.returncode, old.format()) == (1, 1)
    assert "mempin doctor" in run.stderr


def test_a_view_of_the_users_does_not_stop_it(postgres):
    store = Database(postgres)
    store.sql(f"{ADD_USERS}; CREATE VIEW public.report AS SELECT content FROM memory")
    with closing(Client(store.options)) as client:
        assert "result" in client.call({"op": "stats"})
    assert_migrated(store)


@pytest.mark.parametrize("is_owner", [False, True])
def test_a_role_goes_on_working_after_another_has_migrated(postgres, is_owner):
    store = Database(postgres)
    role = f"app_{store.url.rpartition('/')[2]}"
    store.sql(f"{ADD_USERS}; CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'")
    store.sql(f"GRANT USAGE, CREATE ON SCHEMA mempin TO {role}")
    for table in store.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'mempin'").split():
        rights = f"GRANT SELECT, INSERT, UPDATE, DELETE ON {table} TO {role}"
        store.sql(f"ALTER TABLE {table} OWNER TO {role}" if is_owner else rights)
    options = store.options | {"url": store.url.replace(f"//{USER}:", f"//{role}:")}
    write = {"op": "write", "args": {"content": "Tea", "idempotency_key": "1"}}
    with closing(Client(options)) as client:
        if not is_owner:
            assert "as the owner of its tables" in client.call(write)["error"]["message"]
        subprocess.run([BUILD / "mempin", *store.flags, "doctor"], check=True)
        assert client.call(write)["result"]["stored"]
