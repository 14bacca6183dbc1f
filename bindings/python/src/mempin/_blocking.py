"""Runs a plan on the calling thread. The wait is Python's own poll, so a signal ends it."""

import select
from collections.abc import Awaitable, Coroutine
from functools import partial
from typing import Any, TypeVar

from ._client import Callback, Plan, Request
from ._errors import InvalidInputError
from ._models import Attempt
from ._queue import FINAL, Event, Queue

T = TypeVar("T")


def _next_event(queue: Queue) -> Event:
    while (taken := queue.next()) is None:
        # Asked for each time, since the descriptor does not survive a fork.
        poller = select.poll()
        poller.register(queue.fileno(), select.POLLIN)
        poller.poll()
    return taken[1]


def _exchange(request: Request) -> Event:
    queue = Queue()
    attempt = None
    try:
        queue.fileno()  # With none left, fail before anything is written.
        call = queue.submit(request.client.handle, request.json)
        while (event := _next_event(queue))[0] not in FINAL:
            if attempt:
                attempt.stop()
            if function := request.functions.get(event[0]):
                attempt = Attempt(function, event[1], partial(queue.feed, call))
                attempt.start()
            elif answer := run(request.handlers[event[0]](event[1])):
                queue.feed(call, answer)
        return event
    finally:
        if attempt:
            attempt.stop()
        queue.close()


def _invoke(callback: Callback) -> object:
    outcome = callback.function(callback.argument)
    if isinstance(outcome, Awaitable):
        if isinstance(outcome, Coroutine):
            outcome.close()
        message = f"a blocking call cannot await `{callback.name}`; use AsyncMemory"
        raise InvalidInputError("invalid_option", message)
    return outcome


def run(plan: Plan[T]) -> T:
    resume: Any = plan.send
    outcome: object = None
    while True:
        try:
            step = resume(outcome)
        except StopIteration as stop:
            result: T = stop.value
            return result
        try:
            outcome = _exchange(step) if isinstance(step, Request) else _invoke(step)
            resume = plan.send
        except Exception as error:
            resume, outcome = plan.throw, error
