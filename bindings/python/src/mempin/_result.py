"""What results have in common, and those of tools. The operations' own are in _results."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, ClassVar, TypeVar, overload

T = TypeVar("T")


def _each(convert: Callable[[Any], object], value: object) -> object:
    return [convert(item) for item in value] if isinstance(value, list) else convert(value)


class Result:
    """One JSON object of the core, with its fields as attributes."""

    _nested: ClassVar[Mapping[str, type["Result"]]] = {}
    """The fields that hold a further result or a list of them, and their class."""
    _hidden: ClassVar[Sequence[str]] = ()
    """The fields that must not reach a log through `repr`."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        vars(self).update(fields)
        for name, kind in self._nested.items():
            if name in fields:
                vars(self)[name] = _each(kind, fields[name])

    def to_dict(self) -> dict[str, Any]:
        """The object as the core gave it, fit for json.dumps."""
        nested = self._nested.keys() & vars(self).keys()
        return vars(self) | {name: _each(Result.to_dict, vars(self)[name]) for name in nested}

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        fields = ", ".join(
            f"{name}={'<hidden>' if name in self._hidden else repr(value)}"
            for name, value in vars(self).items()
        )
        return f"{type(self).__name__}({fields})"


class _Listing(Result, Sequence[T]):
    """A result that is also the sequence in one of its fields."""

    _field: ClassVar[str]

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> Any:
        return vars(self)[self._field][index]

    def __iter__(self) -> Iterator[T]:
        yield from vars(self)[self._field]

    def __len__(self) -> int:
        return len(vars(self)[self._field])


def time_of(text: str) -> datetime:
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


class Paged(_Listing[T]):
    next_cursor: str | None = None
    """None on the last page."""


class Tool(Result):
    """A tool on offer. `to_dict()` is its MCP definition."""

    __slots__ = ("may_need_approval",)
    name: str
    title: str
    description: str
    annotations: dict[str, Any]
    may_need_approval: bool
    """Whether some call of it does. `needs_approval` tells for one call."""

    @property
    def input_schema(self) -> dict[str, Any]:
        return dict(vars(self)["inputSchema"])

    @property
    def output_schema(self) -> dict[str, Any]:
        return dict(vars(self)["outputSchema"])


class ToolResult(Result):
    """The outcome of a tool call. `to_dict()` is the MCP result."""

    content: list[dict[str, str]]

    @property
    def text(self) -> str:
        """All that the model should read."""
        return "\n".join(part["text"] for part in self.content)

    @property
    def structured_content(self) -> dict[str, Any] | None:
        return vars(self).get("structuredContent")

    @property
    def is_error(self) -> bool:
        return bool(vars(self).get("isError"))

    def __str__(self) -> str:
        return self.text


class ApprovalRequest(Result):
    tool: str
    args: Any
    """As the model wrote them, not yet validated."""
