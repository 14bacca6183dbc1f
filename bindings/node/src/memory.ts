import { toolsOf } from './ai-sdk.js';
import type { Client } from './client.js';
import { type Fields, fieldsOf } from './encode.js';
import { MempinError } from './error.js';
import { hiding, showing } from './hiding.js';
import { middlewareOf } from './middleware.js';
import { camelKeys } from './names.js';
import { providerTools, respond } from './providers.js';
import type { ImportOptions, Memory, MemoryRecord, Page, ToolCallOptions } from './types.js';
import { warnOnce } from './warnings.js';

const CALL_OPTIONS: Record<string, (value: unknown) => boolean> = {
  signal: (value) => typeof (value as AbortSignal).throwIfAborted === 'function',
  deadlineMs: (value) => Number.isInteger(value),
  onProgress: (value) => typeof value === 'function',
  approved: (value) => typeof value === 'boolean',
};

/** Refuses a stray key: ignoring it in `search('tea', { domain })` would widen the search. */
export function callOptions(given: unknown, ...allowed: string[]): ImportOptions & ToolCallOptions {
  const options: Fields = {};
  if (given === undefined) return options;
  for (const [key, value] of Object.entries(fieldsOf(given, 'call options', 'invalid_argument'))) {
    if (key !== 'signal' && key !== 'deadlineMs' && !allowed.includes(key)) {
      const message = `\`${key}\` is not a call option; arguments belong in the object before them`;
      throw new MempinError('invalid_argument', message);
    }
    if (value === undefined || value === null) continue;
    if (!CALL_OPTIONS[key]?.(value)) {
      throw new MempinError('invalid_argument', `the call option \`${key}\` has the wrong type`);
    }
    options[key] = value;
  }
  return options;
}

/** `bare` names the argument that a string on its own stands for. */
function argumentsOf(given: unknown = {}, bare?: string): Fields {
  if (bare && typeof given === 'string') return { [bare]: given };
  return fieldsOf(given, 'the arguments', 'invalid_argument');
}

const LEFT_OUT =
  "`export` left out the store's rooms, secrets or other accounts; `mempin backup` and `mempin copy` cover them";

async function* exportAll(client: Client, args: unknown, options: unknown) {
  const fields = argumentsOf(args);
  const checked = callOptions(options);
  do {
    const page = camelKeys<Page & { leftOut?: object }>(
      await client.run('export', fields, checked),
    );
    if (page.leftOut) warnOnce(LEFT_OUT);
    for (const record of page.items) {
      checked.signal?.throwIfAborted();
      yield record;
    }
    fields.cursor = page.nextCursor;
  } while (fields.cursor);
}

/** `console.log` prints its name before the fields. */
const Shown = class Memory {};

/** Closures rather than a class, so that every member survives destructuring. */
export function memoryOf(client: Client): Memory {
  let tools: Memory['tools'] | undefined;
  let instructions: string | undefined;

  const operation =
    <T extends object>(op: string, bare?: string, hidden: string[] = []) =>
    async (args?: unknown, options?: unknown): Promise<T> => {
      const result = await client.run(op, argumentsOf(args, bare), callOptions(options));
      return hiding(camelKeys<T>(result), hidden);
    };

  const withProgress =
    <T>(op: string, bare?: string) =>
    async (args?: unknown, options?: unknown): Promise<T> =>
      camelKeys(await client.run(op, argumentsOf(args, bare), callOptions(options, 'onProgress')));

  const close = (): Promise<void> => client.close();

  const memory: Memory = {
    get tools() {
      tools ??= toolsOf(client);
      return tools;
    },
    get instructions() {
      instructions ??= client.ask<{ instructions: string }>({ ask: 'instructions' }).instructions;
      return instructions;
    },
    middleware: (options = {}) => middlewareOf(client, options),
    call: async (name, args = {}, options = undefined) =>
      client.call(name, args, callOptions(options, 'approved')),
    providerTools: (format, options = {}) => providerTools(client, format, options),
    respond: async (format, call, options) =>
      respond(client, format, call, callOptions(options, 'approved')),
    write: operation('write', 'content'),
    writeMany: operation('write_many'),
    search: operation('search', 'query'),
    recent: operation('recent'),
    get: async (args, options) =>
      client.run<MemoryRecord>('get', argumentsOf(args, 'id'), callOptions(options)),
    update: async (args, options) =>
      client.run<MemoryRecord>('update', argumentsOf(args), callOptions(options)),
    forget: operation('forget', 'id'),
    erase: operation('erase'),
    stats: operation('stats'),
    export: (args, options) => exportAll(client, args, options),
    import: withProgress('import', 'path'),
    reindex: withProgress('reindex'),
    check: operation('check'),
    context: operation('context', 'query'),
    capture: operation('capture'),
    feedback: operation('feedback'),
    graph: operation('graph'),
    createRoom: operation('create_room', 'name'),
    inviteToRoom: operation('invite_to_room', 'roomId', ['code', 'joinUrl', 'shareMessage']),
    joinRoom: operation('join_room', 'code'),
    listRooms: operation('list_rooms'),
    leaveRoom: operation('leave_room', 'roomId'),
    archiveRoom: operation('archive_room', 'roomId'),
    listMembers: operation('list_members', 'roomId'),
    removeMember: operation('remove_member'),
    listInvites: operation('list_invites', 'roomId'),
    revokeInvite: operation('revoke_invite', 'inviteId'),
    putSecret: operation('put_secret'),
    getSecret: operation('get_secret', 'alias', ['value']),
    deleteSecret: operation('delete_secret', 'alias'),
    listSecrets: operation('list_secrets'),
    createKey: operation('create_key', undefined, ['key']),
    checkKey: operation('check_key', 'key'),
    listKeys: operation('list_keys'),
    revokeKey: operation('revoke_key', 'id'),
    listAudiences: operation('list_audiences'),
    listIdentities: operation('list_identities'),
    close,
    [Symbol.asyncDispose]: close,
  };
  return showing(memory, () => Object.assign(new Shown(), client.ask({ ask: 'client' })));
}
