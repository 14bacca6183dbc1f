"""MempinStore beside LangGraph's own InMemoryStore."""

import asyncio
import random
from dataclasses import dataclass

import mempin
import pytest
from langgraph.graph import START, StateGraph
from langgraph.store.base import GetOp, InvalidNamespaceError, PutOp
from langgraph.store.memory import InMemoryStore
from mempin.langgraph import MempinStore

LABELS = ["a", "ab", "b/c", "é%_"]
KEYS = ["k", "", ".", "a..b", "k 2", "K"]
FILTERS = [
    None,
    {"n": 2},
    {"n": {"$gte": 1, "$lt": 3}},
    {"tag": {"$ne": "x"}},
    {"tag": None},
    {"tag": "x", "n": {"$gt": 0}},
    {"deep": {"list": [1, "y"]}},
    {"deep": {"inner": {"n": {"$eq": 1}}}},
]


def contents(items):
    return sorted((item.namespace, item.key, repr(item.value)) for item in items if item)


@pytest.mark.parametrize("seed", range(4))
def test_random_operations_give_what_in_memory_store_gives(memory, seed):
    rng = random.Random(seed)
    ours, theirs = MempinStore(memory), InMemoryStore()

    def path(least, labels=LABELS):
        return tuple(rng.choices(labels, k=rng.randint(least, 2)))

    def value():
        deep = {"list": [rng.choice([1, 2]), "y"], "inner": {"n": rng.choice([1, 1.5])}}
        optional = {"tag": rng.choice(["x", "Tea", None]), "deep": deep}
        return {"n": rng.randrange(4)} | dict(rng.sample(list(optional.items()), rng.randrange(3)))

    for _ in range(60):
        place = path(1), rng.choice(KEYS)
        put = PutOp(
            *place, rng.choice([value(), value(), None]), rng.choice([None, False, ["tag"]])
        )
        ops = [put, GetOp(*place), PutOp(path(1), "k", value())]
        assert contents(asyncio.run(ours.abatch(ops))) == contents(theirs.batch(ops))

        prefix = path(0)
        search = {"filter": rng.choice(FILTERS), "query": rng.choice([None, "tea"])}
        found = ours.search(prefix, limit=600, **search)
        assert contents(found) == contents(theirs.search(prefix, limit=600, **search))
        assert ours.search(prefix, offset=1, limit=2, **search) == found[1:3]

        # InMemoryStore goes on listing a namespace that is empty, or was only read.
        fresh = InMemoryStore()
        fresh.batch([PutOp(i.namespace, i.key, i.value) for i in theirs.search((), limit=600)])
        listing = {
            "prefix": path(0, [*LABELS, "*"]),
            "suffix": path(0, ["a", "*"]),
            "max_depth": rng.choice([None, 1]),
            "offset": rng.randrange(2),
            "limit": rng.choice([2, 100]),
        }
        assert ours.list_namespaces(**listing) == fresh.list_namespaces(**listing)


def test_a_query_ranks_by_meaning_over_the_indexed_fields(tmp_path):
    def embed(texts):
        return [[float("drink" in t or "oolong" in t), float("bicycle" in t), 0.1] for t in texts]

    with mempin.Memory(path=tmp_path / "memory.db", domain="ana", embedder=embed) as memory:
        store = MempinStore(memory, fields=["text"])
        store.put(("notes",), "tea", {"text": "Likes oolong."})
        store.put(("notes",), "bike", {"text": "Has a bicycle.", "aside": "drink"})
        store.put(("notes",), "private", {"text": "A drink."}, index=False)
        best, *rest = store.search(("notes",), query="Which drink?")
        assert (best.key, best.score > 0) == ("tea", True)
        assert [(item.key, item.score) for item in rest] == [("private", None), ("bike", None)]


def test_pages_go_past_the_cores_own(memory):
    store = MempinStore(memory)
    store.batch([PutOp(("n",), str(n), {"text": f"Tea {n}"}) for n in range(510)])
    for query in (None, "tea"):
        assert len({item.key for item in store.search(("n",), query=query, limit=600)}) == 510


def test_an_item_expires_and_a_read_renews_it(memory):
    store = MempinStore(memory, ttl={"default_ttl": 60})

    def end(key):
        return memory.get(ref=f"langgraph/n..{key}").expires_at

    for key, ttl in (("gone", {"ttl": -1}), ("hour", {}), ("kept", {"ttl": None})):
        store.put(("n",), key, {}, **ttl)
    first = end("hour")
    assert store.get(("n",), "gone") is None
    assert len(store.search(("n",), refresh_ttl=False)) == 2
    assert end("hour") == first
    store.get(("n",), "hour")
    second = end("hour")
    store.search(("n",))
    assert first < second < end("hour")
    assert end("kept") is None


@dataclass
class Context:
    user: str | None


@dataclass
class State:
    seen: int = 0


def test_one_graph_keeps_each_runs_user_apart(tmp_path):
    def visit(_, runtime):
        seen = len(runtime.store.search(()))
        runtime.store.put(("visits",), str(seen), {})
        return {"seen": seen}

    with mempin.Memory(path=tmp_path / "memory.db") as memory:
        store = MempinStore(memory, domain=lambda context: context.user)
        graph = (
            StateGraph(State, Context).add_node(visit).add_edge(START, "visit").compile(store=store)
        )
        seen = [graph.invoke({}, context=Context(user))["seen"] for user in ("ana", "ana", "ben")]
        assert seen == [0, 1, 0]
        for refused in (
            lambda: graph.invoke({}, context=Context(None)),
            lambda: store.search(()),
            lambda: MempinStore(memory),
        ):
            with pytest.raises(mempin.MempinError) as caught:
                refused()
            assert caught.value.code == "invalid_domain"


def test_a_label_cannot_reach_into_another_namespace(memory):
    with pytest.raises(InvalidNamespaceError):
        MempinStore(memory).batch([PutOp(("a.b",), "k", {})])


def test_a_domain_may_be_an_integer_of_any_size(everyones):
    MempinStore(everyones, domain=2**100).put(("notes",), "k", {"text": "Likes tea."})
    assert [item.domain for item in everyones.export()] == [str(2**100)]
