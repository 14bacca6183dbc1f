export { type LocalEmbedderOptions, localEmbedder } from './index.js';
