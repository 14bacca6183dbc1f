"""The two own stores, given the same calls."""

import random
import uuid
from datetime import datetime, timedelta

import pytest
from hosting import EMBEDDER

WORDS = [f"{a}{b}" for a in ("tea", "Cat", "größ", "東京", "run") for b in "bcdfghjklmnp"]
CONCEPTS = [*WORDS[::5], "Zebra", "éclair", "a b"]
DOMAINS = ["ana", "Ana", "ben", "éva"]
PER_DOMAIN = "memory rating concept edge edge_moment vector_space vector posting trait collection"


def partition(postgres, url):
    for table in PER_DOMAIN.split():
        part = "CREATE TABLE {0}_{1} PARTITION OF {0} FOR VALUES WITH (MODULUS 3, REMAINDER {1});"
        parts = [part.format(table, remainder) for remainder in range(3)]
        postgres.sql(
            url,
            f"""SET search_path = mempin;
            ALTER TABLE {table} RENAME TO whole;
            CREATE TABLE {table} (LIKE whole INCLUDING ALL) PARTITION BY HASH (domain_id);
            DROP TABLE whole; {"".join(parts)}""",
        )


class Pair:
    """Sends each call to both stores, and requires one answer."""

    def __init__(self, program, url, **options):
        self.program = program.client(0, url=url, **options)
        program.client(1, backend="local", path=":memory:", **options)

    def __call__(self, op, **args):
        remote, local = (self.program.event(self.program.submit(op, n, **args)) for n in (0, 1))
        # An edge's time is that of its last rating, which each store took from the clock.
        for edge in (e for a in (remote, local) for e in a.get("result", {}).get("edges", [])):
            del edge["updated_at"]
        assert remote == local, (op, args)
        return local.get("result")


def phrase(pick, most):
    return " ".join(pick.choices(WORDS, range(len(WORDS), 0, -1), k=pick.randint(1, most)))


def make_records(pick, count):
    records = []
    for number in range(count):
        time = datetime(2024, 1, 1) + timedelta(days=number // 3, minutes=pick.choice([0, 1, 90]))
        record = {"id": str(uuid.UUID(int=pick.getrandbits(128), version=4))}
        record |= {"content": f"{phrase(pick, 9)} n{number}", "timestamp": time.isoformat()}
        record |= {"domain": pick.choices(DOMAINS, [12, 1, 3, 1])[0]}
        extras = {"speaker": pick.choice("AB"), "author": "bot", "label": phrase(pick, 2)}
        extras |= {"concepts": pick.sample(CONCEPTS, 3)}
        records.append(record | {key: v for key, v in extras.items() if pick.random() < 0.4})
    for record in pick.sample(records[: count // 2], count // 20):
        later = [other for other in records[count // 2 :] if other["domain"] == record["domain"]]
        record["superseded_by"] = pick.choice(later)["id"]
    return records


def ask_at_random(both, pick):
    choices = {"domain": pick.choice(DOMAINS), "exclude_author": "bot", "since": "2024-03-01"}
    choices |= {"until": "2024-08-01", "include_superseded": True}
    filters = {key: value for key, value in choices.items() if pick.random() < 0.3}
    choices = {"diversity": 0.5, "order_by": "recency", "limit": pick.choice([1, 60, 500])}
    shape = {key: value for key, value in choices.items() if pick.random() < 0.3}
    query = pick.choice([phrase(pick, 4), f"{phrase(pick, 2)} in March 2024", *CONCEPTS[-3:]])
    both("graph", seeds=pick.sample(CONCEPTS, 2))
    page = both("recent", limit=7, **filters)
    both("recent", cursor=page["next_cursor"], **filters)
    return both("search", query=query, **filters, **shape)["items"]


@pytest.mark.parametrize("variant", ["words", "vectors", "partitioned"])
def test_hits_scores_and_order_are_the_same(postgres, url, host, variant):
    program, pick = host(), random.Random(variant)
    if variant == "partitioned":
        program("stats")
        partition(postgres, url)
    both = Pair(program, url, **({} if variant == "words" else {"embedder": EMBEDDER}))
    records = make_records(pick, 900 if variant == "words" else 300)
    both("import", items=records)
    both("reindex")
    hits = []
    for _ in range(30):
        found = ask_at_random(both, pick)
        hits += found
        ids = [hit["id"] for hit in found[:4]] or [records[0]["id"]]
        both("feedback", ids=ids, outcome=pick.choice([-1, 0.3, 1]))
        # With a time of its own, so that neither store takes one from the clock.
        changes = {"content": phrase(pick, 12), "concepts": ["Zebra"], "timestamp": "2024-05-01"}
        both("update", id=pick.choice(records)["id"], **changes)
        both("forget", id=pick.choice(records)["id"])
    assert both("erase", domain="ben")["erased"]
    ask_at_random(both, pick)
    assert both("stats")["superseded"]
    assert len(hits) > 300
    assert variant != "words" or any("via" in hit for hit in hits)
    program.assert_store_is_sound()


def test_the_longest_values_fit_the_indexes(url, host):
    pick = random.Random(1)

    def noise(length, first=0x20000, last=0x2A6D0):
        return "".join(chr(pick.randint(first, last)) for _ in range(length))

    model = EMBEDDER | {"model": noise(200)}
    both = Pair(host(), url, account=noise(255), embedder=model, vault_key="1f" * 32)
    # Each of the second kind is three times as long in NFC.
    concepts = [noise(200), noise(200), *(noise(200, 0x1D160, 0x1D164) for _ in range(2))]
    memory = {"id": str(uuid.uuid4()), "timestamp": "2024-01-01", "concepts": concepts}
    memory |= {"content": noise(5000, 0x10428, 0x1044F) + " x" * 400_000, "ref": noise(255)}
    assert both("import", items=[memory], domain=noise(256)) == {"imported": 1, "duplicates": 0}
    assert both("search", query=memory["content"][:5000])["items"]
    assert both("graph", seeds=concepts[:1])["edges"]
    room = both.program("create_room", name=noise(100))["address"]
    assert both.program("write", domain=room, content="Tea", ref=noise(255))["stored"]
    assert both.program("create_key", domain=noise(256))["key"]
    both.program.assert_store_is_sound()
