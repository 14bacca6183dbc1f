import { warn } from './warn.js';

/** For the whole process, since a server makes a memory for each request. */
const warned = new Set<string>();

export function warnOnce(message: string): void {
  if (warned.has(message)) return;
  warned.add(message);
  warn(message);
}
