"""What a final event may carry beside its result: docs/c-api.md."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any

from ._blocking import run
from ._client import Plan
from ._errors import MempinError
from ._warnings import warn_once


@cache
def _background(process: int) -> tuple[ThreadPoolExecutor, set[str]]:
    """Python waits for its thread at exit. A fork's child gets one of its own."""
    return ThreadPoolExecutor(1, f"mempin-{process}"), set()


def heed(notices: Mapping[str, Any], submit: Callable[[dict[str, Any]], Plan[Any]]) -> None:
    if "warning" in notices:
        warn_once(notices["warning"])
    executor, pending = _background(os.getpid())
    if not (follow_up := notices.get("follow_up")) or follow_up["key"] in pending:
        return

    def work() -> None:
        try:
            run(submit(follow_up["request"]))
        except MempinError as error:
            warn_once(error.message)
        finally:
            pending.discard(follow_up["key"])

    pending.add(follow_up["key"])
    with suppress(RuntimeError):  # The interpreter is exiting.
        executor.submit(work)
