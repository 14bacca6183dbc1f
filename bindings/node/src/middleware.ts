// The core's `context`, `capture` and `extract` around a model call, for ai 5, 6 and 7.
// See docs/recall.md.
import type { Client } from './client.js';
import { type Fields, fieldsOf } from './encode.js';
import { MempinError } from './error.js';
import { extractWith } from './extractor.js';
import {
  type Message,
  type Recalled,
  textOf,
  withMemory,
  withoutMemory,
  withSystemBlock,
} from './prompt.js';
import { type Part, Reply } from './reply.js';
import type { LanguageModel, MemoryMiddleware, MiddlewareOptions, Turn } from './types.js';
import { warnOnce } from './warnings.js';

interface Params {
  prompt: Message[];
  abortSignal?: AbortSignal;
}

/** For a drop-in, whose errors and prompts are its vendor's. */
interface Vendor {
  convert: (error: unknown) => unknown;
}

const OWN_OPTIONS = {
  onError: 'function',
  required: 'boolean',
  capture: 'boolean',
  beforeCapture: 'function',
  learn: 'boolean',
  waitUntil: 'function',
};
const SCOPE = ['domain', 'thread'];

const DEGRADED =
  'recall may miss memories, since the embedder failed or some have no vector; ' +
  '`check` says which, and `reindex` adds the vectors';

/** The code alone, since a service's own words may quote a memory. */
function failureNotice(error: unknown, work: string): string {
  const code = error instanceof MempinError ? error.code : 'unknown';
  return `${work} failed (${code}), and the chat went on without it; \`onError\` is told of each failure`;
}

const turnsOf = (prompt: Message[]) =>
  prompt.map((message) => ({ role: message.role, text: textOf(message) }));

/** The `domain` and the `thread` that are given, with what `resolve` makes of a function. */
function scopeOf(limits: Fields, resolve: (given: (params: Params) => unknown) => unknown): Fields {
  const given = Object.entries(limits).filter(([name]) => SCOPE.includes(name));
  return Object.fromEntries(
    given.map(([name, value]) => [
      name,
      typeof value === 'function' ? resolve(value as () => unknown) : value,
    ]),
  );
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
  for (const name of ['query', 'messages'].filter((each) => each in limits)) {
    throw new MempinError(
      'invalid_option',
      `\`${name}\` is no option: it comes from the model call`,
    );
  }
  const { thread, ...whose } = scopeOf(limits, () => 'general');
  client.checkAsOptions('context', { ...limits, ...whose, thread }, deadlineMs);
  if (options.learn) client.checkAsOptions('extract', { ...whose, host: true }, undefined);
  return [options, limits];
}

export function middlewareOf(client: Client, given: unknown, vendor?: Vendor): MemoryMiddleware {
  const [options, limits] = checked(client, given);
  const { onError, required, beforeCapture, learn, waitUntil, deadlineMs } = options;
  const convert = vendor?.convert ?? ((error: unknown) => error);
  /** By the params that a model is sent, those that the application gave. */
  const originals = new WeakMap<Params, Params>();

  function report(error: unknown, work = 'recall or capture', isThrown = false): void {
    // The chat neither waits for the callback nor fails with it.
    if (onError) (async () => onError(convert(error) as MempinError))().catch(() => {});
    else if (!isThrown) warnOnce(failureNotice(error, work));
  }

  async function recall(params: Params): Promise<Message[]> {
    const { prompt, abortSignal: signal } = params;
    const last = prompt.findLast(({ role }) => role === 'user');
    if (!last) return prompt;
    try {
      const said = vendor ? { query: textOf(last) } : { messages: turnsOf(prompt) };
      const args = { ...limits, ...scopeOf(limits, (of) => of(params)), ...said };
      const recalled = await client.run<Recalled>('context', args, { signal, deadlineMs });
      if (recalled.degraded) warnOnce(DEGRADED);
      if (!vendor) return withMemory(prompt, recalled);
      return recalled.text ? withSystemBlock(prompt, recalled.text) : prompt;
    } catch (error) {
      signal?.throwIfAborted();
      report(error, undefined, required);
      if (required) throw convert(error);
      return vendor ? prompt : withoutMemory(prompt);
    }
  }

  /** A turn with no words keeps its place in the thread, and is not stored. */
  async function screened({ role, text }: { role: string; text: string }) {
    if (!beforeCapture || !text || (role !== 'user' && role !== 'assistant')) return { role, text };
    const kept = await beforeCapture({ role, text } satisfies Turn);
    return { role, text: typeof kept === 'string' ? kept : '' };
  }

  async function store(sent: Params, reply: Reply, model: LanguageModel): Promise<void> {
    const params = originals.get(sent) ?? sent;
    if (reply.failed || params.abortSignal?.aborted) return;
    try {
      const { thread, ...whose } = scopeOf(limits, (of) => of(params));
      const messages = await Promise.all(turnsOf(params.prompt).map(screened));
      const { text } = await screened({ role: 'assistant', text: reply.finalAnswer ?? '' });
      await client.run(
        'capture',
        { ...whose, thread, messages, answer: text || undefined },
        { deadlineMs },
      );
      if (!learn || reply.finalAnswer === undefined) return;
      const learning = client
        .run('extract', { ...whose, host: true, whenDue: true }, { extract: extractWith(model) })
        .then(
          () => {},
          (error) => report(error, 'extraction'),
        );
      waitUntil?.(learning);
    } catch (error) {
      report(error);
    }
  }

  const recalling: MemoryMiddleware = {
    // The one value that the types of all three majors accept. None reads it.
    specificationVersion: 'v3',
    async transformParams({ params }) {
      const prompt = await recall(params);
      const isSame =
        prompt.length === params.prompt.length &&
        prompt.every((each, i) => each === params.prompt[i]);
      const sent = isSame ? params : { ...params, prompt };
      originals.set(sent, params);
      return sent;
    },
  };
  if (!options.capture && !learn) return recalling;

  // Both wait for the write, since a serverless host may freeze once it has answered.
  return {
    ...recalling,
    async wrapGenerate({ doGenerate, params, model }) {
      const result = await doGenerate();
      await store(params, Reply.of(result), model);
      return result;
    },
    async wrapStream({ doStream, params, model }) {
      const result = await doStream();
      const reply = new Reply();
      const watcher = new TransformStream<Part, Part>({
        transform(part, controller) {
          reply.add(part);
          controller.enqueue(part);
        },
        // Never reached by a stream that broke or was cancelled.
        flush: () => store(params, reply, model),
      });
      return { ...result, stream: result.stream.pipeThrough(watcher) };
    },
  };
}
