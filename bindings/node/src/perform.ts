// Runs an operation for its method in operations.gen.ts.
import type { Client } from './client.js';
import { type Fields, fieldsOf } from './encode.js';
import { MempinError } from './error.js';
import { hiding } from './hiding.js';
import { camelKeys } from './names.js';
import type { ImportOptions, ToolCallOptions } from './types.js';
import { warnOnce } from './warnings.js';

interface Operation {
  op: string;
  /** The argument that a string by itself stands for. */
  bare?: string;
  hasProgress?: true;
  /** The result keeps the core's spelling. */
  givesRecord?: true;
  /** The result's lists whose items are respelled too. */
  nested?: readonly string[];
  /** The result's fields that must not reach a log. */
  hidden?: readonly string[];
}

const CALL_OPTIONS: Record<string, (value: unknown) => boolean> = {
  signal: (value) => typeof (value as AbortSignal).throwIfAborted === 'function',
  deadlineMs: (value) => Number.isInteger(value),
  onProgress: (value) => typeof value === 'function',
  approved: (value) => typeof value === 'boolean',
};

/** Refuses a stray key: ignoring it in `search('tea', { domain })` would widen the search. */
export function callOptions(given: unknown, ...allowed: string[]): ImportOptions & ToolCallOptions {
  const options: Fields = {};
  if (given === undefined) return options;
  for (const [key, value] of Object.entries(fieldsOf(given, 'call options', 'invalid_argument'))) {
    if (key !== 'signal' && key !== 'deadlineMs' && !allowed.includes(key)) {
      const message = `\`${key}\` is not a call option; arguments belong in the object before them`;
      throw new MempinError('invalid_argument', message);
    }
    if (value === undefined || value === null) continue;
    if (!CALL_OPTIONS[key]?.(value)) {
      throw new MempinError('invalid_argument', `the call option \`${key}\` has the wrong type`);
    }
    options[key] = value;
  }
  return options;
}

function argumentsOf(given: unknown = {}, bare?: string): Fields {
  if (bare && typeof given === 'string') return { [bare]: given };
  return fieldsOf(given, 'the arguments', 'invalid_argument');
}

export async function perform<T>(
  client: Client,
  operation: Operation,
  args: unknown,
  options: unknown,
): Promise<T> {
  const { op, bare, hasProgress, givesRecord, nested = [], hidden = [] } = operation;
  const fields = argumentsOf(args, bare);
  const given = await client.run(
    op,
    fields,
    hasProgress ? callOptions(options, 'onProgress') : callOptions(options),
  );
  if (givesRecord) return given as T;
  const result = camelKeys<Fields>(given);
  for (const key of nested) result[key] = (result[key] as object[]).map(camelKeys);
  return hiding(result, hidden) as T;
}

interface Page<T> {
  items: T[];
  nextCursor: string | null;
  warning?: string;
}

/** Yields every item, and fetches each page when the last has been used. */
export async function* iterate<T>(
  client: Client,
  operation: Operation,
  args: unknown,
  options: unknown,
): AsyncGenerator<T> {
  const fields = argumentsOf(args);
  const checked = callOptions(options);
  do {
    const page = await perform<Page<T>>(client, operation, fields, checked);
    if (page.warning) warnOnce(page.warning);
    for (const item of page.items) {
      checked.signal?.throwIfAborted();
      yield item;
    }
    fields.cursor = page.nextCursor;
  } while (fields.cursor);
}
