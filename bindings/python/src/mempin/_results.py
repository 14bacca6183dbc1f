# Generated from core/spec by scripts/generate. Do not edit.
"""What operations give. A field that the core adds later is an attribute too."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import Any, ClassVar, Literal, TypedDict

from ._result import Paged, Result, _Listing, time_of

__all__ = [
    "Audience",
    "Audiences",
    "Batch",
    "CheckResult",
    "CheckedKey",
    "Context",
    "DomainStats",
    "EarlierBlock",
    "Edge",
    "Erased",
    "Extracted",
    "FileResult",
    "Graph",
    "Hit",
    "Identities",
    "Identity",
    "Imported",
    "Invitation",
    "Invite",
    "Invites",
    "Items",
    "Key",
    "Keys",
    "Line",
    "Member",
    "Members",
    "NewKey",
    "Node",
    "Page",
    "Profile",
    "Progress",
    "Rating",
    "Record",
    "Reindexed",
    "Renamed",
    "Room",
    "Rooms",
    "SearchResult",
    "Secret",
    "SecretValue",
    "Secrets",
    "Source",
    "Stats",
    "StoredSecret",
    "ThreadStats",
    "Threads",
    "Versions",
    "Written",
]


class Source(Result):
    """The words behind an extracted fact."""

    id: str
    """The turn."""
    quote: str
    """The user's own words in it."""


class Written(Result):
    stored: bool
    """False when the memory was there already."""
    id: str | None
    """None only when Mnemoverse stored nothing, and did not say which memory this repeats."""
    superseded: Sequence[str] = ()
    """The memories that it replaced."""


class Erased(Result):
    erased: int
    """How many were found."""


class DomainStats(Result):
    name: str
    memories: int | None = None
    """Mnemoverse does not count each domain."""


class ThreadStats(Result):
    thread: str
    domain: str
    turns: int
    """Without those of a branch that was left."""

    @property
    def last_at(self) -> datetime:
        """The time of its newest memory."""
        return time_of(vars(self)["last_at"])


class Renamed(Result):
    renamed: int


class Rating(Result):
    updated_count: int
    """How many of the memories were found."""
    avg_valence: float | None = None
    """Their mean rating afterwards."""
    coactivation_edges: int | None = None
    """How many links changed."""


class Node(Result):
    concept: str
    degree: int
    """How many of the edges given touch it."""


class Edge(Result):
    source: str
    target: str
    weight: float
    valence: float
    count: int
    updated_at: str


class Progress(Result):
    """How far a long call has come. An import counts a file's bytes or a list's records."""

    phase: Literal[
        "migrating", "downloading", "checking", "storing", "indexing", "embedding", "extracting"
    ]
    done: int
    total: int


class Imported(Result):
    imported: int
    duplicates: int
    """Records that were stored already."""
    updated: int | None = None
    """Notes that had changed, if any."""
    removed: int | None = None
    """Notes that have gone from their file or folder, if any."""
    skipped: int | None = None
    """A folder's other files and a table's rows with no text, if any."""


class CheckResult(Result):
    ok: bool
    problems: list[str]
    """Each names its fix."""
    format: int
    engine: str
    path: str | None = None
    """The embedded store only."""
    journal: str | None = None
    """The embedded store only."""


class Reindexed(Result):
    rebuilt: int
    """Domains whose index was wrong."""
    embedded: int
    refused: int
    """Memories that the embedder would not take."""


class Room(Result):
    room_id: str
    address: str
    """The room as a `domain`."""
    name: str | None = None
    scope: str | None = None
    already_member: bool = False
    description: str | None = None
    role: str | None = None
    archived: bool = False


class Invitation(Result):
    _hidden = ("share_message", "join_url", "code")
    share_message: str
    """A sentence to send to the guest."""
    invite_id: str | None = None
    """What `revoke_invite` takes."""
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


class Invite(Result):
    invite_id: str
    scope: str
    max_uses: int
    uses: int
    expires_at: str
    revoked: bool


class NewKey(Result):
    _hidden = ("key",)
    id: str
    """What `revoke_key` takes."""
    key: str
    """Given only this once."""
    account: str
    domain: str | None = None


class CheckedKey(Result):
    """Apart from `id`, the options of a client for the key's holder."""

    id: str
    account: str
    domain: str | None = None
    max_memories: int | None = None
    max_bytes: int | None = None


class Key(CheckedKey):
    """A key's id, and never the key."""

    id: str
    account: str
    domain: str | None = None
    max_memories: int | None = None
    max_bytes: int | None = None
    label: str | None = None
    created_at: str
    revoked: bool


class StoredSecret(Result):
    alias: str


class SecretValue(Result):
    _hidden = ("value",)
    alias: str
    value: str


class Secret(Result):
    """A secret's alias, and never its value."""

    alias: str
    context: str
    concepts: list[str]


class Audience(TypedDict):
    """In past.dev's own spelling."""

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


