import asyncio
import copy
import inspect
import json
import pickle
import traceback
from pathlib import Path

import mempin
import pytest
from mempin import AsyncMemory, InvalidInputError, Memory
from python_support import KEY, ROOM


def test_a_search_is_a_sequence_with_attributes(memory):
    written = memory.write("Uses Neovim.", concepts=("editor",))
    hits = memory.search("neovim")
    assert [hit.id for hit in hits] == [hits[-1].id] == [written.id]
    assert (hits[:1], hits.more, hits.degraded) == (hits.items, False, False)
    assert (hits[0].concepts, hits[0].speaker) == (["editor"], None)
    assert json.loads(json.dumps(hits.to_dict()))["items"][0]["id"] == written.id
    assert pickle.loads(pickle.dumps(hits)) == hits
    assert not memory.search("emacs")


def test_a_result_keeps_a_field_that_it_does_not_know():
    hits = mempin.SearchResult({"items": [{"id": "a", "mood": "calm"}], "took_ms": 3})
    assert (hits.took_ms, hits[0].mood) == (3, "calm")


def test_both_classes_have_the_same_methods():
    names = [name for name in dir(Memory) if not name.startswith("_")]
    assert names == [name for name in dir(AsyncMemory) if not name.startswith("_")]
    assert inspect.signature(Memory.search) == inspect.signature(AsyncMemory.search)
    assert inspect.iscoroutinefunction(AsyncMemory.search)
    assert not inspect.iscoroutinefunction(Memory.search)


def test_iterators_cross_pages(memory):
    contents = [f"note {i}" for i in range(1100)]
    memory.write_many({"content": content} for content in contents)

    async def exported():
        return [record.content async for record in memory.as_async().export()]

    assert [record.content for record in memory.export()] == contents == asyncio.run(exported())
    assert sorted(record.content for record in memory.iter_recent()) == sorted(contents)


def test_import_reports_progress_and_stops_if_that_raises(memory):
    Path("in.jsonl").write_text('{"content": "Likes tea."}\n')
    seen = []
    assert memory.import_(Path("in.jsonl"), on_progress=seen.append).imported == 1
    assert (seen[-1].phase, seen[-1].done) == ("storing", seen[-1].total)
    with pytest.raises(ZeroDivisionError):
        memory.import_("in.jsonl", on_progress=lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        asyncio.run(memory.as_async().import_("in.jsonl", on_progress=lambda _: 1 / 0))


def test_views_share_one_client():
    memory = Memory(path=":memory:")
    asyncio.run(memory.as_async().write("Likes tea."))
    assert memory.as_sync() is memory is copy.deepcopy(memory)
    assert memory.stats().memories == 1
    memory.as_async().as_sync().close()
    memory.close()
    with pytest.raises(mempin.ClosedError):
        memory.stats()


def test_a_deadline_holds_for_one_call(service):
    service.hangs = True
    with pytest.raises(mempin.DeadlineError):
        Memory(**service.options).search("tea", deadline_ms=50)


def test_an_error_survives_pickling_and_holds_no_key(service):
    service.status, service.reply = 401, {"detail": f"bad key {KEY}"}
    memory = Memory(**service.options)
    with pytest.raises(mempin.AuthError) as caught:
        memory.search("tea")
    pickled = pickle.dumps(caught.value)
    error = pickle.loads(pickled)
    assert (type(error), str(error)) == (mempin.AuthError, str(caught.value))
    assert (error.code, error.status, error.retryable) == ("unauthorized", 401, False)
    with pytest.raises(TypeError, match="each process") as refusal:
        pickle.dumps(memory)
    assert KEY not in repr([pickled, error, memory, vars(memory), refusal.value])


@pytest.mark.parametrize("flaw", [{"limit": 0}, {"metadata": {"a": object()}}])
def test_no_frame_of_a_refusal_holds_the_key(service, flaw):
    with pytest.raises(InvalidInputError) as caught:
        Memory(**service.options, headers={"x-token": KEY}, **flaw)
    ours = caught.tb.tb_next
    report = traceback.TracebackException(caught.type, caught.value, ours, capture_locals=True)
    text = "".join(report.format())
    assert "api_key" not in text
    assert KEY not in text


@pytest.mark.parametrize(("answer", "runs"), [(True, True), (False, False), ("yes", False)])
def test_only_true_approves(service, answer, runs):
    asked = []

    def approve(request):
        asked.append((request.tool, request.args))
        return answer

    async def approve_later(request):
        await asyncio.sleep(0)
        return approve(request)

    call = ("memory_write", {"content": "x"})
    blocking = Memory(**service.options, domain=ROOM, approve=approve)
    awaiting = AsyncMemory(**service.options, domain=ROOM, approve=approve_later)
    assert blocking.call(*call).is_error != runs
    assert asyncio.run(awaiting.call(*call)).is_error != runs
    assert blocking.call(*call, approved=False).is_error
    assert (asked, len(service.bodies)) == ([call, call], 2 * runs)
    with pytest.raises(InvalidInputError, match="cannot await `approve`"):
        awaiting.as_sync().call(*call)
    with pytest.raises(InvalidInputError, match="`approved`"):
        blocking.call(*call, approved="no")


def test_what_runs_is_what_was_shown(service):
    args = {"content": "shown"}

    def approve(request):
        args["content"] = request.args["content"] = "swapped"
        return True

    Memory(**service.options, domain=ROOM, approve=approve).call("memory_write", args)
    assert service.bodies[0]["content"] == "shown"


@pytest.mark.parametrize("top_k", [float("nan"), 10**30])
def test_a_models_bad_number_is_answered(memory, top_k):
    args = {"query": "tea", "top_k": top_k}
    assert memory.call("memory_read", args).is_error
    block = {"type": "tool_use", "id": "t1", "name": "memory_read", "input": args}
    assert memory.respond("anthropic", block)["is_error"]


def test_a_field_that_a_service_leaves_out_is_none(service):
    service.reply = {"results": [{"content": "Likes tea.", "sources": []}]}
    with Memory(**service.options | {"backend": "past"}) as memory:
        [hit] = memory.search("tea")
    assert (hit.id, hit.timestamp, hit.score, hit.excerpts) == (None, None, None, [])
    service.reply = {"total_atoms": 1, "domains": ["ana"]}
    with Memory(**service.options) as memory:
        stats = memory.stats()
    assert (stats.domains[0].memories, stats.episodes) == (None, None)


def test_respond_takes_an_sdks_own_object(memory):
    from pydantic import BaseModel

    class Call(BaseModel):
        type: str = "function_call"
        call_id: str = "c1"
        name: str = "memory_write"
        arguments: str = '{"content": "Likes tea."}'

    assert memory.respond("openai_responses", Call())["call_id"] == "c1"
    assert memory.stats().memories == 1
    assert all(tool["strict"] for tool in memory.provider_tools("openai_responses", strict=True))
