"""Reads core/spec. Its README.md explains each key, and these classes refuse any other."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import yaml

from .problems import LANGUAGES, problems_of

ROOT = Path(__file__).resolve().parents[3]
# In the order in which the manual and the program's help list their operations. Any others follow.
FILES = ["values", "options", "errors"]
FILES += ["memories", "filters", "threads", "records", "lifetime"]
FILES += ["learning", "store", "rooms", "keys", "vault", "past"]

Data = dict[str, Any]
T = TypeVar("T")


class SpecError(Exception):
    pass


@dataclass(frozen=True)
class Value:
    name: str
    takes: str
    c: str = ""
    node: str | list[str] = ""
    python: str | list[str] = ""
    ruby: str | list[str] = ""
    flag: str = "text"

    def spelled(self, language: str, *, in_result: bool) -> str:
        spelling: str | list[str] = getattr(self, language)
        return spelling if isinstance(spelling, str) else spelling[in_result]


@dataclass(frozen=True)
class Field:
    name: str
    type: str = "string"
    is_list: bool = False
    doc: str = ""
    choices: list[str] = field(default_factory=list)
    only: list[str] = field(default_factory=lambda: [*LANGUAGES])
    secret: bool = False

    # Of an argument or an option.
    required: bool | str = False
    min: int | None = None
    max: int | str | None = None
    item_max: int | None = None
    default: int | str | None = None
    needs: str = ""
    if_null: str = ""
    checked: str = ""
    c: str = ""
    for_model: str = ""
    flag: str | bool = True
    operand: str = ""
    stdin: bool = False

    # Of a result.
    optional: bool = False
    nullable: bool = False


@dataclass(frozen=True)
class Shape:
    """An object: a group of arguments or options, or a result."""

    name: str
    fields: list[Field]  # Its own, without those that it includes.
    doc: str = ""
    only: list[str] = field(default_factory=lambda: [*LANGUAGES])
    record: bool = False
    table: str = ""
    include: list[str] = field(default_factory=list)
    node: str = ""
    python: str = ""
    ruby: str = ""

    # Of a result.
    like: str = ""  # One that has no field which this lacks.
    listed: str = ""
    as_text: str = ""
    plain: list[str] = field(default_factory=list)
    node_narrowing: str = ""

    def named(self, language: str) -> str:
        return str(getattr(self, language) or self.name)

    def all_fields(self, language: str = "") -> list[Field]:
        """The required come first, as a reader and a refusal should meet them."""
        found = [*self.fields, *(f for n in self.include for f in load().groups[n].all_fields())]
        found.sort(key=lambda f: not (f.required or f.checked == "first"))
        return [f for f in found if not language or language in f.only]


@dataclass(frozen=True)
class Command:
    name: str
    example: str
    details: str = ""
    operands: list[str] | None = None
    print: str = ""
    perform: str = ""
    excess: str = ""
    confirm: bool = False
    names_store: bool = False
    for_server: bool = False
    deadline_ms: int = 0


@dataclass(frozen=True)
class Operation:
    name: str
    doc: str
    scope: str
    effect: str
    arguments: Shape
    step: str
    own: str | bool = True
    own_step: str = ""
    flow: str = ""
    refine: str = ""
    refuses_null_domain: bool = False
    deadline_ms: int = 0
    one_of: list[str] = field(default_factory=list)
    any_of: list[str] = field(default_factory=list)
    positional: list[str] = field(default_factory=list)
    result: str = ""
    progress: bool = False
    iterator: dict[str, str] = field(default_factory=dict)
    tool: bool = False
    only: list[str] = field(default_factory=lambda: [*LANGUAGES])
    command: Command | None = None

    def argument(self, name: str) -> Field:
        return next(f for f in self.arguments.all_fields() if f.name == name)

    def item_type(self) -> str:
        """What an iterator yields."""
        page = load().results[self.result]
        return next(f.type for f in page.fields if f.name == page.listed)


@dataclass(frozen=True)
class ErrorClass:
    name: str
    codes: dict[str, str]
    doc: str = ""
    base: str = ""
    python_base: str = ""
    only: list[str] = field(default_factory=lambda: [*LANGUAGES])


@dataclass
class Spec:
    values: dict[str, Value] = field(default_factory=dict)
    limits: dict[str, int] = field(default_factory=dict)
    groups: dict[str, Shape] = field(default_factory=dict)
    results: dict[str, Shape] = field(default_factory=dict)
    operations: dict[str, Operation] = field(default_factory=dict)
    errors: dict[str, ErrorClass] = field(default_factory=dict)

    @property
    def options(self) -> Shape:
        return self.groups["MemoryOptions"]

    def operations_in(self, language: str) -> list[Operation]:
        return [op for op in self.operations.values() if language in op.only]

    def bound(self, limit: int | str) -> int:
        return self.limits[limit] if isinstance(limit, str) else limit

    def classes_in(self, language: str) -> Iterator[Shape]:
        """The results. Of those that share a class there, what only some have is optional."""
        sharing: dict[str, list[Shape]] = {}
        for shape in self.results.values():
            if language in shape.only:
                sharing.setdefault(shape.named(language), []).append(shape)
        for name, shapes in sharing.items():
            fields: dict[str, Field] = {}
            for f in (f for shape in shapes for f in shape.all_fields(language)):
                always = all(
                    any(g.name == f.name and not g.optional for g in s.fields) for s in shapes
                )
                fields.setdefault(f.name, replace(f, optional=not always))
            yield replace(self.results[name], fields=list(fields.values()))


def _make(kind: type[T], name: str, data: Data) -> T:
    try:
        return kind(**{"name": name, **data})
    except TypeError as error:
        raise SpecError(f"{name}: {error}") from None


def _fields(data: Data) -> list[Field]:
    def one(name: str, given: Data) -> Field:
        if isinstance(given.get("type"), list):
            given = given | {"type": given["type"][0], "is_list": True}
        return _make(Field, name, given)

    return [one(name, given) for name, given in data.items()]


def _result(name: str, data: Data, earlier: dict[str, Shape]) -> Shape:
    inherited = earlier[data["like"]].fields if "like" in data else []
    if dropped := data.pop("without", []):
        del data["like"]
    fields = {f.name: f for f in [*inherited, *_fields(data["fields"])] if f.name not in dropped}
    listed = data.pop("list", "")
    return _make(Shape, name, data | {"fields": list(fields.values()), "listed": listed})


def _operation(name: str, data: Data) -> Operation:
    arguments = Shape(
        data.pop("node", name.title().replace("_", "") + "Arguments"),
        _fields(data.pop("arguments", {})),
        include=data.pop("include", []),
    )
    command = _make(Command, name, data["command"]) if "command" in data else None
    return _make(
        Operation, name, {"step": name} | data | {"arguments": arguments, "command": command}
    )


def read(folder: Path) -> Spec:
    spec = Spec()
    others = sorted({file.stem for file in folder.glob("*.yml")} - set(FILES))
    for topic in [*FILES, *others]:
        data = yaml.safe_load((folder / f"{topic}.yml").read_text(encoding="utf-8"))
        spec.limits |= data.pop("limits", {})
        for name, given in data.pop("values", {}).items():
            spec.values[name] = _make(Value, name, given)
        for name, given in data.pop("errors", {}).items():
            spec.errors[name] = _make(ErrorClass, name, given)
        for name, given in data.pop("groups", {}).items():
            spec.groups[name] = _make(Shape, name, given | {"fields": _fields(given["fields"])})
        for name, given in data.pop("results", {}).items():
            spec.results[name] = _result(name, given, spec.results)
        for name, given in data.pop("operations", {}).items():
            spec.operations[name] = _operation(name, given)
        if data:
            raise SpecError(f"{topic}.yml has the unknown keys {list(data)}")
    if problems := list(problems_of(spec)):
        raise SpecError("; ".join(problems))
    return spec


@cache
def load() -> Spec:
    return read(ROOT / "core/spec")
