// Stands in for @mnemoverse/ai-sdk. See docs/drop-in.md.
export type { HeadersOption } from '../types.js';
export * from './create.js';
export * from './errors.js';
export * from './surface.js';
