// Keys for a server's callers. Records in a list keep the core's spelling.
import type { CallOptions, Domain } from './types.js';

export interface CreateKeyArguments {
  /** Confines the key. Present but undefined, null or blank is refused. Default: the pin. */
  domain?: Domain;
  label?: string | undefined;
  maxMemories?: number | undefined;
  /** For a server in front of a hosted backend: the domain must be this account's alone. */
  exclusive?: boolean | undefined;
}

export interface NewKey {
  /** What `revokeKey` takes. */
  id: string;
  /** Given only this once. `console.log` of this object hides it. */
  key: string;
  account: string;
  domain?: string;
}

/** Apart from `id`, the options of a memory for the key's holder. */
export interface CheckedKey {
  id: string;
  account: string;
  domain?: string;
  maxMemories?: number;
}

export interface Key {
  id: string;
  account: string;
  domain?: string;
  label?: string;
  max_memories?: number;
  created_at: string;
  revoked: boolean;
}

/** See docs/keys.md. */
export interface KeyOperations {
  createKey(args?: CreateKeyArguments, options?: CallOptions): Promise<NewKey>;
  /** Rejects with `unauthorized` when the key is unknown or revoked. */
  checkKey(
    args: string | { key: string; exclusive?: boolean | undefined },
    options?: CallOptions,
  ): Promise<CheckedKey>;
  /** Their ids, never the keys. */
  listKeys(
    args?: { allAccounts?: boolean | undefined },
    options?: CallOptions,
  ): Promise<{ keys: Key[] }>;
  revokeKey(
    args: string | { id: string; allAccounts?: boolean | undefined },
    options?: CallOptions,
  ): Promise<Record<string, never>>;
}
