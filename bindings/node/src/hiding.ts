const INSPECT = Symbol.for('nodejs.util.inspect.custom');

/** Keeps these fields out of `console.log`. They can still be read, spread and written as JSON. */
export function hiding<T extends object>(result: T, hidden: readonly string[]): T {
  if (hidden.length === 0) return result;
  const shown = () =>
    Object.fromEntries(
      Object.entries(result).map(([key, value]) => [
        key,
        hidden.includes(key) ? '[hidden]' : value,
      ]),
    );
  return Object.defineProperty(result, INSPECT, { value: shown });
}
