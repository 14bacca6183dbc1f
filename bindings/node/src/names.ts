export const snakeCase = (name: string): string =>
  name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

export const camelCase = (name: string): string =>
  name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());

/** Respells the top-level keys only: what lies below is a record, or the user's own data. */
export function camelKeys<T>(object: object): T {
  return Object.fromEntries(
    Object.entries(object).map(([key, value]) => [camelCase(key), value]),
  ) as T;
}

/** Respells the options and arguments that a message of the core quotes. */
export const camelMessage = (message: string): string => message.replace(/`\w+`/g, camelCase);
