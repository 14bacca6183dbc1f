"""What a final event may carry beside its result: docs/c-api.md."""

import atexit
import os
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from ._blocking import run
from ._client import Plan
from ._errors import MempinError
from ._warnings import warn_once


class _FollowUps:
    """They run one after another on a thread, which the process waits for at a normal exit."""

    def __init__(self) -> None:
        self._pending: dict[str, Plan[Any]] = {}
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        atexit.register(self._finish)

    def add(self, key: str, plan: Plan[Any]) -> None:
        with self._lock, suppress(RuntimeError):  # The interpreter is exiting.
            self._pending.setdefault(key, plan)
            if not self._thread:
                thread = threading.Thread(target=self._work, name="mempin", daemon=True)
                thread.start()
                self._thread = thread

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._pending:
                    self._thread = None
                    return
                key = next(iter(self._pending))
            try:
                run(self._pending[key])
            except MempinError as error:
                warn_once(error.message)
            with self._lock:
                del self._pending[key]

    def _finish(self) -> None:
        # An exception that nobody caught, such as Ctrl-C's, leaves `last_value`.
        if (thread := self._thread) and not hasattr(sys, "last_value"):
            thread.join()


@cache
def _follow_ups(_process: int) -> _FollowUps:
    return _FollowUps()


def handle_notices(
    notices: Mapping[str, Any], submit: Callable[[dict[str, Any]], Plan[Any]]
) -> None:
    if "warning" in notices:
        warn_once(notices["warning"])
    if follow_up := notices.get("follow_up"):
        _follow_ups(os.getpid()).add(follow_up["key"], submit(follow_up["request"]))
