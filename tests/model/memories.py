"""The reference for operations on memories, from docs/operations.md and docs/learning.md.

Each function changes the state and returns what the answer must hold, or raises RefusedError.
It reads `got`, the store's answer, only for new ids and where the docs allow several answers.
"""

from itertools import combinations

from abi import Json
from state import ROOM, Caller, Domain, RefusedError, State, owner_of, require

FIELDS = ("content", "timestamp", "speaker", "ref", "concepts", "author", "thread", "metadata")
OPTIONAL = (*FIELDS[2:], "writer", "superseded_by")


def shown(memory: Json) -> Json:
    return dict.fromkeys(OPTIONAL) | memory


def held(domains: list[Domain]) -> dict[str, Json]:
    return {key: memory for domain in domains for key, memory in domain.memories.items()}


def key_of(memory: Json) -> tuple[str, str]:
    """A pinned import can give two domains one id."""
    return memory["domain"], memory["id"]


def passes(memory: Json, args: Json) -> bool:
    """The filters, with the one kind of `where` that the moves make."""
    size = memory.get("metadata", {}).get("size")
    return (
        all(memory.get(key) == args[key] for key in args.keys() & {"thread", "speaker"})
        and args.get("kind") in (None, "turn" if "speaker" in memory else "fact")
        and memory.get("ref", "").startswith(args.get("ref_prefix", ""))
        and ("where" not in args or (size is not None and size >= args["where"]["size"]["$gte"]))
    )


def listed(state: State, who: Caller, args: Json) -> dict[tuple[str, str], Json]:
    excluded = args.get("exclude_author", "")
    return {
        key_of(memory): memory
        for domain in state.scope(who, args)
        for memory in domain.memories.values()
        if (args.get("include_superseded") or "superseded_by" not in memory)
        and excluded not in (memory.get("author"), memory.get("writer"))
        and passes(memory, args)
    }


def recognise(domain: Domain, new: Json) -> Json | None:
    if "ref" not in new:
        return None if "speaker" in new else domain.live_fact(new["content"])
    for memory in domain.memories.values():
        if (memory.get("ref"), memory.get("writer")) == (new["ref"], new.get("writer")):
            require(memory["content"] == new["content"], "conflict")
            return memory
    return None


def draft(who: Caller, domain: Domain, item: Json) -> Json:
    memory = {key: item[key] for key in FIELDS if key in item} | {"domain": domain.name}
    return memory | ({"writer": who.account} if domain.name.startswith(ROOM) else {})


def write(state: State, who: Caller, args: Json, got: Json) -> Json:
    domain = state.domain(who, who.pin or args.get("domain", "general"), "write")
    domain.note_write(who)
    new = draft(who, domain, args)
    memory = recognise(domain, new) or new
    if memory is new:
        new["id"] = got.get("id", object())
        assert new["id"] not in held(list(state.domains.values()))
        domain.memories[new["id"]] = new
    replaced = []
    for key in dict.fromkeys(args.get("supersedes", [])):
        require(key in domain.memories, "not_found")
        old = domain.memories[key]
        if old is memory:
            continue
        require(state.may_change(who, old), "forbidden")
        if old.get("superseded_by") != memory["id"]:
            require("superseded_by" not in old and "superseded_by" not in memory, "conflict")
        old["superseded_by"] = memory["id"]
        replaced.append(key)
    superseded = replaced if "supersedes" in args else None
    return {"stored": memory is new, "id": memory["id"], "superseded": superseded}


def write_many(state: State, who: Caller, args: Json, got: Json) -> Json:
    """When several items are at fault, any of them may be blamed."""
    default = {"domain": args["domain"]} if "domain" in args else {}
    answers = got.get("items") or [{}] * len(args["items"])
    outcomes = []
    codes: list[str] = []
    for item, answer in zip(args["items"], answers, strict=True):
        try:
            outcomes.append(write(state, who, default | item, answer))
        except RefusedError as refusal:
            codes += refusal.args
    require(not codes, *codes)
    return {"items": outcomes}


def import_(state: State, who: Caller, args: Json, got: Json) -> Json:
    """Takes one record. `got["last_id"]` is the domain's last id afterwards."""
    (record,) = args["items"]
    domain = state.domain(who, who.pin or args.get("domain", "general"), "write")
    domain.note_write(who)
    new, key = draft(who, domain, record), record["id"]
    place = (owner_of(who, domain.name), domain.name, key)
    same = domain.memories.get(key) or domain.memories.get(state.stand_ins.get(place, ""))
    require(not same or same["content"] == new["content"], "conflict")
    if same or recognise(domain, new):
        return {"imported": 0, "duplicates": 1}
    if not who.pin and key in held(state.own_domains(who)):
        key = state.stand_ins[place] = got.get("last_id", "unborn")
        assert key not in held([*state.own_domains(who), domain])
    domain.memories[key] = new | {"id": key}
    return {"imported": 1, "duplicates": 0}


def get(state: State, who: Caller, args: Json, _got: Json) -> Json:
    domain = state.holder(who, args, args["id"])
    if not domain:
        raise RefusedError("not_found")
    return shown(domain.memories[args["id"]])


