"""Calls that wait for a lock or a silent server, and hosts that close, fork or exit meanwhile."""

import pytest
from hosting import PATIENCE, until

WAITS = "wait_event_type = 'Lock'"
LOCK_ANA = "SELECT FROM mempin.domain WHERE name = 'ana' FOR UPDATE"


@pytest.fixture
def program(host):
    program = host(domain="ana")
    program("write", content="First")
    return program


@pytest.fixture
def stuck_write(postgres, url, program):
    """Call it while ana is locked."""

    def submit(**args):
        call = program.submit("write", content="Second", **args)
        until(lambda: postgres.sessions(url, WAITS))
        return call

    return submit


def test_a_locked_domain_holds_up_no_other(postgres, url, program, stuck_write):
    program.client(1, url=url)
    with postgres.holding(url, LOCK_ANA):
        calls = [stuck_write()] + [program.submit("write", content=f"{n}") for n in range(20)]
        assert program("search", query="first")["items"]
        # So many that any two that could be mistaken for each other are among them.
        others = [program.submit("erase", 1, domain=f"user{n}") for n in range(700)]
        assert all(program.result(call) == {"erased": 0} for call in others)
        assert program("write", 1, content="Tea", domain="ben")["stored"]
    assert all(program.result(call)["stored"] for call in calls)
    assert program.contents() == ["First", "Second", *map(str, range(20))]


def test_with_no_pin_writes_line_up_by_their_domain_whatever_their_size(postgres, url, host):
    program = host()
    long = "Tea " * 5000
    program("write", content="First")
    with postgres.holding(url, "SELECT FROM mempin.domain WHERE name = 'general' FOR UPDATE"):
        later = [{"content": f"{n} {long * (n % 2)}"} for n in range(12)]
        calls = [program.submit("write", **memory, domain="general") for memory in later]
        calls += [program.submit("write", content="Last")]
        assert program("write", content=long, domain="ben", deadline_ms=20_000)["stored"]
        assert postgres.sessions(url, WAITS) <= 1
    assert all(program.result(call)["stored"] for call in calls)
    order = [content.split()[0] for content in program.contents(domain="general")]
    assert order == ["First", *map(str, range(12)), "Last"]


def test_a_domain_that_is_a_number_has_the_line_of_its_digits(postgres, url, host):
    program = host()
    program("write", content="First", domain=7)
    with postgres.holding(url, "SELECT FROM mempin.domain WHERE name = '7' FOR UPDATE"):
        calls = [program.submit("write", content=f"{n}", domain=(7, "7")[n % 2]) for n in range(8)]
        assert program("write", content="Tea", domain=8, deadline_ms=5_000)["stored"]
    assert all(program.result(call)["stored"] for call in calls)
    assert program.contents(domain=7) == ["First", *map(str, range(8))]


def test_clients_share_a_pool_that_stays_within_its_size(host, proxy):
    program = host(url=proxy.url, pool_size=3).client(1, url=proxy.url, pool_size=3, account="b")
    calls = [program.submit("write", n % 2, content="Tea", domain=f"d{n}") for n in range(60)]
    assert all(program.result(call)["stored"] for call in calls)
    assert proxy.connections == 3


def end_early(program, end, submit):
    call = submit(deadline_ms=1000 if end == "timeout" else None)
    if end == "cancelled":
        program.do("cancel", call)
    error = program.event(call)["error"]
    assert (error["code"], error.get("outcome_unknown")) == (end, None)


@pytest.mark.parametrize("end", ["timeout", "cancelled"])
def test_a_wait_for_a_lock_ends_on_the_server_too(postgres, url, program, stuck_write, end):
    with postgres.holding(url, LOCK_ANA):
        end_early(program, end, stuck_write)
        until(lambda: not postgres.sessions(url))
    assert program.contents() == ["First"]


