"""The exceptions. docs/options.md and docs/operations.md list the codes."""

from typing import Any


class MempinError(Exception):
    """A refusal or a failed operation."""

    code: str
    """Stable, for programs: `invalid_domain`, `not_found`, `closed` and so on."""
    message: str
    retryable: bool = False
    """Whether a service may accept the same call later."""
    outcome_unknown: bool = False
    """A change may have been made all the same."""
    status: int | None = None
    request_id: str | None = None
    service_code: str | None = None
    service_message: str | None = None

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        return self.message


class InvalidInputError(MempinError, ValueError):
    """An option or an argument was refused. The message names it."""


class NotFoundError(MempinError):
    """No such memory, room or file."""


class ConflictError(MempinError):
    """The `ref` or id holds other content, the memory is superseded, or the invitation is spent."""


class LimitError(MempinError):
    """The domain holds `max_memories`."""


class UnsupportedError(MempinError):
    """The backend lacks this operation or argument."""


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


_CODES: dict[type[MempinError], str] = {
    InvalidInputError: "invalid_request invalid_argument invalid_domain invalid_option too_large "
    "empty_tools unknown_tool tool_not_allowed_with_domain missing_key placeholder_key "
    "unsendable_key insecure_base_url wrong_vault_key",
    NotFoundError: "not_found",
    ConflictError: "conflict",
    LimitError: "limit_reached",
    UnsupportedError: "unsupported",
    DeadlineError: "timeout",
    ClosedError: "closed",
    StoreError: "store_full store_read_only store_foreign store_too_new store_corrupt "
    "store_unavailable",
    ServiceError: "service_error network_error unreadable_answer",
    AuthError: "unauthorized forbidden",
    RateLimitError: "rate_limited quota_exceeded",
}
_CLASSES = {code: kind for kind, codes in _CODES.items() for code in codes.split()}


def error_of(fields: dict[str, Any]) -> MempinError:
    error = _CLASSES.get(fields["code"], MempinError)(fields["code"], fields["message"])
    vars(error).update(fields)
    return error
