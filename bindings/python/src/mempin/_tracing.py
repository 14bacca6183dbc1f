"""The core's spans, for a host that has set up OpenTelemetry. It is never imported from here."""

import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

_API = "opentelemetry.trace"


def is_on() -> bool:
    """Frameworks load the API by themselves, so only a real provider counts."""
    if trace := sys.modules.get(_API):
        with suppress(Exception):
            idle = (trace.ProxyTracerProvider, trace.NoOpTracerProvider)
            return not isinstance(trace.get_tracer_provider(), idle)
    return False


def record(span: Mapping[str, Any], start_ns: int) -> None:
    """Makes the span of a call that has just ended, as a child of the caller's."""
    with suppress(Exception):
        trace = sys.modules[_API]
        made = trace.get_tracer("mempin").start_span(
            span["name"],
            kind=trace.SpanKind[span["kind"].upper()],
            attributes=span["attributes"],
            start_time=start_ns,
        )
        if "error.type" in span["attributes"]:
            made.set_status(trace.StatusCode.ERROR)
        made.end()
