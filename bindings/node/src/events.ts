import type { EmbedRequest } from './embedder.js';
import { MempinError } from './error.js';
import type { ExtractRequest } from './extractor-types.js';
import type { HttpRequest } from './fetch.js';
import { camelKeys, camelMessage } from './names.js';
import type { CoreSpan } from './tracing.js';
import type { Progress } from './types.js';

export interface CoreError {
  code: string;
  message: string;
}

/** Has exactly one of the first six keys. The others may stand beside a result. */
export interface CoreEvent {
  result?: unknown;
  error?: CoreError;
  progress?: Progress;
  http?: HttpRequest;
  embed?: EmbedRequest;
  extract?: ExtractRequest & { request: number };
  warning?: string;
  span?: CoreSpan;
  follow_up?: { key: string; request: Record<string, unknown> };
}

const RECORD_PLACE = /^(items\[\d+\]|line \d+): /;
const LONG_INTEGER = /[:,[]-?\d{16}/;
// Never a whole string at once: one with millions of escapes overflows the matcher's stack.
const QUOTE_ESCAPES_OR_INTEGER = /"|(?:\\.[^"\\]*){1,999}|(?<=[:,[])-?\d{16,}(?=[,\]}])/g;

function quoteUnsafeIntegers(json: string): string {
  let inString = false;
  return json.replace(QUOTE_ESCAPES_OR_INTEGER, (token) => {
    if (token === '"') inString = !inString;
    return token === '"' || inString || Number.isSafeInteger(Number(token)) ? token : `"${token}"`;
  });
}

/** Other languages can store 64-bit integers in metadata. They arrive as text, never rounded. */
export function parseEvent(json: string): CoreEvent {
  return JSON.parse(LONG_INTEGER.test(json) ? quoteUnsafeIntegers(json) : json);
}

export function errorOf({ code, message, ...details }: CoreError): MempinError {
  // A record's fields keep their wire spelling, so an error about one does too.
  const isAboutRecord = code === 'invalid_argument' && RECORD_PLACE.test(message);
  const spelled = isAboutRecord ? message : camelMessage(message);
  return Object.assign(new MempinError(code, spelled), camelKeys<object>(details));
}

/** The result of a final event, or its error thrown. */
export function resultOf<T>(event: CoreEvent): T {
  if (event.error) throw errorOf(event.error);
  return event.result as T;
}
