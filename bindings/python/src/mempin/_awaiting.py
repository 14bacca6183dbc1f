"""Runs a plan on the running asyncio loop, which watches one descriptor for all of its calls."""

import asyncio
import os
from collections import deque
from collections.abc import Awaitable
from functools import partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from ._client import Callback, Plan, Request
from ._models import Attempt
from ._queue import FINAL, Event, Queue

T = TypeVar("T")


class _Inbox:
    """One call's events. asyncio.Queue would raise if collected after its loop has closed."""

    def __init__(self) -> None:
        self._events: deque[Event] = deque()
        self._arrival: asyncio.Future[None] | None = None

    def put(self, event: Event) -> None:
        self._events.append(event)
        if self._arrival and not self._arrival.done():
            self._arrival.set_result(None)

    async def get(self) -> Event:
        if not self._events:
            self._arrival = asyncio.get_running_loop().create_future()
            await self._arrival
        return self._events.popleft()


class _Dispatcher:
    """A loop's queue. It lasts only while calls are in flight, so an idle loop holds nothing."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop, self._process = loop, os.getpid()
        self._inboxes: dict[int, _Inbox] = {}
        self._queue = Queue()
        self._descriptor = self._queue.fileno()
        loop.add_reader(self._descriptor, self._drain)

    def _drain(self) -> None:
        while taken := self._queue.next():
            call, event = taken
            if call in self._inboxes:
                self._inboxes[call].put(event)

    def _retire(self) -> None:
        _dispatchers.pop((self._process, id(self._loop)), None)
        # In a forked child, the loop's selector is still the parent's.
        if self._process == os.getpid() and not self._loop.is_closed():
            self._loop.remove_reader(self._descriptor)
        self._queue.close()

    async def exchange(self, request: Request) -> Event:
        call, attempt = 0, None
        try:
            call = self._queue.submit(request.client.handle, request.json)
            inbox = self._inboxes[call] = _Inbox()
            while (event := await inbox.get())[0] not in FINAL:
                if attempt:
                    attempt.stop()
                if function := request.functions.get(event[0]):
                    attempt = Attempt(
                        function, event[1], partial(self._queue.feed, call), self._loop
                    )
                    attempt.start()
                elif answer := await run(request.handlers[event[0]](event[1])):
                    self._queue.feed(call, answer)
            return event
        except BaseException:
            self._queue.cancel(call)
            raise
        finally:
            if attempt:
                attempt.stop()
            self._inboxes.pop(call, None)
            if not self._inboxes:
                self._retire()


# Weak, so that a loop that is dropped in the middle of a call takes its queue with it.
_dispatchers: WeakValueDictionary[tuple[int, int], _Dispatcher] = WeakValueDictionary()


async def _exchange(request: Request) -> Event:
    loop = asyncio.get_running_loop()
    key = os.getpid(), id(loop)
    if (dispatcher := _dispatchers.get(key)) is None:
        dispatcher = _dispatchers[key] = _Dispatcher(loop)
    return await dispatcher.exchange(request)


async def _invoke(callback: Callback) -> object:
    outcome = callback.function(callback.argument)
    return await outcome if isinstance(outcome, Awaitable) else outcome


async def run(plan: Plan[T]) -> T:
    resume: Any = plan.send
    outcome: object = None
    while True:
        try:
            step = resume(outcome)
        except StopIteration as stop:
            result: T = stop.value
            return result
        try:
            outcome = await (_exchange(step) if isinstance(step, Request) else _invoke(step))
            resume = plan.send
        except Exception as error:
            resume, outcome = plan.throw, error