def update(state: State, who: Caller, args: Json, got: Json) -> Json:
    domain = state.domain(who, get(state, who, args, got)["domain"], "write")
    memory = domain.memories[args["id"]]
    require(state.may_change(who, memory), "forbidden")
    domain.note_write(who)
    if "content" in args and domain.live_fact(memory["content"]) is memory:
        require(domain.live_fact(args["content"]) in (None, memory), "conflict")
    memory.update({key: args[key] for key in FIELDS if key in args})
    if memory.get("concepts") == []:
        del memory["concepts"]
    return shown(memory)


def remove(state: State, who: Caller, doomed: list[tuple[Domain, Json]]) -> Json:
    erased = len(doomed)
    for domain, memory in doomed:
        del domain.memories[memory["id"]]
    for domain, memory in doomed:
        require(state.may_change(who, memory), "forbidden")
        domain.drop_ratings(key := memory["id"])
        for older in list(domain.memories.values()):
            if older.get("superseded_by") == key and state.may_change(who, older):
                doomed.append((domain, domain.memories.pop(older["id"])))
    return {"erased": erased}


def forget(state: State, who: Caller, args: Json, _got: Json) -> Json:
    if "ids" in args:
        holders = [(state.holder(who, args, key), key) for key in dict.fromkeys(args["ids"])]
        return remove(state, who, [(d, d.memories[key]) for d, key in holders if d])
    domain = state.named(who, args, "write")
    matches = [m for m in domain.memories.values() if passes(m, args) and state.may_change(who, m)]
    if args.get("dry_run"):
        return {"erased": len(matches)}
    return remove(state, who, [(domain, memory) for memory in matches])


def erase(state: State, who: Caller, args: Json, _got: Json) -> Json:
    name = who.pin or args.get("domain", "")
    require(name and args.get("domain", name) == name, "invalid_domain")
    erased = len(state.domain(who, name, "own").memories)
    del state.domains[owner_of(who, name), name]
    return {"erased": erased}


def feedback(state: State, who: Caller, args: Json, _got: Json) -> Json:
    valences = []
    for key in args["ids"]:
        state.holder(who, args, key, "write")
    for domain in state.scope(who, args, "write"):
        found = sorted(domain.memories.keys() & args["ids"])
        for key in found:
            domain.valences[key] = (domain.valences.get(key, 0) + args["outcome"]) / 2
            valences.append(domain.valences[key])
        linked = [key for key in found if "concepts" in domain.memories[key]]
        domain.rated_together.update(combinations(linked, 2))
    return {"updated_count": len(valences), "avg_valence": sum(valences) / (len(valences) or 1)}


def search(state: State, who: Caller, args: Json, got: Json) -> Json:
    """The order is the ranker's affair. Only a turn or an association may be found unasked."""
    memories = listed(state, who, args)
    words = set(args["query"].split())
    matches = {
        key
        for key, memory in memories.items()
        if words & {*memory["content"].split(), *memory.get("concepts", [])}
    }
    hits = {key_of(item): item for item in got.get("items", [])}
    assert matches <= hits.keys() <= memories.keys()
    for key in hits.keys() - matches:
        assert matches
        assert memories[key].keys() & {"speaker", "concepts"}
        assert hits[key].get("via") in [None, *memories[key].get("concepts", [])]
    return {"items": [shown(memories[key]) for key in hits]}


def context(state: State, who: Caller, args: Json, got: Json) -> Json:
    memories = listed(state, who, {"domain": "general"} | args)
    hits = [key_of(item) for item in got.get("items", [])]
    assert set(hits) <= memories.keys()
    assert hits or not any(args["query"] in memory["content"] for memory in memories.values())
    assert all(memories[key]["content"].strip() in got["text"] for key in hits)
    return {"items": [shown(memories[key]) for key in hits]}


def recent(state: State, who: Caller, args: Json, got: Json) -> Json:
    memories = listed(state, who, args)
    items = got.get("items", [])
    assert sorted(map(key_of, items)) == sorted(memories)
    seconds = [item["timestamp"][:19] for item in items]
    assert seconds == sorted(seconds, reverse=True)
    return {"items": [shown(memories[key_of(item)]) for item in items]}


def export(state: State, who: Caller, args: Json, got: Json) -> Json:
    memories = listed(state, who, args | {"include_superseded": True})
    order = [key_of(item) for item in got.get("items", [])]
    assert sorted(order) == sorted(memories)
    for domain in state.scope(who, args):
        written = [key for key in domain.memories if (domain.name, key) in memories]
        assert [key for name, key in order if name == domain.name] == written
    return {"items": [shown(memories[key]) for key in order]}


def graph(state: State, who: Caller, args: Json, got: Json) -> Json:
    edges = {edge for domain in state.scope(who, args) for edge in domain.edges()}
    given = [sorted((edge["source"], edge["target"])) for edge in got.get("edges", [])]
    assert sorted(given) == sorted(sorted(edge) for edge in edges if edge & set(args["seeds"]))
    return {"truncated": False}


def stats(state: State, who: Caller, args: Json, _got: Json) -> Json:
    domains = [domain for domain in state.scope(who, args) if domain.memories]
    memories = [memory for domain in domains for memory in domain.memories.values()]
    return {
        "memories": len(memories),
        "domains": {domain.name: len(domain.memories) for domain in domains},
        "superseded": sum("superseded_by" in memory for memory in memories),
        "hebbian_edges": sum(len(domain.edges()) for domain in domains),
    }
