"""What a description may say, but the core would not honour."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .spec import Field, Operation, Spec

LANGUAGES = ("core", "node", "python", "ruby")
SCOPES = ("domain", "room", "account", "store")
EFFECTS = ("read", "create", "change", "destroy")
WORDS: dict[str, tuple[object, ...]] = {
    "required": (False, True, "in bindings"),
    "if_null": ("", "refused", "means none"),
    "checked": ("", "first", "later"),
}


def of_field(spec: Spec, field: Field, *, is_option: bool) -> Iterator[str]:
    if not any(field.type in known for known in (spec.values, spec.groups, spec.results)):
        yield f"has the unknown type {field.type}"
    for key, words in WORDS.items():
        if getattr(field, key) not in words:
            yield f"needs `{key}` to be one of {words[1:]}"
    if set(field.only) - set(LANGUAGES):
        yield f"needs `only` to be among {LANGUAGES}"
    if field.if_null == "means none" and not is_option:
        yield "has an `if_null` that only an option can have"
    is_filled_in = type(field.default) is int and field.type == "integer"
    if not (is_filled_in or field.default is None or isinstance(field.default, str)):
        yield "has a `default` that the core cannot fill in; say it as a text"
    if field.min is not None and (field.is_list or field.type not in ("integer", "number")):
        yield "has `min`, which only a number takes"
    if field.max is not None and field.type not in spec.values:
        yield "has `max`, which a list of objects does not take"


def of_operation(spec: Spec, op: Operation) -> Iterator[str]:
    if op.scope not in SCOPES or op.effect not in EFFECTS:
        yield f"needs a scope among {SCOPES} and an effect among {EFFECTS}"
    if op.result and op.result not in spec.results:
        yield f"has the unknown result {op.result}"
    if set(op.only) - set(LANGUAGES):
        yield f"needs `only` to be among {LANGUAGES}"


def problems_of(spec: Spec) -> Iterator[str]:
    options = [spec.options.name, *spec.options.include]
    arguments = [op.arguments for op in spec.operations.values()]
    for shape in [*spec.groups.values(), *spec.results.values(), *arguments]:
        for field in shape.fields:
            found = list(of_field(spec, field, is_option=shape.name in options))
            if not field.doc and shape.name not in spec.results:
                found.append("has no doc")
            yield from (f"{shape.name}.{field.name} {problem}" for problem in found)
    for op in spec.operations.values():
        yield from (f"{op.name} {problem}" for problem in of_operation(spec, op))
