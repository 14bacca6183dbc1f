// The user and the chat, from Mastra's request context.
import type { Client } from '../client.js';
import { type Fields, fieldsOf } from '../encode.js';
import { MempinError } from '../error.js';
import type { OfHost } from '../host.js';

export interface RequestContext {
  get(key: string): OfHost;
}

/** What Mastra hands to a processor. */
export interface RunContext extends RequestContext {
  set(key: string, value: unknown): void;
  delete(key: string): unknown;
}

const USER = 'mastra__resourceId';
const MARK = 'mastra__mempin';

/** A function, so that no request's body can hold one, and Mastra does not save it. */
type Mark = () => { context: RequestContext; runs: number };

function markIn(context: RequestContext | undefined): ReturnType<Mark> | undefined {
  const mark: Mark | undefined = context?.get(MARK);
  return typeof mark === 'function' ? mark() : undefined;
}

/**
 * Marks a context while it has runs. Mastra gives a sub-agent a copy without the user, and no other
 * sign that a model wrote its prompt. Gives the function that ends this run.
 */
export function beginRun(context: RunContext): () => void {
  const mark = markIn(context) ?? { context, runs: 0 };
  if (mark.context !== context) return () => {};
  if (mark.runs++ === 0) context.set(MARK, () => mark);
  return () => --mark.runs === 0 && context.delete(MARK);
}

export const isDelegated = (context: RequestContext | undefined): boolean =>
  (markIn(context)?.context ?? context) !== context;

/** Not the run's `resource`, which a client or a delegating model may choose. */
function userOf(context: RequestContext | undefined): unknown {
  const user = context?.get(USER) ?? markIn(context)?.context.get(USER);
  if (user !== undefined) return user;
  throw new MempinError(
    'invalid_domain',
    `the request context has no user; set MASTRA_RESOURCE_ID_KEY ("${USER}") in it, or give a \`domain\``,
  );
}

/** With no pin and no `domain`, the user is the one that Mastra's server middleware sets. */
export function withUser(client: Client, options: unknown): Fields {
  const given = fieldsOf(options, 'the options', 'invalid_option');
  return client.isPinned ? given : { domain: userOf, ...given };
}

export const threadOf = (context: RequestContext | undefined): string | undefined =>
  context?.get('mastra__threadId') ?? context?.get('MastraMemory')?.thread?.id;
