/** A refusal or a failed operation. docs/options.md and docs/operations.md list the codes. */
export class MempinError extends Error {
  /** Stable, for programs: `invalid_domain`, `not_found`, `closed` and so on. */
  readonly code: string;

  constructor(code: string, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }

  static {
    MempinError.prototype.name = 'MempinError';
  }
}
