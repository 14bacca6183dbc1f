import { AsyncLocalStorage } from 'node:async_hooks';

/** Set while an embedder runs: one that uses a memory would otherwise call itself without end. */
export const embedding = new AsyncLocalStorage<true>();
