"""The methods that wait, each written once for both classes. See docs/operations.md."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar

from . import _results as results
from ._client import Callback, Client, Plan, check_callback
from ._methods import Pages, iteration, operation
from ._values import ABSENT, Domain, arguments
from ._warnings import warn_once

if TYPE_CHECKING:
    from uuid import UUID

T = TypeVar("T")
Id: TypeAlias = "str | UUID"
Time: TypeAlias = str | date
"""ISO 8601 text, a date or a datetime. With no offset it is UTC."""
Format: TypeAlias = Literal["openai_chat", "openai_responses", "anthropic", "gemini"]


def _exported(fields: dict[str, Any]) -> results.Page:
    if "left_out" in fields:
        warn_once(
            "`export` left out the store's rooms, secrets or other accounts; "
            "`mempin backup` and `mempin copy` cover them"
        )
    return results.Page(fields)


class Operations:
    _client: Client

    def _pages(
        self, op: str, kind: Callable[[Any], results.Paged[T]], given: dict[str, Any]
    ) -> Pages[T]:
        given = {"cursor": None, **given}
        return lambda at: self._client.run(op, kind, given | {"cursor": at or given["cursor"]})

    def _reporting(self, op: str, kind: Callable[[Any], T], variables: dict[str, Any]) -> Plan[T]:
        given = arguments(variables)
        on_progress = given.pop("on_progress")
        check_callback("on_progress", on_progress, "invalid_argument")

        def report(body: Any) -> Plan[None]:
            if on_progress is not None:
                yield Callback("on_progress", on_progress, results.Progress(body))

        return self._client.run(op, kind, given, progress=report)

    @operation
    def call(
        self,
        name: str,
        args: Mapping[str, Any] | str | None = None,
        *,
        approved: bool | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[results.ToolResult]:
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
    def write(
        self,
        content: str,
        *,
        domain: Domain = ABSENT,
        timestamp: Time | None = None,
        speaker: str | None = None,
        author: str | None = None,
        concepts: Sequence[str] | None = None,
        label: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        ref: Id | None = None,
        supersedes: Sequence[Id] | None = None,
        idempotency_key: str | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[results.Written]:
        """Stores a fact, or with `speaker` a conversation turn. `ref` makes it safe to repeat."""
        return self._client.run("write", results.Written, locals())

    @operation
    def write_many(
        self,
        items: Iterable[Mapping[str, Any]],
        *,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Batch]:
        """Stores all or nothing, except on Mnemoverse and Supermemory.

        Each item holds the arguments of `write`.
        """
        return self._client.run("write_many", results.Batch, locals())

    @operation
    def search(
        self,
        query: str,
        *,
        limit: int | None = None,
        order_by: Literal["relevance", "recency"] | None = None,
        include_superseded: bool | None = None,
        domain: Domain = ABSENT,
        since: Time | None = None,
        until: Time | None = None,
        exclude_author: str | None = None,
        diversity: float | None = None,
        max_tokens: int | None = None,
        as_of: Time | None = None,
        sort: Literal["relevance", "chronological"] | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[results.SearchResult]:
        """The best matches. Only past.dev takes `as_of`, `sort` and `max_tokens`."""
        return self._client.run("search", results.SearchResult, locals())

    @operation
    def recent(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        max_chars: int | None = None,
        include_superseded: bool | None = None,
        domain: Domain = ABSENT,
        since: Time | None = None,
        until: Time | None = None,
        exclude_author: str | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[results.Page]:
        """One page, newest first."""
        return self._client.run("recent", results.Page, locals())

    @iteration
    def iter_recent(
        self,
        *,
        include_superseded: bool | None = None,
        domain: Domain = ABSENT,
        since: Time | None = None,
        until: Time | None = None,
        exclude_author: str | None = None,
        deadline_ms: int | None = None,
    ) -> Pages[results.Record]:
        """Every memory that passes the filters, newest first."""
        return self._pages("recent", results.Page, locals())

    @operation
    def get(
        self, id: Id, *, domain: Domain = ABSENT, deadline_ms: int | None = None
    ) -> Plan[results.Record]:
        """Raises NotFoundError when there is no such memory."""
        return self._client.run("get", results.Record, locals())

    @operation
    def update(
        self,
        id: Id,
        *,
        content: str | None = None,
        timestamp: Time | None = None,
        speaker: str | None = None,
        author: str | None = None,
        concepts: Sequence[str] | None = None,
        label: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Record]:
        """Replaces each field given, and keeps no history. `[]`, `{}` and `label=""` remove one."""
        return self._client.run("update", results.Record, locals())

    @operation
    def forget(
        self,
        id: Id | None = None,
        *,
        ids: Sequence[Id] | None = None,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Erased]:
        """Erases one memory, or several."""
        return self._client.run("forget", results.Erased, locals())

    @operation
    def erase(
        self, *, domain: Domain = ABSENT, deadline_ms: int | None = None
    ) -> Plan[results.Erased]:
        """Erases a whole domain: the pinned one, or with no pin the one named."""
        return self._client.run("erase", results.Erased, locals())

    @operation
    def stats(
        self, *, domain: Domain = ABSENT, deadline_ms: int | None = None
    ) -> Plan[results.Stats]:
        """Counts the memories, in all and by domain."""
        return self._client.run("stats", results.Stats, locals())

    @iteration
    def export(
        self, *, domain: Domain = ABSENT, cursor: str | None = None, deadline_ms: int | None = None
    ) -> Pages[results.Record]:
        """Every memory in order of writing, with all that `import_` needs."""
        return self._pages("export", _exported, locals())

    @operation
    def import_(
        self,
        path: str | PathLike[str] | None = None,
        *,
        items: Iterable[results.Record | Mapping[str, Any]] | None = None,
        domain: Domain = ABSENT,
        on_progress: Callable[[results.Progress], object] | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[results.Imported]:
        """Checks a file or `items` whole, then stores in batches that are safe to repeat.

        If `on_progress` raises, the import is cancelled.
        """
        return self._reporting("import", results.Imported, locals())

    @operation
    def reindex(
        self,
        *,
        domain: Domain = ABSENT,
        on_progress: Callable[[results.Progress], object] | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[results.Reindexed]:
        """Mends the index, and embeds whatever lacks a vector. Safe to repeat."""
        return self._reporting("reindex", results.Reindexed, locals())

    @operation
    def check(self, *, deadline_ms: int | None = None) -> Plan[results.CheckResult]:
        """Reads the whole store to test it."""
        return self._client.run("check", results.CheckResult, locals())

    @operation
    def context(
        self,
        query: str,
        *,
        limit: int | None = None,
        max_chars: int | None = None,
        max_tokens: int | None = None,
        skip_superseded: bool | None = None,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Context]:
        """The recall block for a user's message, and the memories in it. See docs/recall.md."""
        return self._client.run("context", results.Context, locals())

    @operation
    def capture(
        self,
        messages: Iterable[Mapping[str, str]],
        answer: str | None = None,
        *,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Batch]:
        """Stores the last message, if it is the user's, and the answer, once each.

        A message is `{role, text}`. After a tool loop, leave out those that follow the user's.
        """
        return self._client.run("capture", results.Batch, locals())

    @operation
    def feedback(
        self,
        ids: Sequence[Id],
        outcome: float,
        *,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Rating]:
        """Rates memories from -1 (misled) to 1 (helped)."""
        return self._client.run("feedback", results.Rating, locals())

    @operation
    def graph(
        self,
        seeds: Sequence[str],
        *,
        depth: int | None = None,
        min_weight: float | None = None,
        limit: int | None = None,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Graph]:
        """The concepts that are linked to `seeds`."""
        return self._client.run("graph", results.Graph, locals())

    @operation
    def list_audiences(self, *, deadline_ms: int | None = None) -> Plan[results.Audiences]:
        """A past.dev project's audiences."""
        return self._client.run("list_audiences", results.Audiences, locals())

    @operation
    def list_identities(
        self, *, limit: int | None = None, cursor: str | None = None, deadline_ms: int | None = None
    ) -> Plan[results.Identities]:
        """One page of a past.dev project's identities."""
        return self._client.run("list_identities", results.Identities, locals())

    @iteration
    def iter_identities(self, *, deadline_ms: int | None = None) -> Pages[results.Identity]:
        """All of a past.dev project's identities."""
        return self._pages("list_identities", results.Identities, locals())

    @operation
    def close(self) -> Plan[None]:
        """Waits for the calls in flight. Later ones raise ClosedError. Safe to repeat."""
        return self._client.run("close", lambda _: None, {})
