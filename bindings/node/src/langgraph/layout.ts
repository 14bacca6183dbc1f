// How an item lies in a keyed record. Python's MempinStore has the same layout.
import { isObject } from '../encode.js';
import { MempinError } from '../error.js';
import type { Item, SearchItem, Value } from './types.js';

export const ROOT = 'langgraph/';

/** In the core's spelling. */
export interface Stored {
  id: string;
  ref: string;
  timestamp: string;
  updated_at?: string;
  score?: number;
  metadata: { value: Value; ttl?: number | null };
}

/** A label is never empty and holds no full stop, so none is the start of another. */
export function prefixOf(namespace: readonly string[]): string {
  const isLabel = (label: unknown) => typeof label === 'string' && /^[^.]+$/.test(label);
  if (!Array.isArray(namespace) || !namespace.every(isLabel)) {
    const message = 'a namespace must be a list of labels, each a text with no full stop';
    throw new MempinError('invalid_argument', message);
  }
  return ROOT + namespace.map((label) => `${label}.`).join('');
}

export function refOf({ namespace, key }: Pick<Item, 'namespace' | 'key'>): string {
  if (typeof key !== 'string') throw new MempinError('invalid_argument', 'a key must be a text');
  return `${prefixOf(namespace)}.${key}`;
}

export function itemOf({ ref, metadata, timestamp, updated_at, score }: Stored): SearchItem {
  const place = `.${ref.slice(ROOT.length)}`;
  const end = place.indexOf('..');
  return {
    namespace: place.slice(0, end).split('.').slice(1),
    key: place.slice(end + 2),
    value: metadata.value,
    createdAt: new Date(timestamp),
    updatedAt: new Date(updated_at ?? timestamp),
    ...(score !== undefined && { score }),
  };
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return isObject(value) ? Object.values(value).flatMap(textsIn) : [];
}

/** The steps of a path: `name`, `*`, `[2]`, `[*]` or `{one,other.part}`. */
const STEP = /\{[^}]*\}|\[[^\]]*\]|[^.[{]+/g;

function follow(value: unknown, step: string): unknown[] {
  if (!isObject(value)) return [];
  if (step === '$') return [value];
  if (step === '*' || step === '[*]') return Object.values(value);
  const inner = step.slice(1, -1);
  if (step.startsWith('{')) return inner.split(',').flatMap((path) => at(value, path.trim()));
  if (step.startsWith('[')) return Array.isArray(value) ? [value.at(Number(inner))] : [];
  return [(value as Value)[step]];
}

const at = (value: unknown, path: string): unknown[] =>
  (path.match(STEP) ?? []).reduce<unknown[]>(
    (found, step) => found.flatMap((each) => follow(each, step)),
    [value],
  );

/** What a query searches: the parts at `paths`, or with none all of the value's texts. */
export function textsOf(value: Value, paths: readonly string[] | undefined): string[] {
  if (!paths) return textsIn(value);
  return paths
    .flatMap((path) => at(value, path))
    .flatMap((part) => (typeof part === 'number' ? [String(part)] : textsIn(part)));
}
