"""The methods that wait and are no plain operation, and what those in _operations share."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeAlias, TypeVar

from ._client import Callback, Client, Plan, check_callback
from ._methods import Pages, operation
from ._result import Paged, ToolResult
from ._results import Progress
from ._values import arguments
from ._warnings import warn_once

T = TypeVar("T")
Format: TypeAlias = Literal["openai_chat", "openai_responses", "anthropic", "gemini"]


class Calls:
    _client: Client

    def _pages(self, op: str, kind: type[Paged[T]], given: dict[str, Any]) -> Pages[T]:
        def page(fields: dict[str, Any]) -> Paged[T]:
            if "warning" in fields:
                warn_once(fields["warning"])
            return kind(fields)

        return lambda at: self._client.run(op, page, given | {"cursor": at or given["cursor"]})

    def _reporting(self, op: str, kind: Callable[[Any], T], variables: dict[str, Any]) -> Plan[T]:
        given = arguments(variables)
        on_progress = given.pop("on_progress")
        check_callback("on_progress", on_progress, "invalid_argument")

        def report(body: Any) -> Plan[None]:
            if on_progress is not None:
                yield Callback("on_progress", on_progress, Progress(body))

        return self._client.run(op, kind, given, progress=report)

    @operation
    def call(
        self,
        name: str,
        args: Mapping[str, Any] | str | None = None,
        *,
        approved: bool | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[ToolResult]:
        """Runs a tool as a model would. `args` may be JSON text. A failure is a result too.

        `approved` is a person's answer. Left out, `approve` is asked if the call needs approval.
        """
        return self._client.call(name, args, approved, deadline_ms)

    @operation
    def respond(
        self,
        format: Format,
        call: object,
        *,
        approved: bool | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[dict[str, Any]]:
        """Runs one tool call of a provider's reply, and gives what answers it."""
        return self._client.respond(format, call, approved, deadline_ms)

    @operation
    def close(self) -> Plan[None]:
        """Waits for the calls in flight. Later ones raise ClosedError. Safe to repeat."""
        return self._client.close()
