"""Placeholders: filling them in, and comparing a value with a pattern that has them."""

import json
import re
from collections.abc import Iterator
from typing import Any

Json = Any
Values = dict[str, Json]

ABSENT = "${absent}"
PLACEHOLDER = re.compile(r"\$\{([^}]*)\}")
REPETITION = re.compile(r"'(.*)'\*(\d+)")
KINDS = {
    "uuid": r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
    "time": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z",
    "hex": r"[0-9a-f]+",
    "text": r".+",
    "number": r"-?\d+(?:\.\d+)?",
    "any": r".*",
}


class Failure(Exception):
    """What a binding did is not what the case says."""


def brief(value: Json) -> str:
    text = json.dumps(value)
    return text if len(text) <= 700 else f"{text[:700]}..."


def strings_in(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings_in([*value, *value.values()])
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item)


def fill(value: Json, values: Values) -> Json:
    """Replaces the placeholders that `values` has, and leaves the others."""

    def replace(found: re.Match[str]) -> str:
        if repetition := REPETITION.fullmatch(found[1]):
            return repetition[1] * int(repetition[2])
        return str(fill(values[found[1]], values)) if found[1] in values else found[0]

    if isinstance(value, list):
        return [fill(item, values) for item in value]
    if isinstance(value, dict):
        filled = {fill(key, values): fill(item, values) for key, item in value.items()}
        return {**filled.pop("..."), **filled} if isinstance(filled.get("..."), dict) else filled
    if not isinstance(value, str):
        return value
    whole = PLACEHOLDER.fullmatch(value)
    if whole and whole[1] in values:
        return fill(values[whole[1]], values)
    return PLACEHOLDER.sub(replace, value)


def _bind(name: str, value: Json, bound: Values) -> bool:
    return not name or bool(bound.setdefault(name, value) == value)


def _fits_text(pattern: str, actual: Json, bound: Values) -> bool:
    parts = PLACEHOLDER.split(pattern)
    slots = [slot.rpartition("=") for slot in parts[1::2]]
    if any(kind not in KINDS for _, _, kind in slots):
        return False
    if parts[::2] == ["", ""] and slots[0][2] in ("any", "number"):
        name, _, kind = slots[0]
        return (kind == "any" or type(actual) in (int, float)) and _bind(name, actual, bound)
    expression = re.escape(parts[0]) + "".join(
        f"({KINDS[kind]}){re.escape(literal)}"
        for (_, _, kind), literal in zip(slots, parts[2::2], strict=True)
    )
    found = re.fullmatch(expression, actual, re.DOTALL) if isinstance(actual, str) else None
    return found is not None and all(
        _bind(name, text, bound) for (name, _, _), text in zip(slots, found.groups(), strict=True)
    )


def compare(pattern: Json, actual: Json, bound: Values, where: str, *, whole: bool) -> None:
    """Raises Failure at the first difference. Unless `whole`, objects may have further keys."""
    if isinstance(pattern, str):
        pattern = fill(pattern, bound)
    if isinstance(pattern, dict) and isinstance(actual, dict):
        for key, item in actual.items():
            if pattern.get(key, ABSENT if whole else None) == ABSENT:
                raise Failure(f"{where} has the unexpected `{key}`: {brief(item)}")
        for key, item in pattern.items():
            if key in actual:
                compare(item, actual[key], bound, f"{where}.{key}", whole=whole)
            elif item != ABSENT:
                raise Failure(f"{where} lacks `{key}`: {brief(actual)}")
        return
    if isinstance(pattern, list) and isinstance(actual, list) and len(pattern) == len(actual):
        for index, (item, found) in enumerate(zip(pattern, actual, strict=True)):
            compare(item, found, bound, f"{where}[{index}]", whole=whole)
        return
    if isinstance(pattern, str):
        fits = _fits_text(pattern, actual, bound)
    else:
        fits = pattern == actual and isinstance(pattern, bool) == isinstance(actual, bool)
    if not fits:
        raise Failure(f"{where} is {brief(actual)}, not {brief(pattern)}")
