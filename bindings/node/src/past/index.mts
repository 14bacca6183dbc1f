export { createPastClient, PastApiError, pastRecallMiddleware, pastTools } from './index.js';
export type * from './types.js';
