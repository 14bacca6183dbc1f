import { MempinError } from '../error.js';

export type MnemoverseConfigErrorCode =
  | 'missing_key'
  | 'placeholder_key'
  | 'unsendable_key'
  | 'insecure_base_url'
  | 'invalid_option'
  | 'invalid_domain'
  | 'unknown_tool'
  | 'empty_tools'
  | 'tool_not_allowed_with_domain'
  | 'browser_runtime'
  | 'incompatible_ai_versions';

/** Options that can never work. Nothing was sent. */
export class MnemoverseConfigError extends MempinError {
  override readonly name = 'MnemoverseConfigError';
  declare readonly code: MnemoverseConfigErrorCode;

  constructor(code: MnemoverseConfigErrorCode, message: string) {
    super(code, message);
  }
}

// mempin throws none of the classes below. They are for code that makes or tests for them.

export class MnemoverseSurfaceError extends Error {
  override readonly name = 'MnemoverseSurfaceError';
}

interface Wording {
  serverNoun?: string;
  auth?: string;
  keysUrl?: string;
  /** False keeps the service's own words out of the message. */
  rawDetail?: boolean;
}

interface Exchange {
  status: number;
  method: string;
  path: string;
}

interface Envelope {
  code?: string;
  message?: string;
  retryable?: boolean;
  reason?: string;
  keysUrl?: string;
}

const serverOf = (wording: Wording): string => wording.serverNoun ?? 'Mnemoverse';

function quoted(text: string | undefined, { rawDetail }: Wording): string {
  if (!text || rawDetail === false) return '';
  return `: ${text.slice(0, 800).replace(/[\p{Cc}\p{Cf}]/gu, ' ')}`;
}

function envelopeOf(body: string): Envelope {
  try {
    const top = JSON.parse(body);
    const isEnvelope = (value: Envelope | undefined): boolean =>
      typeof value?.code === 'string' || typeof value?.retryable === 'boolean';
    const { code, message, retryable, details } = [top, top.detail].find(isEnvelope) ?? {
      message: top.message ?? top.detail?.message ?? top.detail,
    };
    const texts = { code, message, reason: details?.reason, keysUrl: details?.keys_url };
    if (!String(texts.keysUrl).startsWith('https://console.mnemoverse.com/')) delete texts.keysUrl;
    return {
      ...Object.fromEntries(Object.entries(texts).filter(([, text]) => typeof text === 'string')),
      ...(typeof retryable === 'boolean' && { retryable }),
    };
  } catch {
    return {};
  }
}

/** An answer with a failing status. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly status: number;
  readonly body: string;
  readonly method: string;
  readonly path: string;
  readonly retryAfter: string | null | undefined;
  readonly envelope: Envelope;

  constructor(
    failure: Exchange & { body: string; retryAfter?: string | null | undefined },
    wording: Wording = {},
  ) {
    const { status, body, method, path } = failure;
    super(`${serverOf(wording)} answered ${status} to ${method} ${path}${quoted(body, wording)}`);
    this.status = status;
    this.body = body;
    this.method = method;
    this.path = path;
    this.retryAfter = failure.retryAfter;
    this.envelope = envelopeOf(body);
  }

  /** The route is not served, as opposed to a thing not being found. */
  get isBare404(): boolean {
    const { code, message = 'Not Found' } = this.envelope;
    return this.status === 404 && !code && ['Not Found', 'Method Not Allowed'].includes(message);
  }

  withWording(wording: Wording): ApiError {
    return new ApiError(this, wording);
  }
}

/** No answer. */
export class NetworkError extends Error {
  override readonly name = 'NetworkError';
  readonly method: string;
  readonly path: string;

  constructor(method: string, path: string, cause: unknown, wording: Wording = {}) {
    super(`${serverOf(wording)} gave no answer to ${method} ${path}`, { cause });
    this.method = method;
    this.path = path;
  }

  withWording(wording: Wording): NetworkError {
    return new NetworkError(this.method, this.path, this.cause, wording);
  }
}

/** An answer that is not the API's JSON. */
export class UnreadableBodyError extends Error {
  override readonly name = 'UnreadableBodyError';
  readonly status: number;
  readonly method: string;
  readonly path: string;
  readonly bodyPreview: string | undefined;
  declare readonly cause: unknown;

  constructor(
    failure: Exchange & { cause: unknown; bodyPreview?: string | undefined },
    wording: Wording = {},
  ) {
    const { status, method, path, cause, bodyPreview } = failure;
    const what = `${serverOf(wording)} answered ${status} to ${method} ${path}`;
    super(`${what}, but not in JSON${quoted(bodyPreview, wording)}`, { cause });
    this.status = status;
    this.method = method;
    this.path = path;
    this.bodyPreview = bodyPreview;
  }

  withWording(wording: Wording): UnreadableBodyError {
    return new UnreadableBodyError(this, wording);
  }
}
