"""A primary dies, and its streaming standby is promoted."""

import itertools
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hosting import Host, until
from postgres import Postgres
from rest_caller import Caller
from serving import Site

AWAITS_STANDBY = "wait_event = 'SyncRep'"


class Pair:
    def __init__(self, stack):
        self.primary = stack.enter_context(Postgres(fsync="off"))
        self.standby = stack.enter_context(
            Postgres(self.primary, fsync="off", log_connections="on")
        )
        self.old, self.new = self.primary.url("postgres"), self.standby.url("postgres")
        self.url = self.new.replace("@", f"@127.0.0.1:{self.primary.port},")
        self.standby_first = self.old.replace("@", f"@127.0.0.1:{self.standby.port},")
        self.catch_up()

    def catch_up(self):
        end = self.primary.sql(self.old, "SELECT pg_current_wal_flush_lsn()")
        replayed = f"SELECT replay_lsn >= '{end}' FROM pg_stat_replication"
        until(lambda: self.primary.sql(self.old, replayed) == "t")

    def require_standbys(self, count):
        self.primary.reconfigure("synchronous_standby_names", f"{count} (*)")
        until(
            lambda: (
                self.primary.sql(self.old, "SELECT sync_state FROM pg_stat_replication") == "sync"
            )
        )

    def cut_replication(self):
        self.standby.reconfigure("primary_conninfo", "")
        until(lambda: self.primary.sql(self.old, "SELECT count(*) FROM pg_stat_replication") == "0")

    def stored(self):
        return Counter(self.standby.sql(self.new, "SELECT content FROM mempin.memory").splitlines())


@pytest.fixture
def pair(stack):
    return Pair(stack)


@pytest.fixture
def program(stack):
    return stack.enter_context(Host())


@pytest.mark.parametrize("replication", ["synchronous", "asynchronous"])
def test_two_servers_go_on_with_the_new_primary(pair, stack, tmp_path, replication):
    site = stack.enter_context(Site(tmp_path))
    site.env["MEMPIN_URL"] = pair.url
    keys = [site.key("--backend", "postgres", "--domain", f"user{n}") for n in range(3)]
    servers = [site.serve("--backend", "postgres", "--rate-limit", "0") for _ in range(2)]
    pair.catch_up()
    if replication == "synchronous":
        pair.require_standbys(1)
    answered, stopping = [], threading.Event()

    def load(server, key):
        for number in itertools.count():
            text = f"Note {server.address[1]}x{keys.index(key)}x{number}"
            # A write that the server had made twice would be answered as a duplicate.
            assert Caller(server, key)("POST /memory/write", {"content": text})["stored"]
            answered.append(text)
            if stopping.is_set():
                return

    def see_more_writes():
        before = len(answered)
        until(lambda: any(client.done() for client in clients) or len(answered) > before + 60)

    with ThreadPoolExecutor(6) as pool:
        clients = [pool.submit(load, server, key) for server in servers for key in keys]
        try:
            see_more_writes()
            if replication == "asynchronous":
                pair.cut_replication()  # A lag that is sure to be there.
                see_more_writes()
            logged = len(pair.standby.log.read_text())
            pair.primary.stop(crash=True)
            # The servers find only a standby for a while.
            until(lambda: "application_name=mempin" in pair.standby.log.read_text()[logged:])
            before_promotion = set(answered)
            pair.standby.promote()
            see_more_writes()
        finally:
            stopping.set()
    for client in clients:
        client.result()

    stored = pair.stored()
    lost = set(answered) - stored.keys()
    assert set(stored.values()) == {1}
    assert stored.keys() <= set(answered)
    if replication == "synchronous":
        assert not lost
    else:
        assert set() < lost <= before_promotion
    assert site.run("--backend", "postgres", "doctor")["ok"]


@pytest.mark.parametrize("has_arrived", [True, False])
def test_a_commit_in_doubt_is_settled_by_the_new_primary(pair, program, has_arrived):
    program.client(url=pair.url)("write", content="First")
    pair.require_standbys(2)  # So that no commit is answered.
    pair.catch_up()
    if not has_arrived:
        pair.cut_replication()
    # A conversation's turn, which nothing else would keep from being stored twice.
    call = program.submit("write", content="Yes", speaker="Ana")
    until(lambda: pair.primary.sessions(pair.old, AWAITS_STANDBY))
    if has_arrived:
        pair.catch_up()
    pair.primary.stop(crash=True)
    assert program.contents() == ["First", "Yes"][: 1 + has_arrived]  # From the standby.
    pair.standby.promote()
    written = program.result(call)
    assert program("get", id=written["id"])["content"] == "Yes"
    assert pair.stored() == {"First": 1, "Yes": 1}


def test_a_commit_that_the_standby_has_not_confirmed_is_not_answered(pair, program):
    program.client(url=pair.url)("write", content="First")
    pair.require_standbys(1)
    pair.catch_up()
    pair.cut_replication()
    call = program.submit("write", content="Yes", speaker="Ana")
    waiting = (
        f"SELECT pid FROM pg_stat_activity WHERE application_name = 'mempin' AND {AWAITS_STANDBY}"
    )
    until(lambda: pair.primary.sql(pair.old, waiting))
    first = pair.primary.sql(pair.old, waiting)
    # PostgreSQL then reports success.
    pair.primary.sql(pair.old, f"SELECT pg_cancel_backend({first})")
    until(lambda: pair.primary.sql(pair.old, waiting) not in ("", first))
    pair.primary.stop(crash=True)
    pair.standby.promote()
    assert program.result(call)["stored"]
    assert pair.stored() == {"First": 1, "Yes": 1}


def test_a_standby_serves_only_reads_and_only_while_there_is_no_primary(pair, program):
    program.client(url=pair.standby_first)("write", content="First")
    pair.catch_up()
    pair.cut_replication()
    program.client(1, url=f"{pair.url}?target_session_attrs=prefer-standby")
    program.client(2, url=pair.new.replace("@", f"@127.0.0.1:{pair.standby.port},"))
    pair.primary.stop()
    assert program.contents() == ["First"]
    error = program.client(3, url=pair.url).error("write", 3, content="Second")
    assert (error["code"], "promote a standby" in error["message"]) == ("store_unavailable", True)

    call = program.submit("write", content="Second")
    assert [program("stats")["memories"] for _ in range(3)] == [1] * 3
    pair.primary.start()
    assert program.result(call)["stored"]
    reads = [program.submit("stats") for _ in range(8)]
    assert [program.result(read)["memories"] for read in reads] == [2] * 8

    # Those who ask for standbys get them.
    assert program.contents(1) == program.contents(2) == ["First"]
    assert program.error("write", 2, content="Third")["code"] == "store_read_only"
