"""mempin.h through ctypes, so that no binding stands between the test and the core."""

import json
import os
from ctypes import CDLL, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

Json = dict[str, Any]

BUILD = Path(os.environ.get("MEMPIN_BUILD", Path(__file__).resolve().parents[2] / "build"))
LIBRARY = CDLL(str(BUILD / "libmempin.so"))


def declare(name: str, result: Any, *arguments: Any) -> Any:
    function = getattr(LIBRARY, f"mempin_{name}")
    function.restype, function.argtypes = result, arguments
    return function


client_new = declare("client_new", c_void_p, c_char_p, c_size_t, c_void_p)
client_free = declare("client_free", None, c_void_p)
queue_new = declare("queue_new", c_void_p)
queue_free = declare("queue_free", None, c_void_p)
submit = declare("submit", c_uint64, c_void_p, c_void_p, c_char_p, c_size_t)
wait = declare("wait", c_void_p, c_void_p, c_int)
event_json = declare("event_json", c_char_p, c_void_p)
event_free = declare("event_free", None, c_void_p)


class Client:
    def __init__(self, options: Json) -> None:
        text = json.dumps(options).encode()
        self.handle = client_new(text, len(text), None)
        assert self.handle, f"refused: {options}"
        self.queue = queue_new()

    def call(self, request: Json) -> Json:
        """The final event: {"result": ...} or {"error": ...}."""
        text = json.dumps(request).encode()
        assert submit(self.queue, self.handle, text, len(text))
        event = wait(self.queue, 120_000)
        assert event, "no answer"
        answer: Json = json.loads(event_json(event))
        event_free(event)
        return answer

    def close(self) -> None:
        self.call({"op": "close"})
        queue_free(self.queue)
        client_free(self.handle)
