import { Client } from './client.js';
import { memoryOf } from './memory.js';
import { loadAddon } from './native.js';
import { Queue } from './queue.js';
import type { Memory, MemoryOptions } from './types.js';

export { MempinError } from './error.js';
export type * from './types.js';

let queue: Queue | undefined;

/**
 * Checks `options` and returns a memory, or throws a `MempinError`. It opens nothing until the
 * first call, and is cheap enough to make for each request.
 */
export function createMemory(options: MemoryOptions = {}): Memory {
  queue ??= new Queue(loadAddon());
  return memoryOf(new Client(queue, options));
}
