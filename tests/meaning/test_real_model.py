from contextlib import closing

import mempin
import minilm
import pytest
from conversations import Turn
from engines import Mempin

HABITS = [
    "I use {} every morning",
    "My sister gave me {} last year",
    "I keep {} in the garage",
    "I want to sell {}",
    "I borrowed {} from a neighbour",
    "I lost {} on holiday",
    "I paid too much for {}",
    "My children broke {}",
    "I need to clean {}",
    "I prefer {} in blue",
]
THINGS = (
    "a kettle,a bicycle,an umbrella,a yoga mat,a frying pan,a ladder,a hair dryer,a tent,a teapot,"
    "a lawn mower,a raincoat,a fishing rod,a blender,a wheelbarrow,a scooter,a suitcase,a toaster,"
    "a watering can,a tennis racket,a sleeping bag"
)


@pytest.fixture(scope="module")
def memory():
    facts = [habit.format(thing) for habit in HABITS for thing in THINGS.split(",")]
    assert len(facts) == 200
    facts.insert(77, "I switched to Neovim")
    with minilm.serve(minilm.load()) as url:
        embedder = {"url": url, "model": minilm.NAME}
        patient = {"timeout_ms": 100_000, "deadline_ms": 300_000}
        with closing(Mempin(":memory:", embedder=embedder, **patient)) as store:
            store.add(0, [Turn(fact, None, fact, None) for fact in facts])
            yield store


def test_the_editor_is_found_among_unrelated_facts(memory):
    assert memory.search(0, "Which editor do I use?")[0] == "I switched to Neovim"


def test_an_unrelated_question_finds_nothing(memory):
    assert memory.search(0, "Who won the Peloponnesian War?") == []


def test_quantized_weights_are_the_same_model_and_other_pooling_is_not():
    def embed(texts):
        return [model(text) for text in texts]

    def search():
        hits = store.search("Which editor do I use?")
        return [hit.content for hit in hits[:1]], hits.degraded

    patient = {"timeout_ms": 100_000, "deadline_ms": 300_000}
    with mempin.Memory(path=":memory:", embedder=embed, **patient) as store:
        model = minilm.load()
        store.write("I switched to Neovim")
        model = minilm.load("model_quantized.onnx")
        assert search() == (["I switched to Neovim"], False)
        model = minilm.load(tokens_pooled=1)
        assert search() == ([], True)
        assert "behind the name" in store.check().problems[0]
        assert store.reindex().embedded == 1
        assert search() == (["I switched to Neovim"], False)
