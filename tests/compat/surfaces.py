"""Reads each public API off core/spec and the built product, as one promise to a line.

A name that ends in `?` may be left out. scripts/generate adds new lines to the snapshots in api/.
"""

import ctypes
import importlib
import inspect
import json
import pkgutil
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from results import errors, fields_in, results, unfinished_events

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = ROOT / "build"
sys.path.append(str(ROOT / "scripts/lib"))

from generator.spec import load  # noqa: E402

SPEC = load()
UNKNOWN = {"no_such_name": 1}
# Asking sends nothing.
SERVICE = {"api_key": "key-7f3a9c2e51", "base_url": "http://127.0.0.1:1", "url": "host=127.0.0.1"}
# What is inside these is promised with the tools and the operations, or by the asker.
NOT_OURS = {"inputSchema", "outputSchema", "input_schema", "args", "classes", "copy_in", "copy_out"}

Json = dict[str, Any]
Lines = Iterator[str]


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def c_functions() -> Lines:
    """Each export, with the types that the header gives it."""
    header = " ".join((ROOT / "core/include/mempin.h").read_text().split())
    for name in output("nm", "-Dj", "--defined-only", BUILD / "libmempin.so").split():
        found = re.search(rf"MEMPIN_API ([\w *]+\b{name}\(.*?\));", header)
        yield re.sub(r" ?(?<=[ *])\w+(?=[,)])", "", found[1]) if found else name


class Core:
    """The library's answers to one set of options. `refusal` is "" if it took them."""

    library = ctypes.CDLL(str(BUILD / "libmempin.so"))
    library.mempin_client_new.restype = library.mempin_client_ask.restype = ctypes.c_void_p
    library.mempin_event_json.restype = ctypes.c_char_p

    def __init__(self, options: Json) -> None:
        text, event = json.dumps(options).encode(), ctypes.c_void_p()
        made = self.library.mempin_client_new(text, ctypes.c_size_t(len(text)), ctypes.byref(event))
        self.client = ctypes.c_void_p(made)
        self.refusal = "" if made else self.read(event)["error"]["message"]

    def read(self, event: ctypes.c_void_p) -> Json:
        answer: Json = json.loads(self.library.mempin_event_json(event))
        self.library.mempin_event_free(event)
        return answer

    def ask(self, **question: object) -> Json:
        text = json.dumps(question).encode()
        event = self.library.mempin_client_ask(self.client, text, ctypes.c_size_t(len(text)))
        return self.read(ctypes.c_void_p(event))

    def error_of(self, **question: object) -> str:
        return str(self.ask(**question).get("error", {}).get("message", ""))


def choices(option: str) -> list[str]:
    return next(field.choices for field in SPEC.options.fields if field.name == option)


def words_of_library() -> set[str]:
    """Every name that it could know. The linker keeps "id" as the end of "room_id"."""
    words = re.findall(rb"[a-z_]{2,}(?=\0)", (BUILD / "libmempin.so").read_bytes())
    return {word[start:].decode() for word in words for start in range(len(word) - 1)}


def options() -> Lines:
    for field in SPEC.options.all_fields("core"):
        yield f"option {field.name}"
        yield from (f"option {field.name} = {choice}" for choice in field.choices)
    settings = SPEC.groups["EmbedderSettings"].all_fields("core")
    yield from (f"option embedder.{field.name}" for field in settings)


def operations() -> Lines:
    backends = {name: Core(SERVICE | {"backend": name}) for name in choices("backend")}
    for name, operation in SPEC.operations.items():
        yield from (f"operation {name}({f.name})" for f in operation.arguments.all_fields("core"))
        for backend, core in backends.items():
            if core.ask(ask="admit", op=name, args=UNKNOWN)["error"]["code"] != "unsupported":
                yield f"operation {name} on {backend}"


def asks() -> Lines:
    core = Core({})
    no_question = core.error_of(ask="?")
    words = words_of_library()
    return (f"ask {word}" for word in words if core.error_of(ask=word) != no_question)


def fields_of(schema: Json, within: str) -> Lines:
    if "items" in schema:
        yield from fields_of(schema["items"], f"{within}[]")
    for name, part in schema.get("properties", {}).items():
        yield f"{within}.{name}"
        yield from fields_of(part, f"{within}.{name}")


def tools() -> Lines:
    for toolset in choices("toolset"):
        pin = {} if toolset == "memory" else {"domain": "ana"}
        names = list(Core(pin | {"toolset": toolset}).ask(ask="classes")["result"]["classes"])
        core = Core(pin | {"toolset": toolset, "tools": names})
        for tool in core.ask(ask="tools")["result"]["tools"]:
            name, schema = f"tool {toolset}/{tool['name']}", tool["inputSchema"]
            yield name
            yield from fields_of(tool["outputSchema"], f"{name}()")
            for argument in schema.get("properties", {}):
                yield f"{name}({argument}{'' if argument in schema.get('required', []) else '?'})"


def variables(binary: str) -> Lines:
    """Those of the environment that belong to mempin or to a service."""
    pattern = rb"(?:MEMPIN|MNEMOVERSE|PAST|SUPERMEMORY)_\w*(?:KEY|URL|HOST|PATH|MODEL)(?=\0)"
    for name in re.findall(pattern, (BUILD / binary).read_bytes()):
        yield f"variable {name.decode()}"


