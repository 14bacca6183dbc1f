// OpenTelemetry spans, through the provider that the host has registered. See docs/tracing.md.

/** The core decides all that a span says. */
export interface CoreSpan {
  name: string;
  kind: 'internal' | 'client';
  attributes: Record<string, unknown>;
}

interface Span {
  setStatus(status: { code: number }): unknown;
  end(time: number): void;
}

interface TracerProvider {
  getTracer(name: string): { startSpan(name: string, options: object): Span };
}

// Every copy of @opentelemetry/api 1.x meets here, so none has to be imported.
const API = Symbol.for('opentelemetry.js.api.1');
const KINDS = { internal: 0, client: 2 };
const STATUS_ERROR = 2;

/** Notes the time, and gives what makes the span. With no tracer provider, it gives undefined. */
export function startSpan(): ((span: CoreSpan) => void) | undefined {
  const provider = (globalThis as { [API]?: { trace?: TracerProvider } })[API]?.trace;
  if (!provider) return undefined;
  const [startTime, started] = [Date.now(), performance.now()];
  return ({ name, kind, attributes }) => {
    try {
      const options = { kind: KINDS[kind], attributes, startTime };
      const span = provider.getTracer('mempin').startSpan(name, options);
      if ('error.type' in attributes) span.setStatus({ code: STATUS_ERROR });
      span.end(startTime + (performance.now() - started));
    } catch {
      // The call has been made, and a tracer's fault must not hide its result.
    }
  };
}
