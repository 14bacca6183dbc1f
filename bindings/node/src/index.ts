import { connect } from './connect.js';
import { memoryOf } from './memory.js';
import type { Memory, MemoryOptions } from './types.js';

export { toolApproval, toolApprovalFor } from './approval.js';
export { MempinError } from './error.js';
export type * from './types.js';

/**
 * Checks `options` and returns a memory, or throws a `MempinError`. It opens nothing until the
 * first call, and is cheap enough to make for each request.
 */
export function createMemory(options: MemoryOptions = {}): Memory {
  return memoryOf(connect(options));
}
