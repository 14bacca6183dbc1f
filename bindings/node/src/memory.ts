import { toolsFor, toolsOf } from './ai-sdk.js';
import type { Client } from './client.js';
import { MempinError } from './error.js';
import { showing } from './hiding.js';
import { middlewareOf } from './middleware.js';
import { operationsOf } from './operations.gen.js';
import { callOptions } from './perform.js';
import { providerTools, respond } from './providers.js';
import type { Memory } from './types.js';

/** `console.log` prints its name before the fields. */
const Shown = class Memory {};

const clients = new WeakMap<Memory, Client>();

/** For the adapters, which are handed a memory. */
export function clientOf(memory: Memory): Client {
  const client = clients.get(memory);
  if (client) return client;
  throw new MempinError('invalid_argument', '`memory` must be what `createMemory` returned');
}

/** Closures rather than a class, so that every member survives destructuring. */
export function memoryOf(client: Client): Memory {
  let tools: Memory['tools'] | undefined;
  let instructions: string | undefined;

  const close = (): Promise<void> => client.close();

  const memory: Memory = {
    ...operationsOf(client),
    get tools() {
      tools ??= toolsOf(client);
      return tools;
    },
    get instructions() {
      instructions ??= client.ask<{ instructions: string }>({ ask: 'instructions' }).instructions;
      return instructions;
    },
    toolsFor: (options) => toolsFor(client, options),
    middleware: (options = {}) => middlewareOf(client, options),
    call: async (name, args = {}, options = undefined) =>
      client.call(name, args, callOptions(options, 'approved')),
    providerTools: (format, options = {}) => providerTools(client, format, options),
    respond: async (format, call, options) =>
      respond(client, format, call, callOptions(options, 'approved')),
    close,
    [Symbol.asyncDispose]: close,
  };
  clients.set(memory, client);
  return showing(memory, () => Object.assign(new Shown(), client.ask({ ask: 'client' })));
}
