"""What the store finds when it connects."""

import pytest
from hosting import until
from postgres import PASSWORD, USER

ROWS = "SELECT (SELECT count(*) FROM mempin.memory), (SELECT sum(number) FROM mempin.receipt)"
TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'mempin'"


def name_of(url):
    return url.rpartition("/")[2]


def test_processes_that_start_together_make_one_schema(postgres, url, host):
    programs = [host() for _ in range(5)]
    # All have found the database empty before any can change that.
    with postgres.holding(url, "LOCK pg_namespace IN SHARE MODE"):
        calls = [
            (p, p.submit("write", content="Hi", speaker="A", domain=d))
            for p in programs
            for d in "ab"
        ]
        until(lambda: postgres.sessions(url, "wait_event_type = 'Lock'") == len(calls))
    assert all(program.result(call)["stored"] for program, call in calls)
    assert programs[0]("stats")["memories"] == len(calls)
    assert postgres.sql(url, "SELECT * FROM mempin.format") == "2"


@pytest.mark.parametrize(
    "migration",
    [
        "",
        "ALTER TABLE mempin.domain RENAME name TO title",
        "ALTER TABLE mempin.receipt RENAME connection TO link",
    ],
)
def test_a_later_format_is_left_as_it_is(postgres, url, host, migration):
    connected = host()
    connected("write", content="Tea")
    postgres.sql(url, f"UPDATE mempin.format SET version = version + 1; {migration}")
    before = postgres.sql(url, ROWS)
    for program in connected, host():
        assert program.error("write", content="Cats")["code"] == "store_too_new"
        assert program.error("search", query="tea")["code"] == "store_too_new"
        assert program.error("erase", domain="general")["code"] == "store_too_new"
    assert postgres.sql(url, ROWS) == before


@pytest.mark.parametrize(
    "table", ["orders (id int)", "format (name text)", "format (version text)"]
)
def test_another_applications_schema_is_left_as_it_is(postgres, url, host, table):
    postgres.sql(url, f"CREATE SCHEMA mempin; CREATE TABLE mempin.{table}")
    assert host().error("write", content="Tea")["code"] == "store_foreign"
    assert postgres.sql(url, TABLES) == table.split()[0]


def test_tables_of_the_same_names_elsewhere_are_not_touched(postgres, url, host):
    postgres.sql(url, "CREATE TABLE memory (id int); CREATE TABLE account (name text)")
    assert host()("write", content="Tea")["stored"]
    assert postgres.sql(url, "SELECT count(*) FROM public.account") == "0"


def test_a_role_needs_only_the_schema(postgres, url, host):
    role = f"user_of_{name_of(url)}"
    postgres.sql(url, f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'")
    program = host(url=url.replace(f"//{USER}:", f"//{role}:"))
    error = program.error("stats")
    assert error["code"] == "store_read_only"
    assert "grant it the schema `mempin`" in error["message"]
    postgres.sql(url, f"CREATE SCHEMA mempin AUTHORIZATION {role}")
    assert program("write", content="Tea")["stored"]


def test_a_read_only_database_can_be_searched(postgres, url, host):
    host()("write", content="Tea")
    program = host(url=f"{url}?options=-cdefault_transaction_read_only%3Don")
    error = program.error("write", content="Cats")
    assert (error["code"], error.get("outcome_unknown")) == ("store_read_only", None)
    assert program("search", query="tea")["items"]


def test_a_database_that_cannot_hold_every_character_is_refused(postgres, host):
    latin = postgres.create_database("TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'")
    error = host(url=latin).error("write", content="Tea")
    assert (error["code"], "UTF8" in error["message"]) == ("unsupported", True)
    assert postgres.sql(latin, TABLES) == ""


def test_the_databases_own_defaults_change_nothing(postgres, url, host):
    defaults = ["default_transaction_isolation = serializable", "client_encoding = LATIN1"]
    defaults += ["search_path = nowhere", "client_min_messages = debug1"]
    postgres.sql(url, "".join(f"ALTER DATABASE {name_of(url)} SET {d};" for d in defaults))
    program = host()
    program("write", content="東京 \\ 🙂")
    assert program.contents() == ["東京 \\ 🙂"]
