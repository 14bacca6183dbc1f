"""Reads files of cases, and rejects whatever the format does not define."""

import json
from dataclasses import dataclass
from pathlib import Path

from .patterns import ABSENT, KINDS, PLACEHOLDER, Json, Values, brief, fill, strings_in
from .schema import violations

KEY = "test-key-7f3a91c2e5b8"
SURROUNDINGS = {"mock", "closed", "dir"}


class Invalid(Exception):
    """A case that cannot be judged."""


def _record(*required: str, **properties: Json) -> Json:
    shape = {"type": "object", "properties": properties, "required": required}
    return shape | {"additionalProperties": False}


def _list_of(items: Json) -> Json:
    return {"type": "array", "items": items}


def _map_of(items: Json) -> Json:
    return {"type": "object", "additionalProperties": items}


TEXT, INTEGER, FLAG = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}
OBJECT = _map_of({})
WORDING = {"says": _list_of(TEXT), "lacks": _list_of(TEXT)}
REPLY = _record(status=INTEGER, headers=_map_of(TEXT), json={}, text=TEXT)
EXCHANGE = _record(
    "request",
    "reply",
    request=TEXT,
    body={},
    headers=_map_of(TEXT),
    reply={"anyOf": [REPLY, {"enum": ["drop", "hang"]}]},
    after_ms=INTEGER,
    times=INTEGER,
)
STEP = _record(
    op=TEXT,
    tool=TEXT,
    ask={"enum": ["tools", "instructions", "needs_approval"]},
    args={},
    approved=FLAG,
    client=TEXT,
    http=_list_of(EXCHANGE),
    result=OBJECT,
    error={"anyOf": [TEXT, OBJECT]},
    **WORDING,
)
CASE = _record(
    "name",
    name=TEXT,
    options=OBJECT,
    clients=_map_of(OBJECT),
    env=_map_of(TEXT),
    preview=FLAG,
    refused=TEXT,
    steps=_list_of(STEP),
    **WORDING,
)
ROWS = {"type": "object", "properties": {"each": _list_of(OBJECT)}}
FILE = _record(
    "format", "cases", format={"enum": [1]}, options=OBJECT, values=OBJECT, cases=_list_of(ROWS)
)


@dataclass(frozen=True)
class Case:
    name: str
    clients: dict[str, Values]
    env: dict[str, str]
    preview: bool
    refusal: Values | None
    steps: list[Values]


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise Invalid(problem)


def _check_shape(schema: Json, value: Json, where: str) -> None:
    for problem in violations(schema, value, where):
        raise Invalid(problem)


def _check_placeholders(value: Json) -> None:
    slots = {slot for text in strings_in(value) for slot in PLACEHOLDER.findall(text)}
    known = {*KINDS, *SURROUNDINGS, "absent"}
    bindings = {slot for slot in slots if slot.partition("=")[2] in KINDS}
    names = {slot.partition("=")[0] for slot in bindings}
    _require(not names & known, f"the names {sorted(names & known)} are reserved")
    unknown = slots - known - bindings - names
    _require(not unknown, f"unknown placeholders: {sorted(unknown)}")


def _check_step(step: Values, clients: dict[str, Values]) -> None:
    actions = step.keys() & {"op", "tool", "ask"}
    is_about_tool = step.get("ask") == "needs_approval"
    _require(
        actions == {"ask", "tool"} if is_about_tool else len(actions) == 1,
        "a step needs one of `op`, `tool` and `ask`",
    )
    _require(not {"result", "error"} <= step.keys(), "a step has both `result` and `error`")
    _require("approved" not in step or actions == {"tool"}, "only a tool call is `approved`")
    _require("client" not in step or step["client"] in clients, "a step names an unknown client")
    if actions == {"tool"}:
        _require(isinstance(step.get("error", ""), str), "a tool's `error` is a code")
    for exchange in step.get("http", []):
        _require(exchange.get("times", 1) > 0, "`times` must be positive")
        reply = set(exchange["reply"])
        _require(not {"json", "text"} <= reply, "a reply has both `json` and `text`")


def _build(given: Values, defaults: Values, label: str) -> Case:
    _check_shape(CASE, given, "the case")
    shared = defaults | given.get("options", {})
    clients = {
        name: {key: value for key, value in (shared | own).items() if value != ABSENT}
        for name, own in (given.get("clients") or {"main": {}}).items()
    }
    steps = given.get("steps", [])
    wording = {key: given[key] for key in WORDING if key in given}
    _check_placeholders([given, clients])
    _require(bool(steps) != ("refused" in given), "a case needs either `steps` or `refused`")
    _require(not (wording and steps), "`says` and `lacks` belong in a step")
    _require(all(name.isidentifier() for name in clients), "a client's name must be one word")
    for step in steps:
        _check_step(step, clients)
    refusal = None if steps else {"error": given["refused"], **wording}
    env, preview = given.get("env", {}), given.get("preview", False)
    sets_fetch = any("fetch" in options for options in clients.values())
    _require(not (sets_fetch and steps), "`fetch` is the adapter's to set")
    return Case(given["name"] + label, clients, env, preview, refusal, steps)


def parse(file: Json) -> list[Case]:
    _check_shape(FILE, file, "the file")
    cases = []
    for template in file["cases"]:
        rows = template.get("each", [{}])
        given = {key: value for key, value in template.items() if key != "each"}
        try:
            _require(rows, "`each` is empty")
            for number, row in enumerate(rows, 1):
                shared = {"key": KEY} | file.get("values", {})
                values = shared | fill(row, shared)
                clashes = values.keys() & {*KINDS, *SURROUNDINGS, "absent"}
                _require(not clashes, f"the names {sorted(clashes)} are reserved")
                filled, defaults = fill([given, file.get("options", {})], values)
                cases.append(_build(filled, defaults, f" #{number}" if row else ""))
        except (Invalid, RecursionError) as problem:
            raise Invalid(f"{brief(template.get('name'))}: {problem}") from None
    _require(cases, "the file has no case")
    _require(len({case.name for case in cases}) == len(cases), "two cases have one name")
    return cases


def _without_doubles(pairs: list[tuple[str, Json]]) -> Values:
    _require(len(dict(pairs)) == len(pairs), f"a key is given twice in {brief(dict(pairs))}")
    return dict(pairs)


def load(path: Path) -> list[Case]:
    try:
        return parse(json.loads(path.read_bytes(), object_pairs_hook=_without_doubles))
    except (OSError, ValueError) as problem:
        raise Invalid(str(problem)) from None
