"""What an adapter's `on_recall` is told."""

from __future__ import annotations

from typing import ClassVar

from ._result import Result
from ._results import Context, Line


class Recalled(Result):
    """What one model call was given, and why."""

    _nested: ClassVar = {"lines": Line, "profile_lines": Line}
    query: str
    """What the block was chosen for, or ""."""
    lines: list[Line]
    """Those of the block for the user's newest message."""
    profile_lines: list[Line]
    ms: float
    """The time that the recall took."""

    @classmethod
    def of(cls, context: Context, seconds: float) -> Recalled:
        fields = context.to_dict()
        shown = {name: fields[name] for name in ("query", "lines", "profile_lines")}
        return cls(shown | {"ms": seconds * 1000})
