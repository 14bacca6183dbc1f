// One implementation serves `import` and `require`, so there is one queue and one MempinError.
export { createMemory, MempinError, toolApproval, toolApprovalFor } from './index.js';
export type * from './types.js';
