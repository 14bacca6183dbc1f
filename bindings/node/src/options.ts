// The options that JSON cannot carry, or that only JavaScript has.
import { embedderOf } from './embedder.js';
import { type Fields, fieldsOf, isObject, kindOf, respelled } from './encode.js';
import { MempinError } from './error.js';
import { extractorOf } from './extractor.js';
import type { Drivers } from './queue.js';
import type { MemoryOptions } from './types.js';
import type { Fetch } from './values.js';

export interface Settings {
  /** For the core. */
  json: string;
  approve: MemoryOptions['approve'];
  drivers: Drivers;
  allowsBrowser: boolean;
}

const isAbsent = (value: unknown): value is null | undefined =>
  value === undefined || value === null;

function pairsOf(headers: unknown): unknown[] | undefined {
  if (!isObject(headers)) return undefined;
  if (Symbol.iterator in headers) return Array.from(headers as Iterable<unknown>);
  return kindOf(headers) === 'Object' ? Object.entries(headers) : undefined;
}

/** What is malformed stays so, in its place, for the core to refuse by position. */
function headerRecord(headers: unknown): Fields | false {
  const pairs = pairsOf(headers);
  if (!pairs) return false;
  const record: Fields = Object.create(null);
  const spellings = new Map<string, string>();
  for (const [i, pair] of pairs.entries()) {
    const [given, value] = Array.isArray(pair) && pair.length === 2 ? pair : [];
    const written = typeof given === 'string' ? given : `(${i})`;
    const name = spellings.get(written.toLowerCase()) ?? written;
    spellings.set(name.toLowerCase(), name);
    if (typeof value !== 'string' || record[name] === null) record[name] = null;
    else record[name] = name in record ? `${record[name]}, ${value}` : value;
  }
  return record;
}

export function settingsOf(options: unknown): Settings {
  const { approve, embedder, extractor, fetch, headers, dangerouslyAllowBrowser, ...plain } =
    fieldsOf(options, 'the options', 'invalid_option');
  if (!isAbsent(approve) && typeof approve !== 'function') {
    throw new MempinError('invalid_option', '`approve` must be a function');
  }
  const data = respelled(plain, 'invalid_option');
  if (!isAbsent(headers)) data.headers = headerRecord(headers);
  // The core refuses anything but a flag, in its turn among the other refusals.
  if (!isAbsent(fetch)) data.fetch = typeof fetch === 'function' || [];
  const meaning = isAbsent(embedder) ? undefined : embedderOf(embedder);
  if (meaning) data.embedder = meaning.data;
  const learning = isAbsent(extractor) ? undefined : extractorOf(extractor);
  if (learning) data.extractor = learning.data;
  return {
    json: JSON.stringify(data),
    approve: approve?.bind(options),
    drivers: {
      fetch: typeof fetch === 'function' ? (fetch as Fetch) : undefined,
      embed: meaning?.embed,
      extract: learning?.extract,
    },
    allowsBrowser: dangerouslyAllowBrowser === true,
  };
}

/** The core's refusal of `fetch` speaks of a flag. */
export const reworded = (message: string): string =>
  message.startsWith('`fetch` must') ? '`fetch` must be a function' : message;
