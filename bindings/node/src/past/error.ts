import { MempinError } from '../error.js';

/** A failed call. Options that can never work are a plain `MempinError`. */
export class PastApiError extends MempinError {
  override readonly name = 'PastApiError';
  /** 0 when the service gave no answer. */
  override readonly status: number;
  readonly debugMessage: string;

  /** `code` is the service's own, such as `out-of-credits`, or mempin's where it gave none. */
  constructor(failure: {
    code: string;
    status?: number | undefined;
    debugMessage?: string | undefined;
    requestId?: string | undefined;
    message?: string | undefined;
  }) {
    const { code, status = 0, debugMessage = '', message, ...facts } = failure;
    super(code, message ?? (debugMessage || code));
    Object.assign(this, facts);
    this.status = status;
    this.debugMessage = debugMessage;
  }
}
