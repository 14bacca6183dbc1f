import { MempinError } from './error.js';

interface Globals {
  window?: unknown;
  document?: unknown;
  WorkerGlobalScope?: unknown;
  navigator?: { userAgent?: unknown };
}

/** Servers' runtimes have worker scopes too, but give their own name as the user agent. */
export function isBrowser(): boolean {
  const { window, document, WorkerGlobalScope } = globalThis as Globals;
  if (window !== undefined && document !== undefined) return true;
  if (WorkerGlobalScope === undefined) return false;
  const agent = (globalThis as Globals).navigator?.userAgent;
  return typeof agent !== 'string' || agent.startsWith('Mozilla/');
}

export const browserRefusal = (): MempinError =>
  new MempinError(
    'browser_runtime',
    'in a browser, every visitor could read the key; call mempin from a server, or set ' +
      "`dangerouslyAllowBrowser: true` if the key is the visitor's own",
  );
