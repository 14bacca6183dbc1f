// The shapes of LangGraph's store, which is never imported.
import type { Domain } from '../values.js';

// biome-ignore lint/suspicious/noExplicitAny: as in LangGraph's own types.
export type Value = Record<string, any>;

export interface Item {
  namespace: string[];
  key: string;
  value: Value;
  createdAt: Date;
  updatedAt: Date;
}

export interface SearchItem extends Item {
  score?: number;
}

export interface GetOperation {
  namespace: string[];
  key: string;
}

export interface PutOperation extends GetOperation {
  /** Null deletes the item. */
  value: Value | null;
  index?: false | string[] | undefined;
  /** In minutes, or null for ever. Default: the store's `defaultTtl`. */
  ttl?: number | null | undefined;
}

export interface SearchOptions {
  query?: string | undefined;
  filter?: Value | undefined;
  limit?: number | undefined;
  offset?: number | undefined;
}

export interface SearchOperation extends SearchOptions {
  namespacePrefix: string[];
}

export interface MatchCondition {
  matchType: 'prefix' | 'suffix';
  path: string[];
}

interface Listing {
  maxDepth?: number | undefined;
  limit?: number | undefined;
  offset?: number | undefined;
}

export interface ListOptions extends Listing {
  prefix?: string[] | undefined;
  suffix?: string[] | undefined;
}

export interface ListOperation extends Listing {
  matchConditions?: MatchCondition[] | undefined;
}

export type Operation = GetOperation | PutOperation | SearchOperation | ListOperation;

export interface StoreOptions {
  /** Whose store it is, if the memory has no pin. */
  domain?: Domain;
  /** The paths of a value that a query searches, such as `notes[*].text`. Default: all its texts. */
  fields?: readonly string[] | undefined;
  ttl?:
    | {
        /** An item expires this many minutes after its last use. Default: never. */
        defaultTtl?: number | undefined;
        /** Whether a read counts as a use. Default: true. */
        refreshOnRead?: boolean | undefined;
      }
    | undefined;
}
