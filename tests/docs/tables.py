"""Writes the manual's tables that only the built core can tell: its tools, its flags, and what each
backend supports. Run it through scripts/generate. Asking the core opens and sends nothing.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterable
from typing import Any

from manual import ROOT
from mempin._native import lib
from mempin._queue import take

sys.path.append(str(ROOT / "scripts/lib"))

from generator.manual import refreshed, spec, table
from generator.spec import Field

Json = dict[str, Any]

# Enough to make a client of any backend, and never used.
SETTINGS = {
    "backend": "local",
    "path": ":memory:",
    "url": "host=/nonexistent",
    "api_key": "a-key-for-nothing",
    "base_url": "http://127.0.0.1",
}


def ask(options: Json, topic: str = "classes", **question: object) -> Json:
    """The result, or else the error that refuses the options or the question."""
    client, event = lib.mempin_client_new(json.dumps(SETTINGS | options).encode())
    if client is not None:
        event = lib.mempin_client_ask(client, json.dumps({"ask": topic, **question}).encode())
        lib.mempin_client_free(client)
    answer: Json = take(event)[1]
    return answer


def choices(option: str) -> list[str]:
    return next(field.choices for field in spec.options.fields if field.name == option)


def ticked(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def catalog() -> Iterable[tuple[str, str, bool, Json]]:
    """Each tool's toolset, its class, whether `all` has it, and its definition."""
    for toolset in choices("toolset"):
        chosen: Json = {"toolset": toolset}
        if "classes" not in ask(chosen):
            chosen["domain"] = "ana"
        classes = ask(chosen)["classes"]
        usual = {tool["name"] for tool in ask(chosen, "tools")["tools"]}
        every = {
            tool["name"]: tool for tool in ask(chosen | {"tools": [*classes]}, "tools")["tools"]
        }
        for name, kind in classes.items():
            yield toolset, kind, name in usual, every[name]


def tools() -> str:
    body = [
        [f"`{toolset}`", f"`{tool['name']}`", kind, "yes" if usual else "", tool["description"]]
        for toolset, kind, usual, tool in catalog()
    ]
    return table(["Toolset", "Tool", "Class", "In `all`", "What the model is told"], body)


def shape(schema: Json) -> str:
    if "enum" in schema:
        return ticked(schema["enum"])
    kind = f"{schema['items']['type']}s" if "items" in schema else str(schema["type"])
    if "maxItems" in schema:
        return f"up to {schema['maxItems']:,} {kind}"
    return f"{kind}, up to {schema['maxLength']:,}" if "maxLength" in schema else kind


def arguments() -> str:
    body = []
    for *_about, tool in catalog():
        schema = tool["inputSchema"]
        for place, (name, field) in enumerate(schema["properties"].items()):
            mark = "" if name in schema.get("required", []) else "?"
            first = "" if place else f"`{tool['name']}`"
            body.append([first, f"`{name}`{mark}", shape(field), field["description"]])
    return table(["Tool", "Argument", "Takes", "What the model is told"], body)


def is_supported(backend: str, operation: str, argument: Field | None = None, **pin: str) -> bool:
    """What the backend lacks is refused before its value is looked at."""
    required = [f for f in spec.operations[operation].arguments.all_fields() if f.required]
    args = {field.name: "x" for field in [*required, *([argument] if argument else [])]}
    answer = ask({"backend": backend, **pin}, "admit", op=operation, args=args)
    return answer.get("code") != "unsupported"


def support(backend: str, operation: str) -> str:
    def has(**pin: str) -> bool:
        return is_supported(backend, operation, None, **pin)

    if has(domain="ana"):
        return "yes"
    if has(domain="xroom:room_1"):
        return "with no pin, or a room's"
    return "with no pin" if has() else ""


def backends() -> str:
    """Operations that every backend treats alike share a row, and so do arguments."""
    names = choices("backend")
    alike: dict[tuple[str, ...], list[str]] = {}
    for operation in spec.operations.values():
        if not operation.own_step:  # What a copy carries is in copy.md.
            cells = tuple(support(name, operation.name) for name in names)
            alike.setdefault(cells, []).append(operation.name)
    body = [[ticked(group), *cells] for cells, group in alike.items()]

    for name, operation in spec.operations.items():
        alike = {}
        for argument in operation.arguments.all_fields():
            cells = tuple("yes" if is_supported(each, name, argument) else "" for each in names)
            if argument.needs and cells != tuple(
                "yes" * is_supported(each, name) for each in names
            ):
                alike.setdefault(cells, []).append(argument.name)
        body += [[f"`{name}` with {ticked(group)}", *cells] for cells, group in alike.items()]

    for cap in ("max_memories", "max_bytes"):
        counts = ["classes" in ask({"backend": name, cap: 1}) for name in names]
        body.append([f"The option `{cap}`", *("yes" if can else "" for can in counts)])
    return table(["", *(f"`{name}`" for name in names)], body)


def flags() -> str:
    """The options that every command takes, as the program's help words them."""
    text = subprocess.check_output([ROOT / "build/mempin", "--help"], text=True)
    found = re.findall(r"^  (--[a-z-]+(?: [A-Z,]+)?) +(.*)$", text, re.MULTILINE)
    return table(["Option", "Does"], [[f"`{flag}`", words] for flag, words in found])


WRITERS = {writer.__name__: writer for writer in (tools, arguments, backends, flags)}
PAGES = ("docs/tools.md", "docs/backends.md", "docs/cli.md")


def current(page: str) -> str:
    return refreshed(page, WRITERS)


if __name__ == "__main__":
    for page in PAGES:
        (ROOT / page).write_text(current(page), encoding="utf-8")
