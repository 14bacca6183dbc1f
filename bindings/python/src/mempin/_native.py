"""The functions of mempin.h as `lib`: from the SWIG extension, or else through cffi."""

import os
import re
import sys
from importlib import import_module
from typing import Any


class _Cffi:
    """Opens the same library, and gives its values the shapes that swig/mempin.i does."""

    def __init__(self) -> None:
        folder = next(iter(import_module("_mempin").__path__))
        with open(os.path.join(folder, "mempin.h"), encoding="utf-8") as header:
            declarations = re.sub(r'(?m)^(#.*|extern "C" \{|\}|MEMPIN_API)', "", header.read())
        self._ffi = import_module("cffi").FFI()
        self._ffi.cdef(declarations)
        self._library = self._ffi.dlopen(os.path.join(folder, "libmempin.so.0"))

    def __getattr__(self, name: str) -> Any:
        function, ffi = getattr(self._library, name), self._ffi
        gives_text = ffi.typeof(function).result is ffi.typeof("char *")

        def call(*given: Any) -> Any:
            arguments: list[Any] = []
            for value in given:
                arguments += (value, len(value)) if isinstance(value, bytes) else (value,)
            result = function(*arguments)
            if gives_text:
                return ffi.string(result).decode(errors="surrogateescape")
            return None if result == ffi.NULL else result

        setattr(self, name, call)
        return call

    def mempin_client_new(self, options: bytes) -> tuple[Any, Any]:
        refusal = self._ffi.new("mempin_event **")
        client = self._library.mempin_client_new(options, len(options), refusal)
        return client or None, refusal[0] or None


def _load() -> tuple[str, Any]:
    wanted = os.environ.get("MEMPIN_LOADER", "")
    if wanted not in ("", "swig", "cffi"):
        raise ImportError("MEMPIN_LOADER must be swig or cffi")
    has_stable_abi = sys.implementation.name == "cpython" and "t" not in sys.abiflags
    if wanted == "swig" or (not wanted and has_stable_abi):
        try:
            return "swig", import_module("_mempin._swig")
        except ImportError:
            if wanted:
                raise
    try:
        return "cffi", _Cffi()
    except (ImportError, OSError) as error:
        raise ImportError(f"mempin cannot load its native library: {error}") from error


loader, lib = _load()
