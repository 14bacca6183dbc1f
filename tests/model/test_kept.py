"""What a connection keeps of a large domain changes no answer, whatever is written meanwhile."""

import random
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from mempin import Memory
from sealing import edited

WORDS = [f"word{number}x" for number in range(3000)]


def vectors(texts):
    return [
        [random.Random(text).random() - 0.5, *random.Random(text).randbytes(127)] for text in texts
    ]


def talk(chance):
    """Episodes of a few turns and of thousands, with facts between the turns."""
    time = datetime(2026, 1, 1, tzinfo=UTC)
    for number in range(4000):
        time += timedelta(hours=2 if number > 3000 and chance.random() < 0.1 else 0, seconds=1)
        words = [WORDS[int(len(WORDS) * chance.random() ** 3)] for _ in range(6)]
        item = {"content": " ".join(words) + chance.choice(".?"), "ref": str(number)}
        if chance.random() < (0.1 if 1000 < number < 2000 else 0.9):
            item["speaker"] = chance.choice(["Ana", "Ben"])
        yield {**item, "timestamp": time}


def hits(memory, query):
    return [(hit.ref, hit.score) for hit in memory.search(query, limit=30)]


def add_turn(memory, query, chance):
    """It may go on with the last episode, and is sometimes the first of a new block."""
    speaker = chance.choice(["Ana", "Ben", None])
    return [
        memory.write(f"{query}?", speaker=speaker, ref=str(chance.random()))
        for _ in range(chance.choice([1, 1, 20]))
    ]


def forget(memory, query, chance):
    memory.forget(memory.search(query)[0].id)


def reword(memory, query, chance):
    memory.update(memory.search(query)[0].id, content=" ".join(chance.sample(WORDS, 30)))


def move(memory, query, chance):
    memory.update(memory.search(query)[0].id, timestamp="2020-01-01", speaker="Cem")


@pytest.mark.parametrize("embedder", [None, {"model": "bytes", "embed": vectors}])
def test_a_repeated_search_gives_what_a_first_gives(tmp_path, embedder):
    def connect(number):
        """Each other name for the file is another connection."""
        path = f"{tmp_path}/{'./' * number}store.db"
        return Memory(path=path, domain="ana", embedder=embedder)

    chance, changed = random.Random(7), 0
    with connect(0) as memory, connect(1) as writer:
        memory.import_(items=list(talk(chance)))
        memory.reindex()
        for number in range(2, 80):
            words = [*chance.sample(WORDS, 3), *chance.sample(WORDS[:50], chance.randrange(2))]
            query = " ".join([*words, chance.choice(["", "", "Ana"])])
            before = hits(memory, query)
            assert before
            assert [hits(memory, query) for _ in range(2)] == [before, before]

            chance.choice([add_turn] * 3 + [forget, reword, move])(writer, query, chance)
            with connect(number) as newcomer:
                after = hits(newcomer, query)
            assert hits(memory, query) == after
            changed += after != before
    assert changed > 70


def test_a_neighbour_lends_its_meaning_from_the_block_before(tmp_path):
    """The match lends its word two turns back, to the first turn of a block of 248 memories."""

    def embed(texts):
        return [{"zebra": [1, 0], "before": [0.1, 1]}.get(t.split()[-1], [0, 1]) for t in texts]

    items = [{"content": f"Fact {number}", "ref": str(number)} for number in range(2100)]
    for number, content in {490: "before", 502: "one", 516: "two", 530: "zebra"}.items():
        items[number] |= {"content": content, "speaker": "Ana"}
    embedder = {"model": "m", "embed": embed}
    with Memory(path=tmp_path / "store.db", domain="ana", embedder=embedder) as memory:
        memory.import_(items=items)
        memory.reindex()
        first = hits(memory, "zebra")
        assert "502" in dict(first)
        assert hits(memory, "zebra") == first


def test_a_backup_restored_into_the_open_file(tmp_path):
    """SQLite's own way to restore leaves the file and its connections in place."""

    def facts(count, text):
        return [
            {"content": f"{text} {number}", "ref": f"{text} {number}"} for number in range(count)
        ]

    def copy(source, target):
        with closing(sqlite3.connect(source)) as one, closing(sqlite3.connect(target)) as other:
            one.backup(other)

    path, backup = tmp_path / "store.db", tmp_path / "backup.db"
    with Memory(path=path, domain="ana") as memory:
        memory.import_(items=facts(2100, "Drinks tea on day"))
        copy(path, backup)
        memory.import_(items=facts(3, "Once had some bitter green tea from a large pot, on day"))
        assert hits(memory, "tea") == hits(memory, "tea")
        copy(backup, path)
        memory.import_(items=facts(6, "Tea"))
        after = hits(memory, "tea")
    with Memory(path=path, domain="ana") as newcomer:
        assert after == hits(newcomer, "tea")


def test_a_row_of_vectors_out_of_order_is_passed_over(tmp_path):
    def embed(texts):
        return [[0, 1] if "cold" in text else [1, 0] for text in texts]

    def connect():
        return Memory(path=path, domain="ana", embedder={"model": "m", "embed": embed})

    path = tmp_path / "store.db"
    with connect() as memory:
        items = [{"content": f"{'cold' if n % 5 else 'hot'} {n}", "ref": n} for n in range(20000)]
        memory.import_(items=items)
        memory.reindex()
        before = hits(memory, "warm")
    with edited(path) as db:
        db.execute("UPDATE vector SET block = 'x' WHERE block = 300")
    with connect() as memory:
        assert before
        assert [hits(memory, "warm") for _ in range(3)] == [before] * 3
