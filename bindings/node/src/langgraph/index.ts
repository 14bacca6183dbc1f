// LangGraph's store, on keyed records. See docs/node-frameworks.md.
import type { Client } from '../client.js';
import { type Fields, respelled } from '../encode.js';
import { MempinError } from '../error.js';
import { clientOf } from '../memory.js';
import { checkScope, domainArgument, optionsOf } from '../scope.js';
import type { Memory } from '../types.js';
import { itemOf, prefixOf, ROOT, refOf, type Stored, textsOf } from './layout.js';
import type {
  GetOperation,
  Item,
  ListOperation,
  ListOptions,
  MatchCondition,
  Operation,
  PutOperation,
  SearchItem,
  SearchOperation,
  SearchOptions,
  StoreOptions,
  Value,
} from './types.js';

export type { StoreOptions } from './types.js';

const PAGE = 500;
const MINUTE = 60_000;

const expiry = (minutes: number | null): Date | undefined =>
  minutes === null ? undefined : new Date(Date.now() + minutes * MINUTE);

function matches(namespace: string[], { matchType, path }: MatchCondition): boolean {
  const start = matchType === 'prefix' ? 0 : namespace.length - path.length;
  const fits = (wanted: string, i: number) => wanted === '*' || wanted === namespace[start + i];
  return path.length <= namespace.length && path.every(fits);
}

function checked(client: Client, given: unknown): StoreOptions {
  const options = optionsOf(given, 'domain', 'fields', 'ttl');
  const { defaultTtl, refreshOnRead } = optionsOf(options.ttl ?? {}, 'defaultTtl', 'refreshOnRead');
  if (typeof options.domain === 'function') {
    const message =
      'LangGraph does not tell a store whose run it is, so `domain` must be a name; ' +
      'give each run its own, as in `graph.invoke(input, { store })`';
    throw new MempinError('invalid_domain', message);
  }
  if (!Array.isArray(options.fields ?? [])) {
    throw new MempinError('invalid_option', '`fields` must be a list of paths');
  }
  if (!Number.isFinite(defaultTtl ?? 0) || typeof (refreshOnRead ?? true) !== 'boolean') {
    const message = '`defaultTtl` must be a number of minutes, and `refreshOnRead` true or false';
    throw new MempinError('invalid_option', message);
  }
  checkScope(client, options, 'put', { ref: ROOT, content: '' });
  return options;
}

/** For the `store` of a graph, an agent or one run. It needs a pin or a `domain`. */
export class MempinStore {
  readonly #client: Client;
  readonly #options: StoreOptions;

  constructor(memory: Memory, options: StoreOptions = {}) {
    this.#client = clientOf(memory);
    this.#options = checked(this.#client, options);
  }

  /** As in LangGraph's own stores, the reads come before the puts. */
  // biome-ignore lint/suspicious/noExplicitAny: LangGraph's own type maps each operation to its result.
  async batch(operations: readonly Operation[]): Promise<any> {
    const puts = operations.filter((op) => 'value' in op);
    // A bad label stops the batch before any of it is written.
    for (const op of puts) refOf(op);
    const results = [];
    for (const op of operations) {
      if ('namespacePrefix' in op) results.push(await this.#search(op));
      else if ('value' in op) results.push(null);
      else results.push(await ('key' in op ? this.#get(op) : this.#namespaces(op)));
    }
    for (const op of puts) await this.#put(op);
    return results;
  }

  get(namespace: string[], key: string): Promise<Item | null> {
    return this.#get({ namespace, key });
  }

  search(namespacePrefix: string[], options: SearchOptions = {}): Promise<SearchItem[]> {
    return this.#search({ ...options, namespacePrefix });
  }

  put(
    namespace: string[],
    key: string,
    value: Value,
    index?: false | string[],
    options: Pick<PutOperation, 'ttl'> = {},
  ): Promise<void> {
    return this.#put({ namespace, key, value, index, ttl: options.ttl });
  }

  delete(namespace: string[], key: string): Promise<void> {
    return this.#put({ namespace, key, value: null });
  }

  listNamespaces({ prefix = [], suffix = [], ...listing }: ListOptions = {}): Promise<string[][]> {
    const matchConditions: MatchCondition[] = [
      { matchType: 'prefix', path: prefix },
      { matchType: 'suffix', path: suffix },
    ];
    return this.#namespaces({ ...listing, matchConditions });
  }

  /** There is nothing to start or stop: the memory is yours to close. */
  start(): void {}
  stop(): void {}

  #run<T extends object>(op: string, args: Fields): Promise<T> {
    return this.#client.run(
      op,
      { ...args, ...domainArgument({ ...this.#options }, undefined) },
      {},
    );
  }

  #record(op: 'get' | 'update', args: Fields): Promise<Stored | undefined> {
    return this.#run<Stored>(op, args).catch((error) => {
      if (error.code !== 'not_found') throw error;
      return undefined;
    });
  }

  async #put(op: PutOperation): Promise<void> {
    const { value, index, ttl = this.#options.ttl?.defaultTtl ?? null } = op;
    const ref = refOf(op);
    if (value === null) {
      await this.#run('forget', { ref });
      return;
    }
    if (op.namespace.length === 0 || typeof value !== 'object') {
      throw new MempinError(
        'invalid_argument',
        'an item needs a namespace, and an object as value',
      );
    }
    // First as JSON data, which refuses a cycle and gives a Date its text.
    const { metadata } = respelled({ metadata: { value, ttl } }, 'invalid_argument');
    const paths = index === false ? [] : (index ?? this.#options.fields);
    const texts = textsOf((metadata as Stored['metadata']).value, paths);
    await this.#run('put', {
      ref,
      kind: 'document',
      content: texts.join('\n').replaceAll('\0', ' '),
      hidden: texts.length === 0,
      metadata,
      expiresAt: expiry(ttl),
    });
  }

