"""The base of the exceptions in _errors."""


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
