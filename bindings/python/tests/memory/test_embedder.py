import asyncio
import sys
import threading
from types import MethodType, SimpleNamespace

import pytest
from mempin import AsyncMemory, InvalidInputError, Memory, MempinError
from python_support import finish, start


def embed(texts):
    return [[1, 0] if "editor" in text or "Neovim" in text else [0, 1] for text in texts]


async def embed_later(texts):
    await asyncio.sleep(0)
    return embed(texts)


@pytest.fixture(params=["blocking", "awaiting"])
def use(request):
    def use(memory, op, *args):
        if request.param == "blocking":
            return getattr(memory, op)(*args)
        return asyncio.run(getattr(memory.as_async(), op)(*args))

    return use


@pytest.mark.parametrize(
    "embedder",
    [embed, embed_later, lambda texts: embed_later(texts[:]), {"model": "m", "embed": embed}],
)
def test_a_function_finds_by_meaning(use, embedder):
    memory = Memory(embedder=embedder)
    use(memory, "write_many", [{"content": "Switched to Neovim."}, {"content": "Likes tea."}])
    hits = use(memory, "search", "editor")
    assert ([hit.content for hit in hits], hits.degraded) == (["Switched to Neovim."], False)


def test_plain_http_to_another_host_needs_allow_http():
    embedder = {"url": "http://ollama.invalid:11434/v1", "model": "m"}
    with pytest.raises(MempinError, match="`allow_http`"):
        Memory(embedder=embedder)
    Memory(embedder=embedder | {"allow_http": True}).close()


@pytest.mark.parametrize(
    "embedder",
    [
        lambda _: 1 / 0,
        sys.exit,
        lambda _: asyncio.sleep(0, "rubbish"),
        lambda _: None,
        lambda _: [],
        lambda texts: [[float("nan"), 1] for _ in texts],
        lambda texts: ["12" for _ in texts],
    ],
)
def test_one_that_fails_costs_no_write(use, embedder):
    memory = Memory(embedder=embedder)
    assert use(memory, "write", "Likes tea.").stored
    hits = use(memory, "search", "tea")
    assert (len(hits), hits.degraded) == (1, True)


def test_one_that_hangs_holds_up_neither_the_call_nor_the_loop(use):
    released = threading.Event()
    memory = Memory(embedder=lambda texts: released.wait() and embed(texts), timeout_ms=200)
    assert use(memory, "write", "Likes tea.").stored
    released.set()


def test_nor_the_exit():
    source = """
        import mempin, time
        print(mempin.Memory(embedder=lambda _: time.sleep(9999), timeout_ms=200).write("x").stored)
    """
    assert finish(start(source)) == "True"


def test_an_async_one_runs_on_the_callers_loop_and_is_cancelled():
    async def main():
        loop = asyncio.get_running_loop()
        ended = loop.create_future()

        async def hang(_):
            try:
                await loop.create_future()
            finally:
                ended.set_result(asyncio.get_running_loop())

        assert (await AsyncMemory(embedder=hang, timeout_ms=200).write("Likes tea.")).stored
        assert await asyncio.wait_for(ended, 60) is loop

    asyncio.run(main())


def test_one_that_uses_the_memory_does_not_call_itself(use):
    searches = []

    def meddle(texts):
        searches.append(memory.search("tea"))
        return embed(texts)

    memory = Memory(embedder=meddle)
    assert use(memory, "write", "Likes tea.").stored
    assert [hits.degraded for hits in searches] == [True]


def test_a_changed_model_is_noticed():
    def method(model):
        return MethodType(lambda _, texts: embed(texts), SimpleNamespace(model=model))

    Memory(embedder=embed).write("Likes tea.")
    embedders = [embed, embed_later, method("a"), {"model": "a", "embed": embed}, method("b")]
    assert [Memory(embedder=each).reindex().embedded for each in embedders] == [0, 1, 1, 0, 1]


@pytest.mark.parametrize(
    "embedder", ["m", {}, {"embed": embed}, {"host": True, "model": "m"}, {"local": "../no/folder"}]
)
def test_a_malformed_one_is_refused(embedder):
    with pytest.raises(InvalidInputError, match="embedder"):
        Memory(embedder=embedder)
