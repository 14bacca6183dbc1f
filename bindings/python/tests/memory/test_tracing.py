"""Spans, with OpenTelemetry's real SDK and an exporter that keeps them in memory."""

import asyncio
import time

import mempin
import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.sdk.trace.sampling import ALWAYS_ON
from python_support import finish, start

CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"


@pytest.fixture
def provider(monkeypatch):
    """`set_tracer_provider` works once in a process, and would outlast the test."""
    for name in (CAPTURE, "OTEL_SDK_DISABLED"):
        monkeypatch.delenv(name, raising=False)
    made = TracerProvider(ALWAYS_ON, shutdown_on_exit=False)
    monkeypatch.setattr(trace, "_TRACER_PROVIDER", made)
    return made


@pytest.fixture
def spans(provider):
    exporter = InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    return exporter.get_finished_spans


def test_a_call_is_a_span_under_the_callers_and_holds_no_text(spans):
    app = trace.get_tracer("app")
    with mempin.Memory(domain="ana@example.com") as memory, app.start_as_current_span("request"):
        memory.write("Likes oolong.")
        memory.search("oolong")
        memory.call("memory_read", {"query": "oolong"})
    *ours, request = spans()
    assert [span.name for span in ours] == ["create_memory", "search_memory", "search_memory"]
    for span in ours:
        assert (span.parent, span.kind) == (request.context, trace.SpanKind.INTERNAL)
        assert (span.instrumentation_scope.name, span.status.is_ok) == ("mempin", True)
        assert span.attributes["gen_ai.memory.record.count"] == 1
        assert not any(word in span.to_json() for word in ("oolong", "ana@"))


def test_a_span_starts_before_the_work(spans):
    times = []

    def embed(texts):
        times.append(time.time_ns())
        return [[1.0, 0.0]] * len(texts)

    with mempin.Memory(embedder=embed) as memory:
        memory.write("Likes oolong.")
    assert spans()[0].start_time <= times[0] <= spans()[0].end_time


def test_each_task_has_its_own_parent(spans):
    async def request(memory, name):
        with trace.get_tracer("app").start_as_current_span(name) as span:
            await (memory.search("tea") if name == "reading" else memory.write("Likes tea."))
        return span.get_span_context()

    async def both():
        async with mempin.AsyncMemory() as memory:
            return await asyncio.gather(request(memory, "reading"), request(memory, "writing"))

    contexts = asyncio.run(both())
    parents = {span.name: span.parent for span in spans()}
    assert [parents["search_memory"], parents["create_memory"]] == contexts


def test_a_failure_has_its_code_and_no_message(spans):
    with mempin.Memory() as memory, pytest.raises(mempin.NotFoundError):
        memory.get("oolong")
    [span] = spans()
    assert (span.status.status_code, span.status.description) == (trace.StatusCode.ERROR, None)
    assert (span.attributes["error.type"], span.events) == ("not_found", ())
    assert "oolong" not in span.to_json()


def test_text_is_there_when_asked_for(spans):
    with mempin.Memory(trace_content=True) as memory:
        memory.write("Likes oolong.")
        memory.search("oolong")
    assert spans()[-1].attributes["gen_ai.memory.query.text"] == "oolong"
    assert "Likes oolong." in spans()[-1].attributes["gen_ai.memory.records"]


def test_a_broken_processor_fails_no_call(provider):
    class Broken(SpanProcessor):
        def on_start(self, *_, **__):
            raise RuntimeError("the app's own fault")

    provider.add_span_processor(Broken())
    with mempin.Memory() as memory:
        assert memory.write("Likes tea.").stored


def test_tracing_waits_for_the_host_to_set_it_up():
    source = """
        import sys, mempin
        memory = mempin.Memory()
        memory.write("Likes tea.")
        print("opentelemetry" in sys.modules)
        from opentelemetry import trace
        print(mempin._tracing.is_on())
        from opentelemetry.sdk.trace import TracerProvider
        trace.set_tracer_provider(TracerProvider())
        print(mempin._tracing.is_on())
    """
    assert finish(start(source)).split() == ["False", "False", "True"]
