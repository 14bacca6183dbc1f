"""The conformance adapter for the Python package. ../README.md gives the protocol.

python adapter.py BUILD_FOLDER swig|cffi sync|async
"""

import asyncio
import inspect
import json
import os
import sys
import traceback
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any
from unittest.mock import patch

build_folder, os.environ["MEMPIN_LOADER"], style = sys.argv[1:]
sys.path.insert(0, os.path.join(build_folder, "python"))

from mempin import AsyncMemory, Memory, MempinError, Result  # noqa: E402
from mempin._client import Callback, Client, Plan  # noqa: E402

Fields = dict[str, Any]
memories: dict[str, Memory | AsyncMemory] = {}


class Previewed(Exception):
    """Holds a request that is not to be sent."""


class PreviewingClient(Client):
    """The package has no `fetch` option, so this takes the core's requests from inside it."""

    def __init__(self, options: Fields) -> None:
        super().__init__(options | {"fetch": True})
        self.handlers["http"] = self._hold

    def _hold(self, request: Fields) -> Plan[None]:
        def stop(_: object) -> None:
            raise Previewed({key: request.get(key) for key in ("method", "url", "body")})

        yield Callback("fetch", stop, None)


def apply(function: Callable[..., Any], given: Any, code: str) -> Any:
    """A keyword that is unknown or missing is a TypeError in Python, before the core sees it."""
    parameters = inspect.signature(function).parameters.values()
    required = {each.name: None for each in parameters if each.default is each.empty}
    try:
        inspect.signature(function).bind(**required | given)
    except TypeError as error:
        raise MempinError(code, str(error).replace("'", "`")) from None
    return function(**required | given)


async def settle(outcome: Any) -> Any:
    if inspect.isawaitable(outcome):
        outcome = await outcome
    if isinstance(outcome, AsyncIterator):
        outcome = iter([record async for record in outcome])
    if isinstance(outcome, Iterator):
        return {"items": [record.to_dict() for record in outcome], "next_cursor": None}
    return outcome.to_dict() if isinstance(outcome, Result) else {}


def make(name: str, options: Fields) -> Fields:
    memory = apply(AsyncMemory if style == "async" else Memory, options, "invalid_option")
    memories[name] = memory
    return {"result": {}, "shown": repr([memory, vars(memory), memory.tools])}


def ask(memory: Memory | AsyncMemory, question: Fields) -> Fields:
    if question["ask"] == "instructions":
        return {"instructions": memory.instructions}
    if question["ask"] == "needs_approval":
        return {"needs_approval": memory.needs_approval(question["tool"], question.get("args"))}
    return {
        "tools": [tool.to_dict() for tool in memory.tools],
        "may_need_approval": [tool.name for tool in memory.tools if tool.may_need_approval],
    }


def call(memory: Any, request: Fields) -> Any:
    if "tool" in request:
        return memory.call(request["tool"], request.get("args"), approved=request.get("approved"))
    method = getattr(memory, "import_" if request["op"] == "import" else request["op"])
    return apply(method, request.get("args", {}), "invalid_argument")


async def obey(verb: str, name: str, value: Any) -> Fields:
    match verb:
        case "env" if value is None:
            del os.environ[name]
        case "env":
            os.environ[name] = value
        case "open":
            return make(name, value)
        case "preview":
            with patch("mempin._options.Client", PreviewingClient):
                return make(name, value)
        case "ask":
            return {"result": ask(memories[name], value)}
        case "call":
            return {"result": await settle(call(memories[name], value))}
        case "free":
            await settle(memories.pop(name).close())
    return {"result": {}}


async def main() -> None:
    for line in sys.stdin:
        verb, name, text = line.split(" ", 2)
        try:
            answer = await obey(verb, name, json.loads(text))
        except Previewed as preview:
            answer = {"result": preview.args[0]}
        except MempinError as error:
            answer = {
                "error": vars(error),
                "shown": [repr(error), *traceback.format_exception(error)],
            }
        print(json.dumps(answer), flush=True)


asyncio.run(main())
