// Memory for the OpenAI Agents SDK, which is never imported. See docs/node-frameworks.md.
export { type FilterOptions, recall } from './filter.js';
export { MempinSession, type SessionOptions } from './session.js';
export { tools } from './tools.js';
