import asyncio
import gc
import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from mempin import AsyncMemory, Memory
from python_support import PATIENCE, descriptors, finish, start


def test_threads_and_their_loops_share_a_memory(memory):
    async def burst(name):
        await asyncio.gather(*(memory.as_async().write(f"{name} {i}") for i in range(10)))

    def work(worker):
        for turn in range(3):
            memory.write(f"blocking {worker} {turn}")
            asyncio.run(burst(f"awaited {worker} {turn}"))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    assert memory.stats().memories == 6 * 3 * 11


def test_cancelling_a_task_ends_its_request_alone(service):
    service.hangs = True
    memory = AsyncMemory(**service.options)

    async def main():
        tasks = [asyncio.create_task(memory.search("tea")) for _ in range(2)]
        for _ in tasks:
            assert await asyncio.to_thread(service.arrived.acquire, timeout=PATIENCE)
        for task in tasks:
            assert not task.done()
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
            assert service.abandoned.acquire(timeout=PATIENCE)

    asyncio.run(main())


def test_calls_on_a_loop_take_no_thread_and_one_pipe():
    memory = AsyncMemory(path=":memory:")

    async def main():
        before = threading.active_count(), descriptors()
        tasks = [asyncio.create_task(memory.stats()) for _ in range(200)]
        await asyncio.sleep(0)
        assert threading.active_count() <= before[0]
        assert descriptors() <= before[1] + 2
        await asyncio.gather(*tasks)
        assert descriptors() <= before[1]

    asyncio.run(main())


def test_a_loop_that_closes_during_a_call_ends_it(service):
    service.hangs = True
    loop = asyncio.new_event_loop()
    loop.set_exception_handler(lambda *_: None)
    task = loop.create_task(AsyncMemory(**service.options).search("tea"))
    loop.run_until_complete(asyncio.sleep(0))
    assert service.arrived.acquire(timeout=PATIENCE)
    loop.close()
    del loop, task
    gc.collect()
    assert service.abandoned.acquire(timeout=PATIENCE)


def test_forgotten_memories_leak_no_descriptor(memory):
    memory.write("Likes tea.")
    before = descriptors()
    for _ in range(100):
        next(Memory().export())
        asyncio.run(AsyncMemory().stats())
    assert descriptors() <= before


@pytest.mark.parametrize(
    "call", ["memory.search('x')", "asyncio.run(memory.as_async().search('x'))"]
)
def test_ctrl_c_stops_a_call(service, call):
    service.hangs = True
    source = f"""
        import asyncio, json, sys, mempin
        memory = mempin.Memory(**json.loads(sys.argv[1]))
        try:
            {call}
        except KeyboardInterrupt:
            print("interrupted")
            sys.stdin.read()
    """
    process = start(source, json.dumps(service.options))
    assert service.arrived.acquire(timeout=PATIENCE)
    process.send_signal(signal.SIGINT)
    assert service.abandoned.acquire(timeout=PATIENCE)
    assert finish(process) == "interrupted"


def test_the_interpreter_exits_with_calls_in_flight(service):
    service.hangs = True
    source = """
        import asyncio, atexit, json, sys, threading, mempin
        hosted, local = mempin.Memory(**json.loads(sys.argv[1])), mempin.Memory()

        def search_for_ever():
            while True:
                local.search("x")

        for work in (
            lambda: hosted.search("x"),
            lambda: asyncio.run(hosted.as_async().search("x")),
            search_for_ever,
        ):
            threading.Thread(target=work, daemon=True).start()
        atexit.register(lambda: print(local.write("last words").stored))
        sys.stdin.read()
    """
    process = start(source, json.dumps(service.options))
    assert all(service.arrived.acquire(timeout=PATIENCE) for _ in range(2))
    assert finish(process) == "True"


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_multiprocessing(method):
    source = """
        import asyncio, multiprocessing, sys, mempin
        memory = mempin.Memory(domain="ana")

        def work(i):
            memory.write(f"blocking {i}")
            return asyncio.run(memory.as_async().write(f"awaited {i}"))

        if __name__ == "__main__":
            memory.write("before")
            with multiprocessing.get_context(sys.argv[1]).Pool(3) as pool:
                assert all(written.stored for written in pool.map(work, range(20)))
                try:
                    pool.apply(exec, ["import mempin; mempin.Memory().get('none')"])
                except mempin.NotFoundError:
                    memory.write("after")
            print(memory.stats().memories, memory.check().ok)
    """
    assert finish(start(source, method)) == "42 True"


def test_a_server_forks_its_workers_while_its_loop_has_a_call():
    source = """
        import asyncio, os, mempin
        memory = mempin.AsyncMemory(domain="ana")

        async def main():
            for worker in range(3):
                pending = asyncio.create_task(memory.write(f"parent {worker}"))
                await asyncio.sleep(0)
                if os.fork() == 0:
                    asyncio.run(memory.write(f"worker {worker}"))
                    os._exit(0)
                await pending
            print([os.wait()[1] for _ in range(3)], (await memory.stats()).memories)

        asyncio.run(main())
    """
    assert finish(start(source, PYTHONWARNINGS="ignore::DeprecationWarning")) == "[0, 0, 0] 6"


def test_running_out_of_descriptors_is_an_error_and_writes_nothing():
    source = """
        import resource, mempin
        memory = mempin.Memory(path=":memory:")
        memory.stats()
        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
        try:
            memory.write("x")
        except mempin.MempinError as error:
            resource.setrlimit(resource.RLIMIT_NOFILE, limits)
            print(error, memory.stats().memories)
    """
    assert finish(start(source)) == "the process has run out of file descriptors 0"
