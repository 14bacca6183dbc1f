"""A worker freezes with its locks. Only what needs those may wait, and nobody waits behind that."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest
from hosting import EMBEDDER, until
from proxy import Proxy

WAITS = "wait_event_type = 'Lock'"
WAITS_LONG = f"{WAITS} AND query_start < now() - interval '0.3 s'"
SOON = {"deadline_ms": 10_000}  # Well before the server ends a frozen worker's transaction.
MANY = [{"content": "Cats", "domain": f"user{n}"} for n in range(100)]


@pytest.fixture
def frozen(host, proxy):
    """Each of these writes stops just short of its commit."""

    @contextmanager
    def freeze(*writes, op="write"):
        worker = host(url=proxy.url, pool_size=len(writes))
        worker("write", content="So that the account is there", domain="first")
        proxy.commits = ["is held"] * len(writes)
        calls = [worker.submit(op, **args) for args in writes]
        until(lambda: not proxy.commits)
        try:
            yield
        finally:
            proxy.delivers_late.set()
        assert all(worker.result(call) for call in calls)

    return freeze


def tea(domain):
    return {"content": "Tea", "domain": domain}


def test_what_names_no_domain_needs_no_other(host, frozen):
    program = host(embedder=EMBEDDER, vault_key="a passphrase for the vault")
    old, other = (program("write", content="Coffee", domain=d)["id"] for d in ("ben", "cy"))
    program("write", content="Milk", domain="ben", supersedes=[old])
    host()("write", content="Has no vector yet", domain="cy")
    with frozen(tea("ana")):
        assert program("feedback", ids=[old, other], outcome=1, **SOON)["updated_count"] == 2
        assert program("restore", id=old, **SOON)["id"] == old
        assert program("update", id=other, content="Cocoa", **SOON)["content"] == "Cocoa"
        assert program("forget", ids=[other, other], **SOON) == {"erased": 1}
        assert program("forget", id=other, **SOON) == {"erased": 0}
        host()("write", content="Nor has this", domain="ben")
        assert program("reindex", **SOON)["embedded"] >= 1
        program("revoke_key", id=program("create_key", **SOON)["id"], **SOON)
        program("put_secret", alias="a", value="b", **SOON)
        program("delete_secret", alias="a", **SOON)
        program("use_approval", token="once", **SOON)
        room = program("create_room", name="team", **SOON)["room_id"]
        invite = program("invite_to_room", room_id=room, **SOON)
        program("join_room", code=invite["code"], **SOON)
        program("revoke_invite", invite_id=invite["invite_id"], **SOON)
    host().assert_store_is_sound()


@pytest.mark.parametrize("kind", ["by id", "two domains", "an account", "all rooms"])
def test_nobody_queues_behind_what_does_need_the_frozen_domain(postgres, url, host, frozen, kind):
    program = host()
    places, wide = ["ana", "ben"], MANY
    if kind == "all rooms":
        places = [program("create_room", name=f"{n}")["address"] for n in range(66)]
        wide = [tea(place) for place in places[2:]] + [tea(places[1])]
    ids = [program("write", content="Coffee", domain=place)["id"] for place in places[:2]]
    op, args = {
        "by id": ("forget", {"ids": ids}),
        "two domains": ("write_many", {"items": [tea(place) for place in places]}),
    }.get(kind, ("write_many", {"items": wide}))
    neighbour = host(domain=places[1])
    with frozen(tea(places[0])):
        call = program.submit(op, **args)
        until(lambda: postgres.sessions(url, WAITS_LONG))
        held = "SELECT count(*) FROM pg_locks l JOIN pg_stat_activity USING (pid)"
        harmful = "locktype = 'advisory' AND mode = 'ExclusiveLock'"
        assert postgres.sql(url, f"{held} WHERE {WAITS} AND {harmful}") == "0"
        assert neighbour("write", content="Milk", deadline_ms=1000)["stored"]
        if kind == "by id":
            assert program("write", content="In the default domain", **SOON)["stored"]
    assert program.result(call)
    program.assert_store_is_sound()


def test_a_frozen_import_holds_up_only_imports_with_no_pin(postgres, url, host, frozen):
    program, neighbour = host(), host(domain="ben")
    with frozen({"items": [tea("ana")]}, op="import"):
        call = program.submit("import", items=[tea("ben")])
        until(lambda: postgres.sessions(url, WAITS_LONG))
        assert neighbour("import", items=[{"content": "Milk"}], deadline_ms=1000)["imported"] == 1
    assert program.result(call)["imported"] == 1


def test_an_id_that_moves_meanwhile_is_locked_where_it_is(postgres, url, host, frozen, stack):
    program = host()
    moved = program("write", content="Coffee", domain="ana")["id"]
    program("write", content="Milk", domain="ben")
    late = stack.enter_context(Proxy(url))
    forgetter = host(url=late.url)
    forgetter("stats")
    late.holds_at = b"pg_advisory_xact_lock"  # It has looked the id up by then.
    call = forgetter.submit("forget", id=moved)
    assert late.has_swallowed.wait(60)
    program("erase", domain="ana")
    host(domain="ben")("import", items=[{"id": moved, "content": "Coffee"}])
    # This one has ben's lock, and has changed no row that the forget would wait for.
    with frozen({"ref": "none", "domain": "ben"}, op="forget"):
        late.delivers_late.set()
        until(lambda: postgres.sessions(url, f"{WAITS_LONG} AND wait_event = 'advisory'"))
        assert program.contents(domain="ben") == ["Milk", "Coffee"]
    assert forgetter.result(call) == {"erased": 1}
    program.assert_store_is_sound()


def test_a_write_to_a_whole_account_is_not_starved(host):
    stopping = Event()

    def keep_writing(program):
        while not stopping.is_set():
            program("write_many", items=[{"content": "Yes", "speaker": "Ana"}] * 50)

    writers, program = [host(domain=f"user{n}") for n in range(4)], host()
    with ThreadPoolExecutor() as pool:
        load = [pool.submit(keep_writing, writer) for writer in writers]
        try:
            until(lambda: len(program("stats")["domains"]) == len(writers))
            assert all(item["stored"] for item in program("write_many", items=MANY)["items"])
        finally:
            stopping.set()
    for writer in load:
        writer.result()


@pytest.mark.parametrize("lock", ["a frozen worker's", "an administrator's"])
def test_locked_domains_leave_half_of_the_pool(postgres, url, host, frozen, stack, lock):
    counted = stack.enter_context(Proxy(url))
    program, domains = host(url=counted.url, pool_size=4), [f"d{n}" for n in range(8)]
    for domain in domains:
        program("write", content="Coffee", domain=domain)
    with (
        frozen(*map(tea, domains))
        if "frozen" in lock
        else postgres.holding(url, "SELECT FROM mempin.domain FOR UPDATE")
    ):
        calls = [program.submit("write", content="Milk", domain=domain) for domain in domains]
        until(lambda: postgres.sessions(url, WAITS_LONG) >= 2)
        assert postgres.sessions(url, WAITS_LONG) <= 2
        assert program("write", content="Cats", domain="ben", **SOON)["stored"]
    assert all(program.result(call)["stored"] for call in calls)
    assert counted.connections == 4  # No try has cost its connection.
    program.assert_store_is_sound()


def test_a_pool_of_one_serves_others_meanwhile(postgres, url, host, frozen):
    program = host(pool_size=1)
    with frozen(tea("ana")):
        call = program.submit("write", content="Milk", domain="ana")
        until(lambda: postgres.sessions(url, WAITS))
        assert program("write", content="Cats", domain="ben", **SOON)["stored"]
    assert program.result(call)["stored"]
