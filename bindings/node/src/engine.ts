import type { Fetch } from './values.js';

/** A `mempin_client`, freed when it is garbage. */
export type Handle = { readonly opaque: unique symbol };

/** mempin.h with one queue, as this thread sees it. All text is JSON: see docs/c-api.md. */
export interface Engine {
  /** Set by an engine with no HTTP client of its own, for clients that were given none. */
  readonly fetch?: Fetch;
  /** A client, or the event that refuses the options. */
  open(options: string): Handle | string;
  ask(client: Handle, question: string): string;
  /** Makes the queue. `onEvents` runs when it stops being empty, and must drain it. */
  listen(onEvents: () => void): void;
  /** Whether the queue holds the process open. At first it does not. */
  keepAlive(on: boolean): void;
  /** The call's id, or 0 when memory has run out. */
  submit(client: Handle, request: string): number;
  cancel(id: number): void;
  feed(id: number, answer: string): void;
  next(): { id: number; json: string } | undefined;
}
