"""LangGraph's store, on keyed records."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta, timezone
from typing import Any

from . import _awaiting, _blocking
from ._client import Plan
from ._errors import InvalidInputError, MempinError
from ._frameworks import AnyMemory, DomainOf, for_checking, needs_extra, resolved, sync_view
from ._result import time_of
from ._values import ABSENT, Domain

with needs_extra("langchain"):
    from langgraph.runtime import get_runtime
    from langgraph.store.base import (
        BaseStore,
        GetOp,
        Item,
        ListNamespacesOp,
        MatchCondition,
        Op,
        PutOp,
        Result,
        SearchItem,
        SearchOp,
        TTLConfig,
        get_text_at_path,
        validate_op_namespace,
    )

__all__ = ["MempinStore"]

_Record = dict[str, Any]
_ROOT = "langgraph/"
_PAGE = 500


class MempinStore(BaseStore):
    """For `create_agent(store=...)` and `compile(store=...)`. It needs a pin or a `domain`.

    `fields` are the paths of a value that a query searches. By default it searches all its texts.
    """

    supports_ttl = True

    def __init__(
        self,
        memory: AnyMemory,
        *,
        domain: Domain | DomainOf = ABSENT,
        fields: Sequence[str] | None = None,
        ttl: TTLConfig | None = None,
    ) -> None:
        memory = sync_view(memory)
        self._client, self._domain = memory._client, domain
        self._fields, self.ttl_config = fields, ttl
        if isinstance(fields, str):
            raise InvalidInputError("invalid_option", "`fields` must be a list of paths")
        scope = {"domain": for_checking(memory, domain)}
        self._client.admit("context", scope, as_options=True)
        self._client.admit("put", {**scope, "ref": _ROOT, "content": ""})

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return _blocking.run(self._batch(list(ops)))

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await _awaiting.run(self._batch(list(ops)))

    def _batch(self, ops: list[Op]) -> Plan[list[Result]]:
        """As in LangGraph's own stores, the reads come before the puts."""
        for op in ops:
            validate_op_namespace(op)
        results: list[Result] = []
        for op in ops:
            if isinstance(op, GetOp):
                results.append((yield from self._get(op)))
            elif isinstance(op, SearchOp):
                results.append((yield from self._search(op)))
            elif isinstance(op, ListNamespacesOp):
                results.append((yield from self._list_namespaces(op)))
            else:
                results.append(None)
        for op in ops:
            if isinstance(op, PutOp):
                yield from self._put(op)
        return results

    def _run(self, op: str, **args: object) -> Plan[Any]:
        """Gives None for a record that is not there."""
        context = _run_context() if callable(self._domain) else None
        args["domain"] = resolved("domain", self._domain, context)
        try:
            return (yield from self._client.run(op, dict, args))
        except MempinError as error:
            if error.code != "not_found" or op not in ("get", "update"):
                raise
            return None

    def _put(self, op: PutOp) -> Plan[None]:
        ref = _ref(op.namespace, op.key)
        if op.value is None:
            yield from self._run("forget", ref=ref)
            return
        paths = self._fields if op.index is None else op.index or []
        if paths is None:
            texts = list(_texts_in(op.value))
        else:
            texts = [text for path in paths for text in get_text_at_path(op.value, path)]
        yield from self._run(
            "put",
            ref=ref,
            kind="document",
            content="\n".join(texts).replace("\0", " "),
            hidden=not texts,
            metadata={"value": op.value, "ttl": op.ttl},
            expires_at=_expiry(op.ttl),
        )

    def _renew(self, record: _Record) -> Plan[None]:
        """A put may come in between, so it goes on until it has applied the record's own TTL."""
        applied, ttl = None, record["metadata"].get("ttl")
        while ttl != applied:
            now = yield from self._run("update", ref=record["ref"], expires_at=_expiry(ttl) or "")
            applied, ttl = ttl, now["metadata"].get("ttl") if now else ttl

    def _get(self, op: GetOp) -> Plan[Item | None]:
        record = yield from self._run("get", ref=_ref(op.namespace, op.key))
        if record and op.refresh_ttl:
            yield from self._renew(record)
        return Item(**_fields_of(record)) if record else None

    def _list(self, op: str, most: int | None, **args: object) -> Plan[list[_Record]]:
        records: list[_Record] = []
        place: dict[str, object] = {}
        while most is None or len(records) < most:
            limit = _PAGE if most is None else min(_PAGE, most - len(records))
            page = yield from self._run(op, limit=limit, **place, **args)
            records += page["items"]
            if op == "search" and len(page["items"]) == limit:
                place = {"offset": len(records)}
            elif page.get("next_cursor"):
                place = {"cursor": page["next_cursor"]}
            else:
                break
        return records

    def _search(self, op: SearchOp) -> Plan[list[SearchItem]]:
        """What a query does not find follows what it does, with no score."""
        end = op.offset + op.limit
        where = {"value": op.filter} if op.filter else None
        filters = {"ref_prefix": _prefix(op.namespace_prefix), "where": where}
        records = []
        if op.query and op.query.strip():
            records = yield from self._list("search", end, query=op.query, **filters)
        if len(records) < end:
            found = {record["id"] for record in records}
            rest = yield from self._list("recent", end + len(found), **filters)
            records += (record for record in rest if record["id"] not in found)
        for record in records[op.offset : end] if op.refresh_ttl else ():
            yield from self._renew(record)
        return [
            SearchItem(**_fields_of(record), score=record.get("score"))
            for record in records[op.offset : end]
        ]

    def _list_namespaces(self, op: ListNamespacesOp) -> Plan[list[tuple[str, ...]]]:
        records = yield from self._list("recent", None, ref_prefix=_ROOT)
        namespaces = {_place_of(record["ref"])[0] for record in records}
        kept = {
            namespace[: op.max_depth]
            for namespace in namespaces
            if all(_matches(namespace, condition) for condition in op.match_conditions or ())
        }
        return sorted(kept)[op.offset : op.offset + op.limit]


def _run_context() -> object:
    try:
        return get_runtime().context
    except RuntimeError as error:
        message = "`domain` is a function, so this store works only inside a run"
        raise InvalidInputError("invalid_domain", message) from error


def _prefix(namespace: Sequence[str]) -> str:
    """A label is never empty and holds no full stop, so none is the start of another."""
    return _ROOT + "".join(f"{label}." for label in namespace)


def _ref(namespace: Sequence[str], key: str) -> str:
    return f"{_prefix(namespace)}.{key}"


def _place_of(ref: str) -> tuple[tuple[str, ...], str]:
    labels, _, key = f".{ref.removeprefix(_ROOT)}".partition("..")
    return tuple(labels.split(".")[1:]), key


def _fields_of(record: _Record) -> dict[str, Any]:
    namespace, key = _place_of(record["ref"])
    return {
        "namespace": namespace,
        "key": key,
        "value": record["metadata"]["value"],
        "created_at": time_of(record["timestamp"]),
        "updated_at": time_of(record.get("updated_at") or record["timestamp"]),
    }


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(part)


def _expiry(minutes: float | None) -> datetime | None:
    return None if minutes is None else datetime.now(timezone.utc) + timedelta(minutes=minutes)


def _matches(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    size = len(condition.path)
    part = (
        namespace[:size] if condition.match_type == "prefix" else namespace[len(namespace) - size :]
    )
    return size <= len(namespace) and all(
        wanted in ("*", label) for wanted, label in zip(condition.path, part, strict=True)
    )
