"""The reference for keyed records, threads and versions, written as memories.py is."""

from abi import Json
from memories import draft, get, shown
from state import Caller, Domain, State, require


def by_ref(domain: Domain, like: Json, ref: str) -> Json | None:
    """In a room, a ref is its writer's own."""
    wanted = (ref, like.get("writer"))
    return next(
        (m for m in domain.memories.values() if (m.get("ref"), m.get("writer")) == wanted), None
    )


def put(state: State, who: Caller, args: Json, got: Json) -> Json:
    domain = state.named(who, args, "write")
    domain.note_write(who)
    new = draft(who, domain, args)
    old = by_ref(domain, new, args["ref"])
    require(not (old and args.get("if_absent")), "conflict")
    kept = {key: old[key] for key in old.keys() & {"id", "superseded_by"}} if old else {}
    new |= {"id": got.get("id", "unborn")} | kept
    domain.memories[new["id"]] = new
    return shown(new)


def rename(state: State, who: Caller, args: Json, _got: Json) -> Json:
    domain = state.named(who, args, "write")
    domain.note_write(who)
    like = draft(who, domain, {})
    memory = by_ref(domain, like, args["ref"]) or {}
    require(memory, "not_found")
    require(by_ref(domain, like, args["to"]) in (None, memory), "conflict")
    memory["ref"] = args["to"]
    return {"renamed": 1}


def restore(state: State, who: Caller, args: Json, got: Json) -> Json:
    domain = state.domain(who, get(state, who, args, got)["domain"], "write")
    memory = domain.memories[args["id"]]
    require(state.may_change(who, memory), "forbidden")
    domain.note_write(who)
    if "superseded_by" not in memory:
        return shown(memory)
    live = memory
    while "superseded_by" in live:
        live = domain.memories.get(live["superseded_by"], {})
    twin = None if memory.keys() & {"ref", "speaker"} else domain.live_fact(memory["content"])
    for displaced in filter(None, [live, twin]):
        require(state.may_change(who, displaced), "forbidden")
        displaced["superseded_by"] = memory["id"]
    del memory["superseded_by"]
    return shown(memory)


def threads(state: State, who: Caller, args: Json, got: Json) -> Json:
    turns: dict[tuple[str, str], int] = {}
    for domain in state.scope(who, args):
        for memory in domain.memories.values():
            if "thread" in memory:
                key = domain.name, memory["thread"]
                is_live_turn = "speaker" in memory and "superseded_by" not in memory
                turns[key] = turns.get(key, 0) + is_live_turn
    assert {(t["domain"], t["thread"]): t["turns"] for t in got.get("items", [])} == turns
    return {"more": False}


def expire(state: State, who: Caller, args: Json, got: Json) -> None:
    """An update that ends a memory's life. It goes alone, and its versions close the gap."""
    domain = state.domain(who, get(state, who, args, got)["domain"], "write")
    memory = domain.memories.pop(args["id"])
    domain.drop_ratings(memory["id"])
    for older in domain.memories.values():
        if older.get("superseded_by") == memory["id"]:
            is_fact = not older.keys() & {"ref", "speaker"}
            twin = domain.live_fact(older["content"]) if is_fact else None
            older["superseded_by"] = memory.get("superseded_by") or (twin and twin["id"])
            if not older["superseded_by"]:
                del older["superseded_by"]
