"""What a connection keeps of a large domain changes no answer, and never outlives a write."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from mempin import Memory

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


@pytest.mark.parametrize("embedder", [None, {"model": "bytes", "embed": vectors}])
def test_a_repeated_search_gives_what_the_first_gave(tmp_path, embedder):
    chance = random.Random(7)
    with (
        Memory(path=tmp_path / "store.db", domain="ana", embedder=embedder) as memory,
        # Another name for the file, and so another connection.
        Memory(path=f"{tmp_path}/./store.db", domain="ana", embedder=embedder) as other,
    ):
        memory.import_(items=list(talk(chance)))
        memory.reindex()
        for _ in range(40):
            words = [*chance.sample(WORDS, 3), *chance.sample(WORDS[:50], chance.randrange(2))]
            query = " ".join([*words, chance.choice(["", "", "Ana"])])
            first = hits(memory, query)
            assert first
            assert [hits(memory, query) for _ in range(2)] == [first, first]

            other.forget(memory.search(query)[0].id)
            other.write(f"{query} {chance.random()}", ref=f"new {query}")
            assert hits(memory, query) == hits(other, query) != first
            other.feedback([other.search(query)[0].id], outcome=0)