class Identity(TypedDict):
    """In past.dev's own spelling."""

    identity: str
    traits: dict[str, str]
    lastSeenAt: str | None
    createdAt: str
    updatedAt: str
    origin: str


class FileResult(Result):
    text: str
    """For the model to read."""
    is_error: bool
    """The command was refused and changed nothing."""

    def __str__(self) -> str:
        return self.text


class Line(Result):
    id: str | None = None
    """Its memory's."""
    text: str
    """As the model reads it."""
    score: float | None = None
    """In a block that was just made, its memory's."""
    why: str
    """For people, so the words may change."""


class EarlierBlock(Result):
    index: int
    """The place in `messages` of the one that it ends."""
    text: str


class Extracted(Result):
    added: int
    """New facts."""
    replaced: int
    """Facts that a new one has superseded."""
    retracted: int
    """Facts that the user took back."""
    rejected: int
    """Proposals that failed the checks."""
    pending: int
    """The user's turns that still wait."""
    calls: int
    """To the model. In a dry run, how many it would take."""


class Record(Result):
    """A stored memory."""

    _nested: ClassVar = {"source": Source}
    id: str
    """A UUID."""
    content: str
    """Stored exactly, except that half a surrogate pair becomes U+FFFD."""
    domain: str
    """Whose it is. `general` when there is no pin and the write names none."""
    date_only: bool = False
    """It was given a date with no time, and `timestamp` is that date's start in UTC."""
    speaker: str | None = None
    """A conversation turn has one. A fact has none."""
    author: str | None = None
    """Who wrote it."""
    concepts: Sequence[str] = ()
    """Its keywords."""
    label: str | None = None
    """Its title."""
    metadata: dict[str, Any] | None = None
    """The write's, laid over the option `metadata`."""
    ref: str | None = None
    """The caller's own id, within one domain."""
    thread: str | None = None
    """The chat that it came from."""
    kind: Literal["fact", "turn", "document"] | None = None
    """What it is. An own store always says."""
    standing: bool = False
    """It comes first in the profile."""
    source: Source | None = None
    """What an extracted fact rests on."""
    hidden: bool = False
    """No search finds it, and no model is shown it."""
    etag: str | None = None
    """For the `if_match` of `put`. Only from a call by `ref`."""
    writer: str | None = None
    """In a room of an own store, the account that wrote it."""
    superseded_by: str | None = None
    """The memory that replaced it."""
    superseded_at: str | None = None
    """When it was replaced, on a service that says."""
    feedback: Sequence[dict[str, Any]] = ()
    """Its ratings. Only in an export."""
    valence: float | None = None
    """From -1 to 1, if the call asked for it."""

    @property
    def timestamp(self) -> datetime:
        """In UTC, to the microsecond."""
        return time_of(vars(self)["timestamp"])

    @property
    def updated_at(self) -> datetime | None:
        """When it was last changed or said again."""
        return time_of(vars(self)["updated_at"]) if "updated_at" in vars(self) else None

    @property
    def expires_at(self) -> datetime | None:
        """When it expires."""
        return time_of(vars(self)["expires_at"]) if "expires_at" in vars(self) else None


class Hit(Result):
    """A memory that a search found."""

    _nested: ClassVar = {"source": Source}
    id: str | None = None
    """What `forget` takes. A hosted service can find text that this client cannot forget."""
    content: str
    """Stored exactly, except that half a surrogate pair becomes U+FFFD."""
    domain: str
    """Whose it is. `general` when there is no pin and the write names none."""
    date_only: bool = False
    """It was given a date with no time, and `timestamp` is that date's start in UTC."""
    speaker: str | None = None
    """A conversation turn has one. A fact has none."""
    author: str | None = None
    """Who wrote it."""
    concepts: Sequence[str] = ()
    """Its keywords."""
    label: str | None = None
    """Its title."""
    metadata: dict[str, Any] | None = None
    """The write's, laid over the option `metadata`."""
    ref: str | None = None
    """The caller's own id, within one domain."""
    thread: str | None = None
    """The chat that it came from."""
    kind: Literal["fact", "turn", "document"] | None = None
    """What it is. An own store always says."""
    standing: bool = False
    """It comes first in the profile."""
    source: Source | None = None
    """What an extracted fact rests on."""
    writer: str | None = None
    """In a room of an own store, the account that wrote it."""
    superseded_by: str | None = None
    """The memory that replaced it."""
    superseded_at: str | None = None
    """When it was replaced, on a service that says."""
    valence: float | None = None
    """From -1 to 1, if the call asked for it."""
    score: float | None = None
    """Comparable only within one answer. past.dev gives none."""
    via: str | None = None
    """The concept that led to it, if it is no match itself."""
    shared: bool = False
    """With the option `also_read`, whether it is from one of those domains."""
    passage: str | None = None
    """Of a long memory, the part that matched."""
    heading: str | None = None
    """The headings that this passage stands under."""
    excerpts: Sequence[str] = ()
    """The quotations behind it. past.dev only."""

    @property
    def timestamp(self) -> datetime | None:
        """In UTC. A hosted service may give none."""
        return time_of(vars(self)["timestamp"]) if "timestamp" in vars(self) else None

    @property
    def updated_at(self) -> datetime | None:
        """When it was last changed or said again."""
        return time_of(vars(self)["updated_at"]) if "updated_at" in vars(self) else None

    @property
    def expires_at(self) -> datetime | None:
        """When it expires."""
        return time_of(vars(self)["expires_at"]) if "expires_at" in vars(self) else None


