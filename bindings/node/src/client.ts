import { unlessAborted } from './abort.js';
import { browserRefusal, isBrowser } from './browser.js';
import { type Fields, respelled, toolArguments } from './encode.js';
import type { Engine, Handle } from './engine.js';
import { MempinError } from './error.js';
import { type CoreError, type CoreEvent, errorOf, parseEvent, resultOf } from './events.js';
import { heedNotices } from './notices.js';
import { reworded, settingsOf } from './options.js';
import type { Drivers, Queue } from './queue.js';
import type {
  Extract,
  ImportOptions,
  MemoryOptions,
  ToolCallOptions,
  ToolResult,
} from './types.js';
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
  readonly #approve: MemoryOptions['approve'];
  readonly #drivers: Drivers;
  #closing: Promise<void> | undefined;

  constructor(queue: Queue, options: unknown) {
    const { json, approve, drivers, allowsBrowser } = settingsOf(options);
    const opened = open(queue.engine, json);
    this.#handle = typeof opened === 'string' ? refuse(opened) : opened;
    this.#queue = queue;
    this.#approve = approve;
    this.#drivers = drivers;
    if (!allowsBrowser && isBrowser() && this.ask<Service>({ ask: 'service' }).base_url) {
      throw browserRefusal();
    }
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
    const whole = { ...request, deadline_ms: options.deadlineMs, raw: options.raw };
    const drivers = { ...this.#drivers, extract: this.#drivers.extract ?? options.extract };
    const event = await this.#queue.submit(this.#handle, whole, options, drivers);
    heedNotices(event, async (next) => resultOf(await this.#submit(next, {})));
    return event;
  }

  get hasApprover(): boolean {
    return this.#approve !== undefined;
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
    const approve = this.#approve;
    if (approved === undefined && approve && this.needsApproval(tool, args)) {
      approved = await unlessAborted(signal, () =>
        approve({ tool, args: parsedIfPossible(args), signal }),
      );
    }
    const request = { tool, args, approved: approved === true };
    return resultOf(await this.#submit(request, options));
  }
}
