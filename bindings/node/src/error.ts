import type { ErrorCode } from './api.gen.js';

/** A refusal or a failed operation. docs/operations.md lists the codes. */
export class MempinError extends Error {
  /** Stable, for programs: `invalid_domain`, `not_found`, `closed` and so on. */
  readonly code: ErrorCode | (string & {});
  /** Set when a request to a service failed: whether the same call may succeed later. */
  declare readonly retryable?: boolean;
  /** A change may have been made all the same. */
  declare readonly outcomeUnknown?: true;
  declare readonly status?: number;
  declare readonly requestId?: string;
  /** What the service itself said. */
  declare readonly serviceCode?: string;
  declare readonly serviceMessage?: string;

  constructor(code: string, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }

  static {
    MempinError.prototype.name = 'MempinError';
  }
}
