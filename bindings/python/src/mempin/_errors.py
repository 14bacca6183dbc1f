# Generated from core/spec by scripts/generate. Do not edit.
"""The exception for each code. docs/operations.md lists the codes."""

from __future__ import annotations

from ._error import MempinError

__all__ = [
    "AuthError",
    "ClosedError",
    "ConflictError",
    "DeadlineError",
    "InvalidInputError",
    "LimitError",
    "MempinError",
    "NotFoundError",
    "RateLimitError",
    "ServiceError",
    "StoreError",
    "UnsupportedError",
]


class InvalidInputError(MempinError, ValueError):
    """An option or an argument was refused. The message names it."""


class NotFoundError(MempinError):
    """No such memory, room, key, secret, file or store."""


class ConflictError(MempinError):
    """The store holds something that the call would contradict."""


class LimitError(MempinError):
    """The domain is at `max_memories` or `max_bytes`."""


class UnsupportedError(MempinError):
    """The backend lacks this operation, argument or tool."""


class DeadlineError(MempinError):
    """The call's time ran out."""


class ClosedError(MempinError):
    """The memory was closed."""


class StoreError(MempinError):
    """The store could not be opened, read or written."""


class ServiceError(MempinError):
    """A hosted service failed, or could not be reached."""


class AuthError(ServiceError):
    """A key was refused; or the service, or the rules of rooms or keys, refused this use."""


class RateLimitError(ServiceError):
    """Too many requests for now, or, unless `retryable`, a spent quota."""


CLASSES: dict[str, type[MempinError]] = {
    "invalid_option": InvalidInputError,
    "invalid_domain": InvalidInputError,
    "empty_tools": InvalidInputError,
    "unknown_tool": InvalidInputError,
    "tool_not_allowed_with_domain": InvalidInputError,
    "invalid_request": InvalidInputError,
    "invalid_argument": InvalidInputError,
    "too_large": InvalidInputError,
    "missing_key": InvalidInputError,
    "placeholder_key": InvalidInputError,
    "unsendable_key": InvalidInputError,
    "insecure_base_url": InvalidInputError,
    "wrong_vault_key": InvalidInputError,
    "not_found": NotFoundError,
    "conflict": ConflictError,
    "limit_reached": LimitError,
    "unsupported": UnsupportedError,
    "timeout": DeadlineError,
    "closed": ClosedError,
    "store_full": StoreError,
    "store_read_only": StoreError,
    "store_foreign": StoreError,
    "store_too_new": StoreError,
    "store_corrupt": StoreError,
    "store_unavailable": StoreError,
    "service_error": ServiceError,
    "network_error": ServiceError,
    "unreadable_answer": ServiceError,
    "unauthorized": AuthError,
    "forbidden": AuthError,
    "rate_limited": RateLimitError,
    "quota_exceeded": RateLimitError,
}
