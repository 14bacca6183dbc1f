"""A process outlives the store that it searched, whose successor counts up to the same state."""

import subprocess

import pytest
from bouncer import pgbouncer
from postgres import Postgres, program


def fill(client, count, text):
    client("import", items=[{"content": f"{text} {number}"} for number in range(count)])


def hits(client):
    return [(hit["content"], hit["score"]) for hit in client("search", query="tea")["items"]]


def assert_nothing_is_kept(connect, save):
    """`save` gives the way back to the store as it then is."""
    survivor = connect(domain="ana", pool_size=1)
    fill(survivor, 2100, "Drinks tea on day")
    restore = save()
    fill(survivor, 3, "Once had some bitter green tea from a large pot, on day")
    assert hits(survivor) == hits(survivor)
    restore()
    newcomer = connect(domain="ana")
    fill(newcomer, 6, "Tea")
    expected = hits(newcomer)
    assert expected[0][0].startswith("Tea")
    assert hits(survivor) == expected


@pytest.mark.parametrize("is_pooled", [False, True])
def test_a_dump_restored_while_the_connection_lasts(postgres, url, host, stack, is_pooled):
    def save():
        command = [program("pg_dump"), "--clean", "--schema=mempin", url]
        dump = subprocess.check_output(command, text=True)
        return lambda: postgres.sql(url, dump)

    way = stack.enter_context(pgbouncer(url)) if is_pooled else url
    assert_nothing_is_kept(lambda **options: host(url=way, **options), save)


def test_a_database_made_anew_from_its_template(postgres, url, host):
    name, other = url.rpartition("/")[2], postgres.url("postgres")

    def save():
        leave = f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'"
        postgres.sql(other, f"{leave}; CREATE DATABASE was_{name} TEMPLATE {name}")
        swap = f"DROP DATABASE {name} (FORCE); ALTER DATABASE was_{name} RENAME TO {name}"
        return lambda: postgres.sql(other, swap)

    assert_nothing_is_kept(host, save)


def test_a_server_that_comes_back_as_it_was_earlier(host):
    """As after a failover to a standby that was behind."""

    def while_stopped(command):
        server.stop()
        subprocess.run(command, shell=True, cwd=server.folder, check=True)
        server.start()

    def save():
        while_stopped("cp -a data earlier")
        return lambda: while_stopped("mv data later && mv earlier data")

    with Postgres(fsync="off") as server:
        assert_nothing_is_kept(lambda **options: host(url=server.url("postgres"), **options), save)
