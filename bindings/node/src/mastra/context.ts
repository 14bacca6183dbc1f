// The user and the chat, from Mastra's request context.
import type { Client } from '../client.js';
import { type Fields, fieldsOf } from '../encode.js';

// biome-ignore lint/suspicious/noExplicitAny: it must fit Mastra's own types.
export type OfHost = any;

export interface RequestContext {
  get(key: string): OfHost;
}

const userOf = (context: RequestContext): unknown => context.get('mastra__resourceId');

/** With no pin and no `domain`, the user is the one that Mastra's server middleware sets. */
export function withUser(client: Client, options: unknown): Fields {
  const given = fieldsOf(options, 'the options', 'invalid_option');
  return client.isPinned ? given : { domain: userOf, ...given };
}

export const threadOf = (context: RequestContext | undefined): string | undefined =>
  context?.get('mastra__threadId') ?? context?.get('MastraMemory')?.thread?.id;