def core() -> Lines:
    yield from variables("libmempin.so")
    yield from (f"error {code}" for group in SPEC.errors.values() for code in group.codes)
    for lines in (c_functions(), options(), operations(), asks(), tools()):
        yield from lines


def answers() -> Lines:
    """The fields of what each question is answered with. Some hold a standard's own shapes."""
    call = {"type": "tool_use", "id": "call_1", "name": "memory_read", "input": {"query": "tea"}}
    provider = {"format": "anthropic", "call": call}
    write = {"tool": "memory_write", "args": {"content": "Likes tea.", "domain": "xroom:room_1"}}
    result = {"content": [{"type": "text", "text": "Likes tea."}]}
    hosted = SERVICE | {"backend": "mnemoverse"}
    prompted = {"toolset": "supermemory", "domain": "ana"}
    prompt = Core(prompted).ask(ask="prompts")["result"]["prompts"][0]["name"]
    questions: list[tuple[str, Json, Json]] = [
        ("admit", {}, {"op": "stats", "args": {}}),
        ("admit_domain", {}, {"domain": "ana"}),
        ("approval", {}, write),
        ("classes", {}, {}),
        ("client", {"account": "acme", "domain": "ana"}, {}),
        ("copy", {"path": str(HERE / "format-1/memory.db")}, {"to": hosted}),
        ("effect", {}, {"tool": "memory_write"}),
        ("has_profile", {}, {}),
        ("instructions", {}, {}),
        ("needs_approval", {}, write),
        ("prompt", prompted, {"name": prompt}),
        ("prompts", prompted, {}),
        ("provider_call", {}, provider),
        ("provider_message", {}, provider | {"result": result}),
        ("provider_tools", {}, {"format": "anthropic"}),
        ("service", hosted, {}),
        ("tools", {}, {}),
    ]
    for name, given, question in questions:
        yield f"ask {name}"
        answer = Core(given).ask(ask=name, **question)["result"]
        yield from (f"ask {name}: {path}" for path in fields_in(answer, NOT_OURS))


def events() -> Lines:
    for lines in (answers(), errors(), unfinished_events()):
        yield from lines


def program() -> Lines:
    overview = output(BUILD / "mempin", "--help")
    general = set(re.findall(r"^  (--[\w-]+)", overview, re.MULTILINE))
    yield from (f"flag {flag}" for flag in general)
    for command in re.findall(r"^  ([a-z]+(?: [a-z]+)?) ", overview, re.MULTILINE):
        yield f"command {command}"
        page = output(BUILD / "mempin", *command.split(), "--help")
        own = set(re.findall(r"^  (--[\w-]+)", page, re.MULTILINE)) - general
        yield from (f"command {command} {flag}" for flag in own)
    yield from output(BUILD / "tests/compat_tables").splitlines()
    yield from variables("mempin")


def python_arguments(name: str, function: Callable[..., object]) -> Lines:
    given = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, parameter in enumerate(given):
        stars = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**"}.get(parameter.kind.name)
        position = f"{place}: " if parameter.kind < parameter.VAR_POSITIONAL else ""
        optional = "?" if parameter.default is not parameter.empty else ""
        yield f"{name}({stars or position}{parameter.name}{optional})"


def python_class(name: str, kind: type) -> Lines:
    ours = [base for base in kind.__mro__ if base.__module__.startswith("mempin")]
    exported = importlib.import_module("mempin").__all__
    bases = [b for b in kind.__mro__[1:-1] if b not in ours or b.__name__ in exported]
    yield from (f"{name} < {b.__name__}" for b in bases if not b.__name__.startswith("_"))
    for member in {m for base in ours for m in [*vars(base), *inspect.get_annotations(base)]}:
        value = getattr(kind, member, None)
        if not member.startswith("_") or (member.endswith("__") and inspect.isfunction(value)):
            yield f"{name}.{member}"
            if inspect.isfunction(value) and (member == "__init__" or member[0] != "_"):
                yield from python_arguments(f"{name}.{member}", value)


def python() -> Lines:
    package = importlib.import_module("mempin")
    inner = [f"mempin.{m.name}" for m in pkgutil.iter_modules(package.__path__) if m.name[0] != "_"]
    for module in [package, *map(importlib.import_module, inner)]:
        for export in module.__all__:
            name, value = f"{module.__name__}.{export}", getattr(module, export)
            yield name
            if inspect.isclass(value):
                yield from python_class(name, value)
            elif inspect.isfunction(value):
                yield from python_arguments(name, value)


def node() -> Lines:
    yield from output("node", HERE / "surface.mjs").splitlines()


def ruby() -> Lines:
    yield from output("ruby", "-Ibindings/ruby/test/stand_ins", HERE / "surface.rb").splitlines()


SURFACES = {
    surface.__name__: surface for surface in (core, results, events, program, node, python, ruby)
}


def snapshot_of(name: str) -> Path:
    return HERE / "api" / f"{name}.txt"


def broken(promised: set[str], found: set[str]) -> list[str]:
    """An argument may become optional, but not required."""
    return sorted(promised - found - {line.replace("?", "") for line in found})


if __name__ == "__main__":
    for name, surface in SURFACES.items():
        found, path = set(surface()), snapshot_of(name)
        # A broken promise stays, so that taking it back is an edit that someone makes on purpose.
        kept = broken(set(path.read_text().splitlines()), found) if path.exists() else []
        path.write_text("".join(f"{line}\n" for line in sorted({*found, *kept})))
        for line in kept:
            print(f"{path.name} still promises: {line}")
