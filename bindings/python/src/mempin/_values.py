"""Python values to the core's JSON. json.dumps alone would change some without a word."""

import json
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator, KeysView, Mapping, Sequence, ValuesView
from datetime import date
from enum import Enum
from typing import TYPE_CHECKING, Any, Final, NoReturn, TypeAlias, TypeGuard

from ._errors import InvalidInputError
from ._result import Result

if TYPE_CHECKING:
    from uuid import UUID

# Past the core's own limit, so that only a cycle or an absurd depth is stopped here.
_MAX_DEPTH = 128
_INTEGER_LIMIT = 2**63
# Python refuses to print an integer much longer than this.
_PRINTABLE_BITS = 14_000


class Absent(Enum):
    """The default of an argument for which None is a mistake, and must be refused."""

    ABSENT = 0

    def __repr__(self) -> str:
        return "ABSENT"


ABSENT: Final = Absent.ABSENT
Domain: TypeAlias = "str | int | UUID | Absent"
Id: TypeAlias = "str | UUID"
Time: TypeAlias = str | date
"""ISO 8601 text, a date or a datetime. With no offset it is in the client's `time_zone`."""
Refuse = Callable[[str], None]


def to_data(value: object, refuse: Refuse, depth: int = 0) -> Any:
    """JSON data. `refuse` hears of each part that has none, which becomes null if it returns."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, int):
        if -_INTEGER_LIMIT <= value < _INTEGER_LIMIT:
            return value
        return refuse("holds an integer beyond 64 bits; pass it as a string")
    if isinstance(value, float):
        return value if math.isfinite(value) else refuse("holds a number that is not finite")
    if depth > _MAX_DEPTH:
        return refuse("is nested too deeply, or contains itself")
    if isinstance(value, Mapping):
        if not all(isinstance(key, str) for key in value):
            return refuse("has a key that is not a string")
        return {key: to_data(item, refuse, depth + 1) for key, item in value.items()}
    if isinstance(value, Result):
        return to_data(value.to_dict(), refuse, depth)
    if _is_list(value):
        return [to_data(item, refuse, depth + 1) for item in value]
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    # Whoever holds a UUID has imported its module, which is slow to load.
    if isinstance(value, getattr(sys.modules.get("uuid"), "UUID", ())):
        return str(value)
    return refuse(f"holds a value of type {type(value).__name__}, which JSON cannot carry")


def _is_list(value: object) -> TypeGuard[Iterable[object]]:
    is_ordered = isinstance(value, Sequence | Iterator | KeysView | ValuesView)
    return is_ordered and not isinstance(value, str | bytes | bytearray | memoryview)


def _field(name: str, value: object, code: str) -> Any:
    def refuse(problem: str) -> NoReturn:
        raise InvalidInputError(
            "invalid_domain" if name == "domain" else code, f"`{name}` {problem}"
        )

    # An id of any size means its decimal text, but the core's JSON stops at 64 bits.
    if name == "domain" and isinstance(value, int) and 63 < value.bit_length() < _PRINTABLE_BITS:
        return int.__repr__(value)
    if name == "items" and _is_list(value):
        return [
            fields_of(item, code) if isinstance(item, Mapping) else to_data(item, refuse)
            for item in value
        ]
    return to_data(value, refuse)


def fields_of(given: Mapping[str, object], code: str = "invalid_argument") -> dict[str, Any]:
    """Options or arguments as JSON data. A refusal names the field, and carries `code`."""
    if not all(isinstance(name, str) for name in given):
        raise InvalidInputError(code, "a record has a key that is not a string")
    return {name: _field(name, value, code) for name, value in given.items() if value is not ABSENT}


def arguments(variables: Mapping[str, object]) -> dict[str, Any]:
    """A method's arguments, from its `locals()`, to which a debugger may add `__return__`."""
    return {name: value for name, value in variables.items() if name != "self" and name[:2] != "__"}


def tool_arguments(args: object) -> str:
    """As text, the form in which the core answers any flaw with an error for the model."""
    if isinstance(args, str):
        return args
    return json.dumps(_field("arguments", {} if args is None else args, "invalid_argument"))


def encode(data: object) -> bytes:
    """In ASCII, so that half a surrogate pair reaches the core as an escape for it to judge."""
    return json.dumps(data, separators=(",", ":")).encode()
