export { type FilterOptions, MempinSession, recall, type SessionOptions, tools } from './index.js';
