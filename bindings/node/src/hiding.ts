const INSPECT = Symbol.for('nodejs.util.inspect.custom');

/** Has `console.log` print what `shown` gives in place of `object`. */
export const showing = <T extends object>(object: T, shown: () => object): T =>
  Object.defineProperty(object, INSPECT, { value: shown });

/** Keeps these fields out of `console.log`. They can still be read, spread and written as JSON. */
export function hiding<T extends object>(result: T, hidden: readonly string[]): T {
  if (hidden.length === 0) return result;
  return showing(result, () =>
    Object.fromEntries(
      Object.entries(result).map(([key, value]) => [
        key,
        hidden.includes(key) ? '[hidden]' : value,
      ]),
    ),
  );
}
