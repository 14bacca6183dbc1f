/** A bundle has no manifest to read it from. */
export const aiVersion = (): string | undefined => undefined;
