// Spans, with the real OpenTelemetry SDK and an exporter that keeps them in memory.
import '../support/frameworks.mjs';
import assert from 'node:assert/strict';
import { beforeEach, test } from 'node:test';
import { createMemory } from 'mempin';
import { KEY, past, serve } from '../support/service.mjs';
import { newMemory } from '../support/stores.mjs';

const { SpanKind, SpanStatusCode, trace } = await import('@opentelemetry/api');
const sdk = await import('@opentelemetry/sdk-trace-node');

const exporter = new sdk.InMemorySpanExporter();
const processor = new sdk.SimpleSpanProcessor(exporter);
// Made before there is a provider, as a module's own memory is.
const early = newMemory({ domain: 'ana' });
new sdk.NodeTracerProvider({ spanProcessors: [processor] }).register();
beforeEach(() => exporter.reset());

const spans = () => exporter.getFinishedSpans();
const milliseconds = ([seconds, nanoseconds]) => seconds * 1e3 + nanoseconds / 1e6;

test("each call is a child of its own caller's span, and holds no text", async () => {
  const inSpan = (name, work) =>
    trace.getTracer('app').startActiveSpan(name, (span) => work().finally(() => span.end()));
  await Promise.all([
    inSpan('one', () => early.write('Likes oolong.')),
    inSpan('other', () => early.call('memory_read', { query: 'oolong' })),
  ]);
  const named = Object.fromEntries(spans().map((span) => [span.name, span]));
  assert.deepEqual(Object.keys(named).sort(), ['create_memory', 'one', 'other', 'search_memory']);
  for (const [child, parent] of [
    [named.create_memory, named.one],
    [named.search_memory, named.other],
  ]) {
    assert.equal(child.parentSpanContext.spanId, parent.spanContext().spanId);
    assert.deepEqual([child.instrumentationScope.name, child.kind], ['mempin', SpanKind.INTERNAL]);
    assert.equal(child.attributes['gen_ai.operation.name'], child.name);
    assert.equal(child.status.code, SpanStatusCode.UNSET);
    assert.ok(milliseconds(child.duration) > 0);
    assert.doesNotMatch(JSON.stringify(child.attributes), /oolong/);
  }
});

test('`traceContent` adds the text', async () => {
  await newMemory({ domain: 'ana', traceContent: true }).search('oolong');
  assert.equal(spans()[0].attributes['gen_ai.memory.query.text'], 'oolong');
});

test('a failure is an error with its code and no description', async () => {
  await assert.rejects(early.search({ query: 'tea', domain: 'ben' }), { code: 'invalid_domain' });
  const [{ status, attributes }] = spans();
  assert.deepEqual(
    [status, attributes['error.type']],
    [{ code: SpanStatusCode.ERROR }, 'invalid_domain'],
  );
});

test('a hosted call is a client span that covers its request', async (t) => {
  let asked;
  const { url } = await serve(t, (request) => {
    asked = Date.now();
    return past(request);
  });
  await createMemory({ backend: 'past', apiKey: KEY, baseUrl: url, domain: 'ana' }).search('tea');
  const [{ kind, attributes, startTime }] = spans();
  assert.deepEqual([kind, attributes['server.address']], [SpanKind.CLIENT, '127.0.0.1']);
  assert.ok(milliseconds(startTime) <= asked);
});

test('an operation that the conventions do not name has no span', async () => {
  await early.check();
  assert.deepEqual(spans(), []);
});

test('a tracer that throws fails no call', async (t) => {
  const onStart = t.mock.method(processor, 'onStart', assert.fail);
  assert.ok((await early.write('Sails.')).stored);
  assert.equal(onStart.mock.callCount(), 1);
});
