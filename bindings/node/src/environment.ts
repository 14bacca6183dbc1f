interface Globals {
  process?: { env?: Record<string, unknown> };
}

/** A variable of the environment, in a runtime that has one. */
export function variable(name: string): string | undefined {
  const value = (globalThis as Globals).process?.env?.[name];
  return typeof value === 'string' ? value : undefined;
}
