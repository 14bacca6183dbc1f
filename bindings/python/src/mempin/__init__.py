"""Long-term memory for AI agents."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

from ._embedder import EmbedderSettings
from ._errors import (
    AuthError,
    ClosedError,
    ConflictError,
    DeadlineError,
    InvalidInputError,
    LimitError,
    MempinError,
    NotFoundError,
    RateLimitError,
    ServiceError,
    StoreError,
    UnsupportedError,
)
from ._local import local_embedder
from ._memory import AsyncMemory, Memory
from ._native import lib as _lib
from ._results import (
    ApprovalRequest,
    Audience,
    Audiences,
    Batch,
    CheckResult,
    Context,
    DomainStats,
    Edge,
    Erased,
    Graph,
    Hit,
    Identities,
    Identity,
    Imported,
    Invitation,
    Invite,
    Invites,
    Member,
    Members,
    Node,
    Page,
    Progress,
    Rating,
    Record,
    Reindexed,
    Result,
    Room,
    Rooms,
    SearchResult,
    Secret,
    Secrets,
    SecretValue,
    Stats,
    StoredSecret,
    Tool,
    ToolResult,
    Written,
)

__all__ = [
    "ApprovalRequest",
    "AsyncMemory",
    "Audience",
    "Audiences",
    "AuthError",
    "Batch",
    "CheckResult",
    "ClosedError",
    "ConflictError",
    "Context",
    "DeadlineError",
    "DomainStats",
    "Edge",
    "EmbedderSettings",
    "Erased",
    "Graph",
    "Hit",
    "Identities",
    "Identity",
    "Imported",
    "InvalidInputError",
    "Invitation",
    "Invite",
    "Invites",
    "LimitError",
    "Member",
    "Members",
    "Memory",
    "MempinError",
    "Node",
    "NotFoundError",
    "Page",
    "Progress",
    "RateLimitError",
    "Rating",
    "Record",
    "Reindexed",
    "Result",
    "Room",
    "Rooms",
    "SearchResult",
    "Secret",
    "SecretValue",
    "Secrets",
    "ServiceError",
    "Stats",
    "StoreError",
    "StoredSecret",
    "Tool",
    "ToolResult",
    "UnsupportedError",
    "Written",
    "local_embedder",
]
__version__: str = _lib.mempin_version()

if not TYPE_CHECKING:

    def __getattr__(name):
        """Each adapter imports its framework, so it is loaded when first named."""
        if name in ("langchain", "openai_agents", "pydantic_ai"):
            return _import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
