"""What operations give. A field that the core adds later is an attribute like the others."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, ClassVar, Literal, TypedDict, TypeVar, overload

T = TypeVar("T")


class Result:
    """One JSON object of the core, with its fields as attributes."""

    _lists: ClassVar[Mapping[str, type["Result"]]] = {}
    """The fields that hold further results, and their class."""
    _hidden: ClassVar[Sequence[str]] = ()
    """The fields that must not reach a log through `repr`."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        vars(self).update(fields)
        for name, kind in self._lists.items():
            vars(self)[name] = [kind(item) for item in fields[name]]

    def to_dict(self) -> dict[str, Any]:
        """The object as the core gave it, fit for json.dumps."""
        lists = {name: [item.to_dict() for item in vars(self)[name]] for name in self._lists}
        return vars(self) | lists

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

    _field: ClassVar[str] = "items"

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


def _time_of(text: str) -> datetime:
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


class _Memory(Result):
    content: str
    domain: str
    speaker: str | None = None
    author: str | None = None
    concepts: Sequence[str] = ()
    label: str | None = None
    metadata: dict[str, Any] | None = None
    ref: str | None = None
    writer: str | None = None
    """In a room, the account that wrote it."""
    superseded_by: str | None = None
    superseded_at: str | None = None


class Record(_Memory):
    """A stored memory."""

    id: str
    feedback: Sequence[dict[str, Any]] = ()
    """Only in an export: see docs/import.md."""

    @property
    def timestamp(self) -> datetime:
        """In UTC."""
        return _time_of(vars(self)["timestamp"])


class Hit(_Memory):
    """A memory that a search found."""

    id: str | None = None
    """What `forget` takes. A hosted service can find text that this memory cannot forget."""
    excerpts: Sequence[str] = ()
    """The quotations behind it. past.dev only."""
    score: float | None = None
    """Comparable only within one answer. past.dev gives none."""
    via: str | None = None
    """The concept that led to it, if it is no match itself."""

    @property
    def timestamp(self) -> datetime | None:
        """In UTC. A hosted service may give none."""
        return _time_of(vars(self)["timestamp"]) if "timestamp" in vars(self) else None


class Written(Result):
    stored: bool
    """False when the memory was there already."""
    id: str | None
    """None only when Mnemoverse stored nothing, and did not say which memory this repeats."""
    superseded: Sequence[str] = ()


class Batch(_Listing[Written]):
    _lists: ClassVar = {"items": Written}
    items: list[Written]


class SearchResult(_Listing[Hit]):
    _lists: ClassVar = {"items": Hit}
    items: list[Hit]
    more: bool
    """Further memories match."""
    degraded: bool
    """The search ran with less than it was set up with."""
    pending: bool = False
    """past.dev is still processing some of the project's writes."""


class Context(_Listing[Hit]):
    _lists: ClassVar = {"items": Hit}
    text: str
    """The recall block, or "" when there is nothing."""
    items: list[Hit]
    degraded: bool
    """The search ran with less than it was set up with, such as by words only."""

    def __str__(self) -> str:
        return self.text


class Paged(_Listing[T]):
    next_cursor: str | None = None
    """None on the last page."""


class Page(Paged[Record]):
    _lists: ClassVar = {"items": Record}
    items: list[Record]


class Erased(Result):
    erased: int


class Imported(Result):
    imported: int
    duplicates: int


class Reindexed(Result):
    rebuilt: int
    """Domains whose index was wrong."""
    embedded: int
    refused: int
    """Memories that the embedder would not take."""


class Progress(Result):
    """An import counts bytes of a file or records of a list; a reindex, domains then memories."""

    phase: Literal["checking", "storing", "indexing", "embedding"]
    done: int
    total: int


class DomainStats(Result):
    name: str
    memories: int | None = None
    """Mnemoverse does not count each domain."""


class Stats(Result):
    _lists: ClassVar = {"domains": DomainStats}
    memories: int
    domains: list[DomainStats]
    superseded: int | None = None
    """How many of `memories` are history."""
    hebbian_edges: int | None = None
    episodes: int | None = None
    """Mnemoverse only, as are the rest."""
    prototypes: int | None = None
    avg_valence: float | None = None
    avg_importance: float | None = None


class CheckResult(Result):
    ok: bool
    problems: list[str]
    format: int
    engine: str
    path: str | None = None
    """The embedded store only, as is `journal`."""
    journal: str | None = None


class Rating(Result):
    updated_count: int
    avg_valence: float | None = None
    coactivation_edges: int | None = None


class Node(Result):
    concept: str
    degree: int


class Edge(Result):
    source: str
    target: str
    weight: float
    valence: float
    count: int
    updated_at: str


class Graph(Result):
    _lists: ClassVar = {"nodes": Node, "edges": Edge}
    nodes: list[Node]
    edges: list[Edge]
    truncated: bool
    min_weight_applied: float


class Room(Result):
    room_id: str
    address: str
    """The room as a `domain`."""
    name: str | None = None
    description: str | None = None
    role: str | None = None
    scope: str | None = None
    archived: bool = False
    already_member: bool = False


class Rooms(_Listing[Room]):
    _field = "rooms"
    _lists: ClassVar = {"rooms": Room}
    rooms: list[Room]


class Invitation(Result):
    _hidden = ("share_message", "join_url", "code")
    share_message: str
    invite_id: str | None = None
    join_url: str | None = None
    code: str | None = None
    """Whoever holds it can join."""
    scope: str | None = None
    room_address: str | None = None
    expires_at: str | None = None


class Member(Result):
    account: str
    role: str
    scope: str
    joined_at: str


class Members(_Listing[Member]):
    _field = "members"
    _lists: ClassVar = {"members": Member}
    members: list[Member]


class Invite(Result):
    invite_id: str
    scope: str
    max_uses: int
    uses: int
    expires_at: str
    revoked: bool


class Invites(_Listing[Invite]):
    _field = "invites"
    _lists: ClassVar = {"invites": Invite}
    invites: list[Invite]


class StoredSecret(Result):
    alias: str


class SecretValue(Result):
    _hidden = ("value",)
    alias: str
    value: str


class Secret(Result):
    alias: str
    context: str
    concepts: list[str]


class Secrets(_Listing[Secret]):
    _field = "secrets"
    _lists: ClassVar = {"secrets": Secret}
    secrets: list[Secret]


class NewKey(Result):
    _hidden = ("key",)
    id: str
    key: str
    account: str
    domain: str | None = None


class CheckedKey(Result):
    id: str
    account: str
    domain: str | None = None
    max_memories: int | None = None


class Key(CheckedKey):
    label: str | None = None
    created_at: str
    revoked: bool


class Keys(_Listing[Key]):
    _field = "keys"
    _lists: ClassVar = {"keys": Key}
    keys: list[Key]


class Audience(TypedDict):
    """In past.dev's own spelling, as is Identity."""

    slug: str
    name: str
    kind: str
    memberCount: int
    memoryCount: int
    reachesNobody: bool
    recomputedAt: str | None
    createdAt: str
    identities: list[str] | None
    rule: dict[str, Any] | None


class Audiences(_Listing[Audience]):
    _field = "audiences"
    audiences: list[Audience]


class Identity(TypedDict):
    identity: str
    traits: dict[str, str]
    lastSeenAt: str | None
    createdAt: str
    updatedAt: str
    origin: str


class Identities(Paged[Identity]):
    _field = "identities"
    identities: list[Identity]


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
