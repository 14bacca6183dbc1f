"""Writes the manual's generated tables. Run it through scripts/docs.

Everything is asked of the built core through mempin.h, which opens and sends nothing to answer.
Tools describe themselves. Options and operations do so in their refusals: an unknown key is
answered with the known ones, and a wrong value with what is wanted.
"""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from manual import ROOT, quoted, read, rows, section
from mempin._native import lib
from mempin._queue import take

Json = dict[str, Any]

GENERATED = re.compile(r"(<!-- scripts/docs writes: (\w+) -->\n\n)(.*?)(\n<!-- end -->)", re.S)
# Enough to make a client of any backend, and never used.
SETTINGS = {
    "backend": "local",
    "path": ":memory:",
    "url": "host=/nonexistent",
    "api_key": "a-key-for-nothing",
    "base_url": "http://127.0.0.1",
}
UNKNOWN = {"no_such_key": True}


def ask(options: Json, topic: str = "classes", **question: object) -> Json:
    """The result, or else the error that refuses the options or the question."""
    client, event = lib.mempin_client_new(json.dumps(SETTINGS | options).encode())
    if client is not None:
        event = lib.mempin_client_ask(client, json.dumps({"ask": topic, **question}).encode())
        lib.mempin_client_free(client)
    answer: Json = take(event)[1]
    return answer


def known_keys(refusal: Json) -> list[str]:
    return quoted(refusal["message"].partition("; use ")[2])


def choices(option: str) -> list[str]:
    message: str = ask({option: "?"})["message"]
    return message.split("must be one of: ")[1].split(", ")


def ticked(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def table(heading: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    first, *rest = [f"| {' | '.join(row)} |".replace("  |", " |") for row in [heading, *body]]
    return "\n".join([first, "|---" * len(heading) + "|", *rest, ""])


def takes(option: str) -> str:
    def problem(value: object) -> str:
        refusal = ask({"backend": "supermemory", option: value})
        return str(refusal.get("message", "")).removeprefix(f"`{option}` ")

    if problem("?").startswith("must be one of"):
        return ticked(choices(option))
    if option == "api_key":  # Anything else counts as a key gone missing.
        return "a string"
    wanted = problem(0.5)
    assert wanted.startswith("must be "), f"the refusal of `{option}` does not say what it takes"
    wanted = re.split("[;:]", wanted.removeprefix("must be "))[0]
    if limit := re.match(r"is over the limit of (\d+ \w+)", problem("x" * 5000)):
        wanted += f", up to {limit[1]}"
    return re.sub(r"\d{4,}", lambda number: f"{int(number[0]):,}", wanted)


def options(old: str) -> str:
    """The order, the defaults and the meanings are the page's own, and are kept."""
    written = {row[0].strip("`"): row[2:] for row in rows(old)}
    names = known_keys(ask(UNKNOWN))
    order = [name for name in dict.fromkeys([*written, *names]) if name in names]
    body = [[f"`{name}`", takes(name), *written.get(name, ["", ""])] for name in order]
    return table(["Option", "Takes", "Default", "Meaning"], body)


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


def tools(_: str) -> str:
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


def arguments(_: str) -> str:
    body = []
    for *_about, tool in catalog():
        schema = tool["inputSchema"]
        for place, (name, field) in enumerate(schema["properties"].items()):
            mark = "" if name in schema.get("required", []) else "?"
            first = "" if place else f"`{tool['name']}`"
            body.append([first, f"`{name}`{mark}", shape(field), field["description"]])
    return table(["Tool", "Argument", "Takes", "What the model is told"], body)


def operations() -> list[str]:
    listed = rows(section("docs/operations.md", "The operations"))
    return [name for row in listed for name in quoted(row[0]) if name != "close"]


def probe(backend: str, operation: str, **pin: str) -> Json:
    return ask({"backend": backend, **pin}, "admit", op=operation, args=UNKNOWN)


def support(backend: str, operation: str) -> str:
    def has(**pin: str) -> bool:
        return bool(probe(backend, operation, **pin)["code"] != "unsupported")

    if has(domain="ana"):
        return "yes"
    if has(domain="xroom:room_1"):
        return "with no pin, or a room's"
    return "with no pin" if has() else ""


def backends(_: str) -> str:
    """Operations that every backend treats alike share a row, and so do arguments."""
    names = choices("backend")
    alike: dict[tuple[str, ...], list[str]] = {}
    for operation in operations():
        if operation not in ("copy_out", "copy_in"):  # What they carry is in copy.md.
            alike.setdefault(tuple(support(name, operation) for name in names), []).append(
                operation
            )
    body = [[ticked(group), *cells] for cells, group in alike.items()]

    for operation in operations():
        taken = {n: known_keys(probe(n, operation)) for n in names if support(n, operation)}
        alike = {}
        for argument in dict.fromkeys(key for keys in taken.values() for key in keys):
            if not all(argument in keys for keys in taken.values()):
                cells = tuple("yes" if argument in taken.get(name, []) else "" for name in names)
                alike.setdefault(cells, []).append(argument)
        body += [[f"`{operation}` with {ticked(group)}", *cells] for cells, group in alike.items()]

    counts = ["classes" in ask({"backend": name, "max_memories": 1}) for name in names]
    body.append(["The option `max_memories`", *("yes" if can else "" for can in counts)])
    return table(["", *(f"`{name}`" for name in names)], body)


WRITERS: dict[str, Callable[[str], str]] = {
    writer.__name__: writer for writer in (options, tools, arguments, backends)
}
PAGES = ("docs/options.md", "docs/tools.md", "docs/backends.md")


def refreshed(page: str) -> str:
    return GENERATED.sub(lambda part: part[1] + WRITERS[part[2]](part[3]) + part[4], read(page))


if __name__ == "__main__":
    for page in PAGES:
        (ROOT / page).write_text(refreshed(page), encoding="utf-8")