class Batch(_Listing[Written]):
    _field = "items"
    _nested: ClassVar = {"items": Written}
    items: list[Written]
    """In the order of the request."""


class Stats(Result):
    _nested: ClassVar = {"domains": DomainStats}
    memories: int
    domains: list[DomainStats]
    superseded: int | None = None
    """How many of `memories` are history."""
    hebbian_edges: int | None = None
    """The links between concepts."""
    episodes: int | None = None
    """Mnemoverse only."""
    prototypes: int | None = None
    """Mnemoverse only."""
    avg_valence: float | None = None
    """The mean over all memories. Mnemoverse always gives it."""
    avg_importance: float | None = None
    """Mnemoverse only."""


class Threads(_Listing[ThreadStats]):
    _field = "items"
    _nested: ClassVar = {"items": ThreadStats}
    items: list[ThreadStats]
    more: bool
    """There are earlier ones."""


class Graph(Result):
    _nested: ClassVar = {"nodes": Node, "edges": Edge}
    nodes: list[Node]
    edges: list[Edge]
    truncated: bool
    """`limit` cut the walk short."""
    min_weight_applied: float


class Rooms(_Listing[Room]):
    _field = "rooms"
    _nested: ClassVar = {"rooms": Room}
    rooms: list[Room]


class Members(_Listing[Member]):
    _field = "members"
    _nested: ClassVar = {"members": Member}
    members: list[Member]


class Invites(_Listing[Invite]):
    _field = "invites"
    _nested: ClassVar = {"invites": Invite}
    invites: list[Invite]


class Keys(_Listing[Key]):
    _field = "keys"
    _nested: ClassVar = {"keys": Key}
    keys: list[Key]


class Secrets(_Listing[Secret]):
    _field = "secrets"
    _nested: ClassVar = {"secrets": Secret}
    secrets: list[Secret]


class Audiences(_Listing[Audience]):
    _field = "audiences"
    audiences: list[Audience]


class Identities(Paged[Identity]):
    _field = "identities"
    identities: list[Identity]
    next_cursor: str | None
    """None on the last page."""


class SearchResult(_Listing[Hit]):
    _field = "items"
    _nested: ClassVar = {"items": Hit}
    items: list[Hit]
    """They end early past 4,000,000 characters."""
    more: bool
    """Further memories match."""
    degraded: bool
    """The search ran with less than it was set up with, such as by words only."""
    loading: bool = False
    """It is degraded since a local model, or its vectors, are still to come."""
    pending: bool = False
    """past.dev is still processing some of the project's writes."""


class Page(Paged[Record]):
    _field = "items"
    _nested: ClassVar = {"items": Record}
    items: list[Record]
    next_cursor: str | None
    """None on the last page."""


class Versions(_Listing[Record]):
    _field = "items"
    _nested: ClassVar = {"items": Record}
    items: list[Record]
    """They end early past 4,000,000 characters."""
    more: bool
    """There are earlier ones."""


class Items(_Listing[Record]):
    _field = "items"
    _nested: ClassVar = {"items": Record}
    items: list[Record]
    """Earlier ones are left out past 64,000,000 characters."""
    more: bool
    """The thread has earlier ones."""


class Context(_Listing[Hit]):
    _field = "items"
    _nested: ClassVar = {
        "earlier": EarlierBlock,
        "items": Hit,
        "lines": Line,
        "profile_lines": Line,
    }
    text: str
    """The recall block, or "" when there is nothing."""
    profile: str
    """The profile, or ""."""
    earlier: list[EarlierBlock]
    """With `messages`, the blocks that earlier ones were given."""
    message_index: int | None = None
    """With `messages`, the place of the one that `text` is for."""
    reasoning_from: int | None = None
    """The prompt's start has had to change, so drop the reasoning of the messages before this
    place.
    """
    items: list[Hit]
    """The memories in the block."""
    query: str
    """What the block was chosen for, or ""."""
    lines: list[Line]
    """The block's lines, each with the reason that it is there."""
    profile_lines: list[Line]
    """The same for the profile."""
    degraded: bool
    """The search ran with less than it was set up with, such as by words only."""
    loading: bool = False
    """It is degraded since a local model, or its vectors, are still to come."""

    def __str__(self) -> str:
        return self.text


class Profile(_Listing[Record]):
    _field = "items"
    _nested: ClassVar = {"items": Record}
    text: str
    """In its frame, or "" when there is no fact."""
    items: list[Record]
    """The facts in it."""

    def __str__(self) -> str:
        return self.text
