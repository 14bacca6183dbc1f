/** A value of a framework or an SDK that is never imported, so it must fit their own types. */
// biome-ignore lint/suspicious/noExplicitAny: each of them, and each major, has types of its own.
export type OfHost = any;