  /** A put may come in between, so it goes on until it has applied the record's own TTL. */
  async #renew({ ref, metadata }: Stored): Promise<void> {
    if (this.#options.ttl?.refreshOnRead === false) return;
    for (let applied = null, ttl = metadata.ttl ?? null; ttl !== applied; ) {
      const now = await this.#record('update', { ref, expiresAt: expiry(ttl) ?? '' });
      applied = ttl;
      if (now) ttl = now.metadata.ttl ?? null;
    }
  }

  async #get(op: GetOperation): Promise<Item | null> {
    const record = await this.#record('get', { ref: refOf(op) });
    if (!record) return null;
    await this.#renew(record);
    return itemOf(record);
  }

  async #list(op: 'search' | 'recent', most: number, args: Fields): Promise<Stored[]> {
    const records: Stored[] = [];
    for (let place = {}; records.length < most; ) {
      const limit = Math.min(PAGE, most - records.length);
      type Page = { items: Stored[]; next_cursor?: string | null };
      const page = await this.#run<Page>(op, { ...args, ...place, limit });
      records.push(...page.items);
      if (op === 'search' && page.items.length === limit) place = { offset: records.length };
      else if (page.next_cursor) place = { cursor: page.next_cursor };
      else break;
    }
    return records;
  }

  /** What a query does not find follows what it does, with no score. */
  async #search(op: SearchOperation): Promise<SearchItem[]> {
    const { query, filter, limit = 10, offset = 0 } = op;
    const end = offset + limit;
    const where = filter && Object.keys(filter).length > 0 ? { where: { value: filter } } : {};
    const filters = { refPrefix: prefixOf(op.namespacePrefix), ...where };
    const found = query?.trim() ? await this.#list('search', end, { ...filters, query }) : [];
    const ids = new Set(found.map((record) => record.id));
    const rest = found.length < end ? await this.#list('recent', end + ids.size, filters) : [];
    const page = [...found, ...rest.filter((record) => !ids.has(record.id))].slice(offset, end);
    for (const record of page) await this.#renew(record);
    return page.map(itemOf);
  }

  async #namespaces(op: ListOperation): Promise<string[][]> {
    const { matchConditions = [], maxDepth, limit = 100, offset = 0 } = op;
    const records = await this.#list('recent', Infinity, { refPrefix: ROOT });
    const kept = records
      .map((record) => itemOf(record).namespace)
      .filter((namespace) => matchConditions.every((condition) => matches(namespace, condition)))
      .map((namespace) => namespace.slice(0, maxDepth));
    return [...new Map(kept.map((namespace) => [prefixOf(namespace), namespace])).values()]
      .sort((one, other) => one.join(':').localeCompare(other.join(':')))
      .slice(offset, offset + limit);
  }
}
