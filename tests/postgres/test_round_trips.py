"""What a call costs on a network does not grow with the store, the query or the answer."""

import pytest
from hosting import EMBEDDER

WORDS = [f"word{number}" for number in range(40)]


def fill(program, domain, count):
    items = [
        {"content": f"note{n} common {WORDS[n % 40]}", "concepts": [f"c{n % 7}", f"c{n % 5}"]}
        for n in range(count)
    ]
    return [item["id"] for item in program("write_many", items=items, domain=domain)["items"]]


def cost(proxy, program, op, **args):
    before = proxy.round_trips
    result = program(op, **args)
    return proxy.round_trips - before, result


@pytest.mark.parametrize(("kind", "most"), [("plain", 7), ("rated", 10), ("vectors", 14)])
def test_a_search(host, proxy, kind, most):
    program = host(url=proxy.url, embedder=EMBEDDER if kind == "vectors" else None)
    for domain, count in ("small", 12), ("large", 600 if kind == "vectors" else 3000):
        ids = fill(program, domain, count)
        if kind == "rated":
            program("feedback", ids=ids[:: count // 12], outcome=1)
        for query, limit in ("common", 1), ("note3", 10), (" ".join(WORDS), 10), ("common", 100):
            trips, found = cost(proxy, program, "search", query=query, limit=limit, domain=domain)
            assert found["items"]
            assert not found["degraded"]
            assert trips <= most


def test_a_search_of_many_domains(host, proxy):
    program = host(url=proxy.url)
    program("write_many", items=[{"content": "common", "domain": f"d{n}"} for n in range(50)])
    trips, found = cost(proxy, program, "search", query="common", limit=50)
    assert len(found["items"]) == 50
    assert trips <= 5


def test_a_write(host, proxy):
    program = host(url=proxy.url, domain="ana")
    fill(program, "ana", 500)
    for content in "Tea", " ".join(WORDS):
        assert cost(proxy, program, "write", content=content)[0] <= 6
        assert cost(proxy, program, "write", content=f"{content}!", concepts=WORDS[:8])[0] <= 7
    items = [{"content": f"{word} again"} for word in WORDS]
    assert cost(proxy, program, "write_many", items=items)[0] <= 6
