export { recall, tools } from './index.js';
