// The `fetch` option as a driver. The core times it out and decides on retries: docs/c-api.md.

import type { Fetch } from './values.js';

export interface HttpRequest {
  request: number;
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string;
  max_bytes: number;
}

export type HttpAnswer =
  | { status: number; headers: Record<string, string>; body: string }
  | { failure: 'unreachable' | 'too_large' | 'cut_off'; message?: string };

interface SystemError {
  message?: unknown;
  code?: unknown;
  syscall?: unknown;
  cause?: SystemError;
  errors?: SystemError[];
}

const BEFORE_SENDING = /^(connect|getaddrinfo|ECONNREFUSED|ENOTFOUND|UND_ERR_CONNECT_TIMEOUT)$/;
const UNTRUSTED = /CERT|^UNABLE_TO_VERIFY/;

/** In doubt this says no, so that a write is reported as possibly made. */
function sentNothing(error: SystemError): boolean {
  if (Array.isArray(error.errors) && error.errors.length) return error.errors.every(sentNothing);
  const names = [String(error.code), String(error.syscall)];
  return names.some((name) => BEFORE_SENDING.test(name) || UNTRUSTED.test(name));
}

function failureOf(thrown: unknown, wasAnswered: boolean): HttpAnswer {
  try {
    // Node's own says only "fetch failed", with the reason as its cause.
    const error = (thrown as SystemError).cause ?? (thrown as SystemError);
    const failure = !wasAnswered && sentNothing(error) ? 'unreachable' : 'cut_off';
    return { failure, message: String(error.message || error.code || error) };
  } catch {
    return { failure: 'cut_off' };
  }
}

/** Undefined past `maxBytes`. Leaving the loop early cancels the stream. */
async function readBody(response: Response, maxBytes: number): Promise<string | undefined> {
  const chunks = response.body?.[Symbol.asyncIterator]
    ? response.body
    : [new TextEncoder().encode(await response.text())];
  const decoder = new TextDecoder();
  let text = '';
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.byteLength;
    if (size > maxBytes) return undefined;
    text += decoder.decode(chunk, { stream: true });
  }
  return text + decoder.decode();
}

async function readAnswer(response: Response, maxBytes: number): Promise<HttpAnswer> {
  if (response?.redirected) throw new Error('`fetch` followed a redirect, though told not to');
  // Browsers hide a redirect's status.
  if (response?.type === 'opaqueredirect') return { status: 302, headers: {}, body: '' };
  if (!Number.isInteger(response?.status)) throw new Error('`fetch` did not give a Response');
  const body = await readBody(response, maxBytes);
  if (body === undefined) return { failure: 'too_large' };
  return { status: response.status, headers: Object.fromEntries(response.headers ?? []), body };
}

let uncached: object | undefined;

/**
 * A framework that caches `fetch`, as Next.js 14 does, would serve a forgotten memory.
 * Cloudflare Workers with an older compatibility date throw at the key.
 */
function cacheSetting(): object {
  const setting: object = { cache: 'no-store' };
  try {
    new Request('https://mempin.invalid', setting);
    return setting;
  } catch {
    return {};
  }
}

/** Never rejects, whatever `fetch` does. */
export async function send(
  fetch: Fetch,
  { url, method, headers, body, max_bytes }: HttpRequest,
  signal: AbortSignal,
): Promise<HttpAnswer> {
  let response: Response | undefined;
  try {
    uncached ??= cacheSetting();
    const init: RequestInit = { method, headers, redirect: 'manual', signal, ...uncached };
    response = await fetch(url, body === undefined ? init : { ...init, body });
    return await readAnswer(response, max_bytes);
  } catch (error) {
    return failureOf(error, response !== undefined);
  }
}
