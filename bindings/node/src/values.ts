// The types of options and arguments that only JavaScript has.
import type { Progress } from './api.gen.js';

/** A named space of memories, usually one end user. An integer means its decimal text. */
export type Domain = string | number | bigint;

/** ISO 8601 text or a Date. Text with no offset is in the memory's `timeZone`. */
export type Time = string | Date;

export interface ApprovalRequest {
  tool: string;
  /** As the model wrote them, not yet validated. */
  args: unknown;
  signal: AbortSignal | undefined;
}

export interface CallOptions {
  /** Cancels the work, and rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** In place of the memory's own, for this call. */
  deadlineMs?: number | undefined;
}

export interface ImportOptions extends CallOptions {
  /** If it throws, the call is cancelled and rejects with that error. */
  onProgress?: ((progress: Progress) => void) | undefined;
}

/** Only `true` lets the call run. */
export type Approve = (request: ApprovalRequest) => boolean | PromiseLike<boolean>;

export type HeadersOption =
  Readonly<Record<string, string>> | Headers | readonly (readonly [string, string])[];

/** Sends the requests in place of libcurl. It must honour `redirect: 'manual'`. */
export type Fetch = (url: string, init: RequestInit) => PromiseLike<Response>;