@pytest.mark.parametrize("end", ["timeout", "cancelled"])
@pytest.mark.parametrize("stage", ["login", "statement"])
def test_a_silent_server_is_left(postgres, url, host, proxy, stage, end):
    program = host(url=proxy.url)
    if stage == "statement":
        program("stats")
    proxy.is_silent = True

    def submit(**args):
        call = program.submit("write", content="Tea", **args)
        assert proxy.has_swallowed.wait(PATIENCE)
        return call

    end_early(program, end, submit)
    until(lambda: not postgres.sessions(url))
    proxy.is_silent = False
    assert program.contents() == []


def test_a_timeout_names_an_outage_and_marks_it_as_the_stores(postgres, url, program):
    name = url.rpartition("/")[2]
    postgres.sql(
        postgres.url("postgres"),
        f"""ALTER DATABASE {name} ALLOW_CONNECTIONS false;
        SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = '{name}'""",
    )
    # A deadline may also fall within a try, of which nothing is known yet.
    errors = (program.error("stats", deadline_ms=400) for _ in range(20))
    error = next(error for error in errors if "service_code" in error)
    assert (error["code"], error["service_code"]) == ("timeout", "store_busy")
    assert "PostgreSQL cannot be reached" in error["message"]


def test_the_server_frees_the_locks_of_a_client_that_it_no_longer_hears(
    postgres, url, proxy, program, stuck_write
):
    program.client(url=proxy.url, domain="ana").client(1, url=url, domain="ana")
    proxy.passes_hangups = False
    with postgres.holding(url, LOCK_ANA):
        call = stuck_write(deadline_ms=1000)
        proxy.is_silent = True
    assert program.event(call)["error"]["code"] == "timeout"
    assert program("write", 1, content="Third", deadline_ms=20_000)["stored"]
    assert program.contents(1) == ["First", "Third"]


def test_close_waits_for_calls_in_flight(postgres, url, program, stuck_write):
    with postgres.holding(url, LOCK_ANA):
        calls = [stuck_write(), program.submit("write", content="Third"), program.submit("close")]
        assert program.do("wait", 50) is None
        assert program.error("stats")["code"] == "closed"
    events = [program.do("wait", PATIENCE * 1000) for _ in calls]
    assert [(call, *event) for call, event in events] == [(call, "result") for call in calls]


def test_exit_waits_for_no_lock_and_leaves_nothing(postgres, url, host, program, stuck_write):
    with postgres.holding(url, LOCK_ANA):
        stuck_write()
        program.exit()
        until(lambda: not postgres.sessions(url))
    assert host().contents() == ["First"]


def test_exit_waits_for_no_silent_server(host, proxy):
    proxy.is_silent = True
    program = host(url=proxy.url)
    for _ in range(20):
        program.submit("stats")
    assert proxy.has_swallowed.wait(PATIENCE)
    program.exit()


def test_a_fork_leaves_the_call_to_the_parent(postgres, url, program, stuck_write):
    with postgres.holding(url, LOCK_ANA):
        call = stuck_write()
        program.do("fork")
        assert program.event(call)["error"]["code"] == "cancelled"
        assert program.contents() == ["First"]
        assert program.do("exit") == 0
    assert program.result(call)["stored"]
    assert program.contents() == ["First", "Second"]


def test_children_have_connections_of_their_own(host, proxy):
    program = host(url=proxy.url)
    program("write", content="Parent")
    for name in "ab":
        program.do("fork")
        program("write", content=name)
        assert program.do("exit") == 0
    assert program.contents() == ["Parent", "a", "b"]
    assert proxy.connections == 3


def test_forks_among_writes_lose_and_double_none(program):
    calls = []
    for _ in range(8):
        calls += [program.submit("write", content="Yes", speaker="Ana") for _ in range(8)]
        program.do("fork")
        assert program.do("exit") == 0
    assert all(program.result(call)["stored"] for call in calls)
    assert len(program.contents()) == 1 + len(calls)
