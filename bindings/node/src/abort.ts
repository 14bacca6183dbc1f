interface Watcher {
  reactions: Set<() => void>;
  notify(): void;
}

const watchers = new WeakMap<AbortSignal, Watcher>();

// A closure, since Cloudflare Workers do not always give a listener its target as `this`.
function newWatcher(): Watcher {
  const reactions = new Set<() => void>();
  const notify = (): void => {
    for (const react of reactions) react();
  };
  return { reactions, notify };
}

/**
 * Runs `react` if `signal` aborts before the returned function is called. Calls that share a
 * signal share one listener, since Node warns of a leak from the eleventh.
 */
export function onAbort(signal: AbortSignal | undefined, react: () => void): () => void {
  if (!signal) return () => {};
  const watcher = watchers.get(signal) ?? newWatcher();
  watchers.set(signal, watcher);
  const { reactions, notify } = watcher;
  if (reactions.size === 0) signal.addEventListener('abort', notify);
  reactions.add(react);
  return () => {
    if (reactions.delete(react) && reactions.size === 0) {
      signal.removeEventListener('abort', notify);
    }
  };
}

/** Waits for `work`, or rejects with the signal's reason as soon as there is one. */
export async function unlessAborted<T>(
  signal: AbortSignal | undefined,
  work: () => T | PromiseLike<T>,
): Promise<T> {
  signal?.throwIfAborted();
  let unwatch = (): void => {};
  const aborted = new Promise<never>((_, reject) => {
    unwatch = onAbort(signal, () => reject(signal?.reason));
  });
  try {
    return await Promise.race([aborted, (async () => work())()]);
  } finally {
    unwatch();
  }
}
