"""Several processes on one domain and one room, directly and behind PgBouncer."""

import random
from collections import Counter

import pytest
from bouncer import pgbouncer
from hosting import EMBEDDER

PROCESSES = 4


@pytest.fixture(params=["direct", "pgbouncer"])
def address(request, url, stack):
    if request.param == "direct":
        return url
    return stack.enter_context(pgbouncer(url, default_pool_size=2))


def at_once(programs, op, **args):
    calls = [(program, program.submit(op, **args)) for program in programs]
    return [program.event(call) for program, call in calls]


def codes(events):
    return Counter(event.get("error", {}).get("code") for event in events)


def members(host, address, **options):
    """An account for each process, and a room that all are in. The first is its owner."""
    programs = [host(url=address, account=f"a{n}", **options) for n in range(PROCESSES)]
    room = programs[0]("create_room", name="team")
    code = programs[0]("invite_to_room", room_id=room["room_id"], max_uses=9)["code"]
    assert codes(at_once(programs, "join_room", code=code)) == {None: PROCESSES}
    return programs, room["address"]


def test_what_all_do_at_once_happens_once(host, address):
    programs = [host(url=address, max_memories=20) for _ in range(PROCESSES)]
    # The first round also finds the database empty.
    for round_ in range(6):
        for same in {"content": f"Fact {round_}"}, {"content": "Turn", "ref": f"r{round_}"}:
            results = [event["result"] for event in at_once(programs, "write", **same)]
            assert sum(result["stored"] for result in results) == 1
            assert len({result["id"] for result in results}) == 1
        forgotten = at_once(programs, "forget", id=results[0]["id"])
        assert sum(event["result"]["erased"] for event in forgotten) == 1

    turns = at_once(programs * 8, "write", content="Yes", speaker="Ana")
    assert codes(turns) == {None: 14, "limit_reached": PROCESSES * 8 - 14}
    first = programs[0]("export")["items"][0]["id"]
    assert codes(at_once(programs * 3, "feedback", ids=[first], outcome=1)).keys() == {None}
    assert programs[0]("export")["items"][0]["feedback"][0]["count"] == PROCESSES * 3
    assert sum(e["result"]["erased"] for e in at_once(programs, "erase", domain="general")) == 20
    programs[0].assert_store_is_sound()


def test_an_invitations_last_use_admits_one(host, address):
    owner, *guests = [host(url=address, account=f"a{n}") for n in range(PROCESSES)]
    for name in "abcd":
        room = owner("create_room", name=name)["room_id"]
        code = owner("invite_to_room", room_id=room)["code"]
        assert codes(at_once(guests, "join_room", code=code)) == {None: 1, "conflict": 2}
        assert len(owner("list_members", room_id=room)["members"]) == 2


@pytest.mark.parametrize("place", ["domain", "room"])
def test_a_crowd_of_changes_leaves_the_store_sound(host, address, place):
    if place == "room":
        programs, domain = members(host, address, embedder=EMBEDDER)
    else:
        programs = [host(url=address, embedder=EMBEDDER) for _ in range(PROCESSES)]
        domain = "ana"
    for number, program in enumerate(programs):
        account = f"a{number}" if place == "room" else "default"
        program.client(1, url=address, account=account, domain=domain, embedder=EMBEDDER)
    pick, ids, balance = random.Random(1), [], 0

    def change(program):
        text = {"content": f"tea {pick.random()}", "concepts": pick.sample("abcde", 3)}
        op = pick.choice(["write", "write", "forget", "update", "feedback", "search"])
        args = {
            "forget": {"ids": ids[-8:][:: pick.randint(3, 8)]},
            "update": {"id": pick.choice(ids[-8:]), **text},
            "feedback": {"ids": ids[-3:], "outcome": 1},
            "search": {"query": "tea"},
        }.get(op, text | {"domain": domain})
        # A call with no pin takes other locks.
        return program, program.submit(op, pick.randint(0, 1), **args)

    for round_ in range(8):
        ids += [
            event["result"]["id"]
            for event in at_once(programs[:1], "write", content=f"Round {round_}", domain=domain)
        ]
        balance += 1
        calls = [change(program) for program in programs * 4]
        if upkeep := {2: "reindex", 4: "erase"}.get(round_):
            calls.append((programs[0], programs[0].submit(upkeep, domain=domain)))
        events = [program.event(call) for program, call in calls]
        assert codes(events).keys() <= {None, "not_found", "forbidden"}
        results = [event.get("result", {}) for event in events]
        ids += [result["id"] for result in results if result.get("stored")]
        balance += sum(result.get("stored", 0) - result.get("erased", 0) for result in results)
    assert len(programs[0].contents(1)) == balance > 0
    programs[0].assert_store_is_sound()


def test_writes_that_are_not_awaited_keep_their_order(host, address):
    program = host(url=address, domain="ana").client(1, url=address, domain="ben")
    # A long request is not read until its turn comes.
    turns = [f"Turn {n}" + " and on" * (3000 if n % 10 == 3 else 0) for n in range(40)]
    calls = [program.submit("write", slot, content=turn) for turn in turns for slot in (0, 1)]
    assert all(program.result(call)["stored"] for call in calls)
    assert program.contents(0) == program.contents(1) == turns


@pytest.mark.parametrize("prefix", ["user", "xroom:room_"])
def test_a_write_to_very_many_places_takes_few_locks(host, prefix):
    program = host(max_memories=1)
    program("write", content="Tea", domain="a full one")
    items = [{"content": "Cats", "domain": f"{prefix}{n:026}"} for n in range(30_000)]
    error = program.error("write_many", items=[{"content": "Cats", "domain": "a full one"}, *items])
    assert error["code"] == "limit_reached"
