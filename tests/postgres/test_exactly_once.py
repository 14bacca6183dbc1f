"""Connections that break around a COMMIT."""

import pytest
from hosting import EMBEDDER, until

FATES = [["never arrives"], ["is not answered"], ["arrives late"]]
FATES += [["is not answered"] * 2, ["never arrives", "is not answered", "never arrives"]]


@pytest.fixture
def program(host, proxy):
    program = host(url=proxy.url, domain="ana")
    program("stats")
    return program


@pytest.fixture(params=FATES, ids=", then ".join)
def despite_cuts(request, postgres, url, proxy, program):
    def call(op, **args):
        proxy.commits = list(request.param)
        proxy.delivers_late.clear()
        number = program.submit(op, **args)
        if "arrives late" in request.param:
            until(lambda: postgres.sessions(url, "wait_event_type = 'Lock'"))
            proxy.delivers_late.set()
        result = program.result(number)
        assert not proxy.commits
        return result

    return call


def test_each_change_is_made_once_and_answered_as_made(url, program, despite_cuts):
    # A conversation's turn, which nothing else would keep from being stored twice.
    written = despite_cuts("write", content="Yes", speaker="Ana")
    assert written["stored"]
    assert despite_cuts("feedback", ids=[written["id"]], outcome=1)["avg_valence"] == 0.5
    [memory] = program("export")["items"]
    assert (memory["id"], memory["feedback"][0]["count"]) == (written["id"], 1)

    made = despite_cuts("create_key")
    assert [key["id"] for key in program("list_keys")["keys"]] == [made["id"]]
    program.client(1, url=url)
    assert program("check_key", 1, key=made["key"])["id"] == made["id"]

    assert despite_cuts("forget", id=written["id"]) == {"erased": 1}
    program("write", content="Tea")
    assert despite_cuts("erase") == {"erased": 1}
    program.assert_store_is_sound()


@pytest.mark.parametrize("fate", ["never arrives", "is not answered"])
@pytest.mark.parametrize("end", ["timeout", "cancelled"])
def test_a_call_that_ends_in_doubt_says_so(postgres, url, proxy, program, fate, end):
    proxy.commits, proxy.goes_silent_at_cut = [fate], True
    call = program.submit("write", content="Tea", deadline_ms=1000 if end == "timeout" else None)
    if end == "cancelled":
        assert proxy.has_swallowed.wait(60)
        program.do("cancel", call)
    error = program.event(call)["error"]
    assert (error["code"], error["outcome_unknown"], error["retryable"]) == (end, True, False)

    proxy.is_silent = False
    until(lambda: not postgres.sessions(url))
    assert program.contents() == ([] if fate == "never arrives" else ["Tea"])


def test_a_write_whose_vectors_are_in_doubt_is_not(proxy, program):
    program.client(url=proxy.url, domain="ana", embedder=EMBEDDER)
    proxy.commits, proxy.goes_silent_at_cut = [None, "never arrives"], True
    call = program.submit("write", content="Tea", deadline_ms=1000)
    assert program.result(call)["stored"]
    assert proxy.has_cut.is_set()


def test_a_refused_commit_is_not_in_doubt(postgres, url, program):
    postgres.sql(
        url,
        """CREATE FUNCTION refuse() RETURNS trigger AS 'BEGIN RAISE ''no''; END' LANGUAGE plpgsql;
        CREATE CONSTRAINT TRIGGER refuse AFTER INSERT ON mempin.memory INITIALLY DEFERRED
        FOR EACH ROW EXECUTE FUNCTION refuse()""",
    )
    error = program.error("write", content="Tea")
    assert (error["code"], error.get("outcome_unknown")) == ("store_unavailable", None)
    assert program.contents() == []
