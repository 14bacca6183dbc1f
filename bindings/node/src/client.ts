import { unlessAborted } from './abort.js';
import { browserRefusal, isBrowser } from './browser.js';
import { type Fields, respelled, toolArguments } from './encode.js';
import type { Engine, Handle } from './engine.js';
import { MempinError } from './error.js';
import { type CoreError, type CoreEvent, errorOf, parseEvent, resultOf } from './events.js';
import { handleNotices } from './notices.js';
import { reworded, type Settings } from './options.js';
import type { Queue } from './queue.js';
import { startSpan } from './tracing.js';
import type { Extract, ImportOptions, ToolCallOptions, ToolResult } from './types.js';
import { offsetsOf } from './zone.js';

export type RequestOptions = ImportOptions &
  ToolCallOptions & {
    raw?: boolean;
    /** Stands in for the `extractor` option. */
    extract?: Extract;
  };

/** A hosted backend's defaults. An own store has none. */
export interface Service {
  base_url?: string;
  timeout_ms?: number;
}

function refuse(json: string): never {
  const { error }: { error: CoreError } = JSON.parse(json);
  throw errorOf({ ...error, message: reworded(error.message) });
}

/** Where the core finds no file for the time zone, JavaScript may still know it. */
function open(engine: Engine, json: string): Handle | string {
  const opened = engine.open(json);
  if (typeof opened !== 'string' || !opened.includes('"`time_zone` ')) return opened;
  const options: Fields = JSON.parse(json);
  const offsets = typeof options.time_zone === 'string' && offsetsOf(options.time_zone);
  return offsets ? engine.open(JSON.stringify({ ...options, zone_offsets: offsets })) : opened;
}

function parsedIfPossible(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** One client of the core: operations, tool calls and questions, with JavaScript values. */
export class Client {
  readonly #queue: Queue;
  readonly #handle: Handle;
  readonly #settings: Settings;
  #closing: Promise<void> | undefined;

  constructor(queue: Queue, settings: Settings) {
    const { json, allowsBrowser } = settings;
    const opened = open(queue.engine, json);
    this.#handle = typeof opened === 'string' ? refuse(opened) : opened;
    this.#queue = queue;
    this.#settings = settings;
    if (!allowsBrowser && isBrowser() && this.ask<Service>({ ask: 'service' }).base_url) {
      throw browserRefusal();
    }
  }

  get isPinned(): boolean {
    return 'domain' in this.ask<object>({ ask: 'client' });
  }

  get hasExtractor(): boolean {
    return 'extractor' in JSON.parse(this.#settings.json);
  }

  /** Another client of the same store, pinned to `domain`. The core refuses a missing one. */
  pinned(domain: unknown): Client {
    const { path, domain: pin } = this.ask<Fields>({ ask: 'client' });
    if (this.#closing) throw new MempinError('closed', 'the memory has been closed');
    if (pin !== undefined) {
      throw new MempinError('invalid_domain', '`domain` cannot be a function under a pin');
    }
    if (path === ':memory:') {
      throw new MempinError('invalid_option', 'a store in memory serves one client; give a `path`');
    }
    const options = {
      ...JSON.parse(this.#settings.json),
      ...respelled({ domain }, 'invalid_option'),
    };
    const json = JSON.stringify(path ? { ...options, path } : options);
    return new Client(this.#queue, { ...this.#settings, json });
  }

  ask<T>(question: object): T {
    return resultOf(parseEvent(this.askForText(question)));
  }

  /** The answer's event, unparsed. */
  askForText(question: object): string {
    return this.#queue.engine.ask(this.#handle, JSON.stringify(question));
  }

  async run<T extends object>(op: string, args: Fields, options: RequestOptions): Promise<T> {
    const request: Fields = { op, args: respelled(args, 'invalid_argument') };
    if (options.onProgress) request.progress = true;
    return resultOf(await this.#submit(request, options));
  }

  /** Refuses now what `run` would refuse later, for arguments that were given as options. */
  checkAsOptions(op: string, args: Fields, deadlineMs: unknown): void {
    const request = respelled({ op, deadlineMs, asOptions: true }, 'invalid_option');
    this.ask({ ask: 'admit', ...request, args: respelled(args, 'invalid_option') });
  }

  close(): Promise<void> {
    this.#closing ??= this.run('close', {}, {}).then(() => undefined);
    return this.#closing;
  }

  async #submit(request: Fields, options: RequestOptions): Promise<CoreEvent> {
    const { deadlineMs, raw } = options;
    const endSpan = startSpan();
    const whole = { ...request, deadline_ms: deadlineMs, raw, span: endSpan && true };
    const own = this.#settings.drivers;
    const drivers = { ...own, extract: own.extract ?? options.extract };
    const event = await this.#queue.submit(this.#handle, whole, options, drivers);
    if (event.span) endSpan?.(event.span);
    handleNotices(event, async (next) => resultOf(await this.#submit(next, {})));
    return event;
  }

  get hasApprover(): boolean {
    return this.#settings.approve !== undefined;
  }

  /** False for a call that cannot be read: that one fails when it runs, approved or not. */
  needsApproval(tool: string, args: unknown): boolean {
    try {
      const question = { ask: 'needs_approval', tool, args: toolArguments(args) };
      return this.ask<{ needs_approval: boolean }>(question).needs_approval;
    } catch (error) {
      if (error instanceof MempinError) return false;
      throw error;
    }
  }

  async call(tool: string, input: unknown, options: RequestOptions): Promise<ToolResult> {
    const { signal } = options;
    signal?.throwIfAborted();
    let args: string;
    try {
      // Fixed here, so that what runs is what `approve` was shown.
      args = toolArguments(input);
    } catch (error) {
      if (!(error instanceof MempinError)) throw error;
      return { content: [{ type: 'text', text: `Error: ${error.message}` }], isError: true };
    }

    let approved: unknown = options.approved;
    const { approve } = this.#settings;
    if (approved === undefined && approve && this.needsApproval(tool, args)) {
      approved = await unlessAborted(signal, () =>
        approve({ tool, args: parsedIfPossible(args), signal }),
      );
    }
    const request = { tool, args, approved: approved === true };
    return resultOf(await this.#submit(request, options));
  }
}
