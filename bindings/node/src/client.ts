import { unlessAborted } from './abort.js';
import { type Fields, fieldsOf, respelled, toolArguments } from './encode.js';
import type { Handle } from './engine.js';
import { MempinError } from './error.js';
import { parseEvent, resultOf } from './events.js';
import type { Queue } from './queue.js';
import type { ImportOptions, MemoryOptions, ToolCallOptions, ToolResult } from './types.js';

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

  constructor(queue: Queue, options: unknown) {
    const fields = fieldsOf(options, 'the options', 'invalid_option');
    const { approve } = fields;
    delete fields.approve;
    if (typeof approve === 'function') {
      this.#approve = approve.bind(options);
    } else if (approve !== undefined && approve !== null) {
      throw new MempinError('invalid_option', '`approve` must be a function');
    }
    const opened = queue.engine.open(JSON.stringify(respelled(fields, 'invalid_option')));
    this.#handle = typeof opened === 'string' ? resultOf<never>(parseEvent(opened)) : opened;
    this.#queue = queue;
  }

  ask<T>(question: object): T {
    return resultOf(parseEvent(this.#queue.engine.ask(this.#handle, JSON.stringify(question))));
  }

  async run<T extends object>(op: string, args: Fields, options: ImportOptions): Promise<T> {
    const request: Fields = { op, args: respelled(args, 'invalid_argument') };
    if (options.onProgress) request.progress = true;
    return resultOf(await this.#queue.submit(this.#handle, request, options));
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

  async call(tool: string, input: unknown, options: ToolCallOptions): Promise<ToolResult> {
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
    return resultOf(await this.#queue.submit(this.#handle, request, { signal }));
  }
}
