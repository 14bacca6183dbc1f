"""Long-term memory for AI agents."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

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
    Node,
    Page,
    Progress,
    Rating,
    Record,
    Result,
    Room,
    Rooms,
    SearchResult,
    Secret,
    Secrets,
    Stats,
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
    "Erased",
    "Graph",
    "Hit",
    "Identities",
    "Identity",
    "Imported",
    "InvalidInputError",
    "Invitation",
    "LimitError",
    "Memory",
    "MempinError",
    "Node",
    "NotFoundError",
    "Page",
    "Progress",
    "RateLimitError",
    "Rating",
    "Record",
    "Result",
    "Room",
    "Rooms",
    "SearchResult",
    "Secret",
    "Secrets",
    "ServiceError",
    "Stats",
    "StoreError",
    "Tool",
    "ToolResult",
    "UnsupportedError",
    "Written",
]
__version__: str = _lib.mempin_version()

if not TYPE_CHECKING:

    def __getattr__(name):
        """Each adapter imports its framework, so it is loaded when first named."""
        if name in ("langchain", "openai_agents", "pydantic_ai"):
            return _import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
