// Memory for Mastra, which is never imported. See docs/node-frameworks.md.
export { recall } from './processor.js';
export { tools } from './tools.js';
