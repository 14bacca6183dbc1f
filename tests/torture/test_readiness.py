"""The server's health on a store that takes no writes. Each disk is a small tmpfs, in a mount
namespace of its server's own."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from postgres import Postgres

sys.path.append(str(Path(__file__).resolve().parents[1] / "server"))
from rest_caller import Caller
from serving import Site, eventually

AS_NOBODY = ["unshare", "--map-user=1000", "--map-group=1000"]  # PostgreSQL refuses to be root.


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as made:
        yield made


def on_small_disk(folder):
    """A launcher, for which the folder and what it holds are on 16 MiB of their own."""
    script = 'cd "$0" && mount -t tmpfs -o size=16m,mode=700 disk "$0" && cp -R . "$0" && cd -'
    return ["unshare", "-rm", "sh", "-c", f'{script} >/dev/null && exec "$@"', folder, *AS_NOBODY]


@contextmanager
def filled(process, folder):
    filler = Path(f"/proc/{process.pid}/root{folder}/filler")
    owner = filler.parent.stat()
    command = ["dd", "if=/dev/zero", f"of={filler}", "bs=1M", "count=17"]
    done = subprocess.run(
        command, user=owner.st_uid, group=owner.st_gid, env={}, capture_output=True, check=False
    )
    assert b"No space left" in done.stderr
    yield
    filler.unlink()


def health_of(server):
    paths = ["health", "ready", "health/ready", "health/live"]
    return [server.request("GET", f"/api/v1/{path}").status for path in paths]


def check_reads_only(ana, code):
    eventually(lambda: health_of(ana.server) == [503, 503, 503, 200])
    assert ana.send("GET /health/ready").json["checks"] == {"database": True, "writable": False}
    eventually(
        lambda: re.search(rf"/health/ready 503 \w+ error={code}", ana.server.log.read_text())
    )
    assert ana.send("POST /memory/write", {"content": "Tea. " * 200_000}).status >= 500
    assert ana.recent() == ["Likes tea."]


def check_recovers(ana):
    eventually(lambda: health_of(ana.server) == [200] * 4)
    ana.write("Likes coffee.")


def test_a_file_on_a_full_disk(site):
    disk = site.folder / "disk"
    site.env |= {"MEMPIN_PATH": str(disk / "store.db"), "PATH": "/usr/bin:/bin"}
    key = site.key()
    ana = Caller(site.serve(launcher=on_small_disk(disk)), key)
    ana.write("Likes tea.")
    assert health_of(ana.server) == [200] * 4
    with filled(ana.server.process, disk):
        check_reads_only(ana, "store_full")
    check_recovers(ana)


def serve_postgres(site, url):
    site.env["MEMPIN_URL"] = url
    key = site.key("--backend", "postgres")
    ana = Caller(site.serve("--backend", "postgres"), key)
    ana.write("Likes tea.")
    assert health_of(ana.server) == [200] * 4
    return ana


def test_postgres_on_a_full_disk(site):
    with Postgres(fsync="off", allow_in_place_tablespaces="on") as postgres:
        disk = postgres.folder / "data/pg_tblspc"
        postgres.stop()
        postgres.launcher = on_small_disk(disk)
        postgres.start()
        postgres.sql(postgres.url("postgres"), "CREATE TABLESPACE small LOCATION ''")
        ana = serve_postgres(site, postgres.create_database("TABLESPACE small"))
        with filled(postgres.process, disk):
            check_reads_only(ana, "store_full")
        check_recovers(ana)


def test_postgres_as_a_standby(site):
    with Postgres(fsync="off") as postgres:
        url = postgres.url("postgres")
        ana = serve_postgres(site, url)
        postgres.stop()
        (postgres.folder / "data/standby.signal").touch()
        postgres.start()
        check_reads_only(ana, "store_read_only")
        postgres.sql(url, "SELECT pg_promote()")
        check_recovers(ana)
