// Stands in for @pastdotdev/ai-sdk. See docs/drop-in.md.
export { createPastClient } from './client.js';
export { PastApiError } from './error.js';
export { pastRecallMiddleware, pastTools } from './tools.js';
export type * from './types.js';
