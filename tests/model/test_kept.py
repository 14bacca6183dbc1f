"""What a connection keeps of a large domain changes no answer, whatever is written meanwhile."""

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
