// The core's `context` and `capture` around a model call, for ai 5, 6 and 7. See docs/recall.md.
import type { Client } from './client.js';
import { type Fields, fieldsOf } from './encode.js';
import { MempinError } from './error.js';
import type { MemoryMiddleware, MiddlewareOptions } from './types.js';
import { warnOnce } from './warnings.js';

/** Of a message, a reply or a stream. */
interface Part {
  type: string;
  text?: string;
  delta?: string;
  providerExecuted?: boolean;
  finishReason?: FinishReason;
}

interface Message {
  role: string;
  content: string | Part[];
}

interface Params {
  prompt: Message[];
  abortSignal?: AbortSignal;
}

interface Block {
  text: string;
  degraded: boolean;
}

/** Bare in ai 5. */
type FinishReason = string | { unified: string };

const OWN_OPTIONS = { onError: 'function', required: 'boolean', capture: 'boolean' };

const DEGRADED =
  'recall may miss memories, since the embedder failed or some have no vector; ' +
  '`check` says which, and `reindex` adds the vectors';

/** The code alone, since a service's own words may quote a memory. */
function failureNotice(error: unknown): string {
  const code = error instanceof MempinError ? error.code : 'unknown';
  return `recall or capture failed (${code}), and the chat went on without it; \`onError\` is told of each failure`;
}

function textOf({ content }: Message): string {
  if (typeof content === 'string') return content;
  return content.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n');
}

/** Some providers refuse a system message anywhere later. */
function withBlock(prompt: Message[], block: string): Message[] {
  const first = prompt.findIndex((message) => message.role !== 'system');
  return [...prompt.slice(0, first), { role: 'system', content: block }, ...prompt.slice(first)];
}

/** What one model call said, gathered part by part. */
class Reply {
  #text = '';
  #reason: string | undefined;
  #callsTools = false;
  #hasError = false;

  add(part: Part): void {
    const { type, finishReason: reason } = part;
    if (type === 'text') this.#text += part.text;
    else if (type === 'text-delta') this.#text += part.delta;
    else if (type === 'tool-call') this.#callsTools ||= !part.providerExecuted;
    else if (type === 'error') this.#hasError = true;
    else if (type === 'finish') this.#reason = typeof reason === 'object' ? reason.unified : reason;
  }

  get failed(): boolean {
    return this.#hasError || this.#reason === undefined || this.#reason === 'error';
  }

  /** Providers end a stream that was cut off with the reason `other` or `unknown`. */
  get finalAnswer(): string | undefined {
    const isFinal = !this.#callsTools && (this.#reason === 'stop' || this.#reason === 'length');
    return isFinal ? this.#text : undefined;
  }
}

/** Refuses a bad option now, since a model call goes on after a failure. */
function checked(client: Client, given: unknown): [MiddlewareOptions, Fields] {
  const { deadlineMs, ...limits } = fieldsOf(given, 'the options', 'invalid_option');
  const options: Fields = { deadlineMs };
  for (const [name, type] of Object.entries(OWN_OPTIONS)) {
    const value = limits[name] ?? undefined;
    if (value !== undefined && typeof value !== type) {
      throw new MempinError('invalid_option', `\`${name}\` must be a ${type}`);
    }
    options[name] = value;
    delete limits[name];
  }
  if ('query' in limits) {
    throw new MempinError('invalid_option', "`query` is no option: it is the user's last message");
  }
  client.checkAsOptions('context', limits, deadlineMs);
  return [options, limits];
}

export function middlewareOf(
  client: Client,
  given: unknown,
  convert = (error: unknown): unknown => error,
): MemoryMiddleware {
  const [{ onError, required, capture, deadlineMs }, limits] = checked(client, given);

  function report(error: unknown, isThrown = false): void {
    // The chat neither waits for the callback nor fails with it.
    if (onError) (async () => onError(convert(error) as MempinError))().catch(() => {});
    else if (!isThrown) warnOnce(failureNotice(error));
  }

  async function recall(params: Params): Promise<string> {
    const { prompt, abortSignal: signal } = params;
    const message = prompt.findLast(({ role }) => role === 'user');
    if (!message) return '';
    try {
      const args = { ...limits, query: textOf(message) };
      const block = await client.run<Block>('context', args, { signal, deadlineMs });
      if (block.degraded) warnOnce(DEGRADED);
      return block.text;
    } catch (error) {
      signal?.throwIfAborted();
      report(error, required);
      if (required) throw convert(error);
      return '';
    }
  }

  async function store({ prompt, abortSignal }: Params, reply: Reply): Promise<void> {
    if (reply.failed || abortSignal?.aborted) return;
    const messages = prompt.map((message) => ({ role: message.role, text: textOf(message) }));
    const scope = { ...('domain' in limits && { domain: limits.domain }), thread: limits.thread };
    await client
      .run('capture', { ...scope, messages, answer: reply.finalAnswer }, { deadlineMs })
      .catch(report);
  }

  const recalling: MemoryMiddleware = {
    // The one value that the types of all three majors accept. None reads it.
    specificationVersion: 'v3',
    async transformParams({ params }) {
      const block = await recall(params);
      return block ? { ...params, prompt: withBlock(params.prompt, block) } : params;
    },
  };
  if (!capture) return recalling;

  // Both wait for the write, since a serverless host may freeze once it has answered.
  return {
    ...recalling,
    async wrapGenerate({ doGenerate, params }) {
      const result = await doGenerate();
      const reply = new Reply();
      for (const part of result.content) reply.add(part);
      reply.add({ type: 'finish', finishReason: result.finishReason });
      await store(params, reply);
      return result;
    },
    async wrapStream({ doStream, params }) {
      const result = await doStream();
      const reply = new Reply();
      const watcher = new TransformStream<Part, Part>({
        transform(part, controller) {
          reply.add(part);
          controller.enqueue(part);
        },
        // Never reached by a stream that broke or was cancelled.
        flush: () => store(params, reply),
      });
      return { ...result, stream: result.stream.pipeThrough(watcher) };
    },
  };
}
