export { MempinStore, type StoreOptions } from './index.js';
