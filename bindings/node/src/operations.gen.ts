// Generated from core/spec by scripts/generate. Do not edit.
import type { Operations } from './api.gen.js';
import type { Client } from './client.js';
import { iterate, perform } from './perform.js';

/** Closures, so that each survives destructuring. */
export const operationsOf = (client: Client): Operations => ({
  write: (args, options) => perform(client, { op: 'write', bare: 'content' }, args, options),
  writeMany: (args, options) =>
    perform(client, { op: 'write_many', nested: ['items'] }, args, options),
  update: (args, options) => perform(client, { op: 'update', givesRecord: true }, args, options),
  search: (args, options) => perform(client, { op: 'search', bare: 'query' }, args, options),
  recent: (args, options) => perform(client, { op: 'recent' }, args, options),
  get: (args, options) =>
    perform(client, { op: 'get', bare: 'id', givesRecord: true }, args, options),
  history: (args, options) => perform(client, { op: 'history', bare: 'id' }, args, options),
  forget: (args, options) => perform(client, { op: 'forget', bare: 'id' }, args, options),
  erase: (args, options) => perform(client, { op: 'erase' }, args, options),
  stats: (args, options) => perform(client, { op: 'stats', nested: ['domains'] }, args, options),
  export: (args, options) => iterate(client, { op: 'export' }, args, options),
  capture: (args, options) => perform(client, { op: 'capture', nested: ['items'] }, args, options),
  threads: (args, options) => perform(client, { op: 'threads', nested: ['items'] }, args, options),
  appendItems: (args, options) =>
    perform(client, { op: 'append_items', nested: ['items'] }, args, options),
  listItems: (args, options) =>
    perform(client, { op: 'list_items', bare: 'thread' }, args, options),
  popItems: (args, options) => perform(client, { op: 'pop_items', bare: 'thread' }, args, options),
  clearItems: (args, options) =>
    perform(client, { op: 'clear_items', bare: 'thread' }, args, options),
  put: (args, options) => perform(client, { op: 'put', givesRecord: true }, args, options),
  rename: (args, options) => perform(client, { op: 'rename' }, args, options),
  restore: (args, options) =>
    perform(client, { op: 'restore', bare: 'id', givesRecord: true }, args, options),
  sweep: (args, options) => perform(client, { op: 'sweep' }, args, options),
  feedback: (args, options) => perform(client, { op: 'feedback' }, args, options),
  graph: (args, options) => perform(client, { op: 'graph', nested: ['nodes'] }, args, options),
  import: (args, options) =>
    perform(client, { op: 'import', bare: 'path', hasProgress: true }, args, options),
  check: (args, options) => perform(client, { op: 'check' }, args, options),
  reindex: (args, options) => perform(client, { op: 'reindex', hasProgress: true }, args, options),
  createRoom: (args, options) =>
    perform(client, { op: 'create_room', bare: 'name' }, args, options),
  listRooms: (args, options) => perform(client, { op: 'list_rooms' }, args, options),
  inviteToRoom: (args, options) =>
    perform(
      client,
      { op: 'invite_to_room', bare: 'roomId', hidden: ['shareMessage', 'joinUrl', 'code'] },
      args,
      options,
    ),
  joinRoom: (args, options) => perform(client, { op: 'join_room', bare: 'code' }, args, options),
  leaveRoom: (args, options) =>
    perform(client, { op: 'leave_room', bare: 'roomId' }, args, options),
  listMembers: (args, options) =>
    perform(client, { op: 'list_members', bare: 'roomId' }, args, options),
  removeMember: (args, options) => perform(client, { op: 'remove_member' }, args, options),
  listInvites: (args, options) =>
    perform(client, { op: 'list_invites', bare: 'roomId' }, args, options),
  revokeInvite: (args, options) =>
    perform(client, { op: 'revoke_invite', bare: 'inviteId' }, args, options),
  archiveRoom: (args, options) =>
    perform(client, { op: 'archive_room', bare: 'roomId' }, args, options),
  createKey: (args, options) =>
    perform(client, { op: 'create_key', hidden: ['key'] }, args, options),
  checkKey: (args, options) => perform(client, { op: 'check_key', bare: 'key' }, args, options),
  listKeys: (args, options) => perform(client, { op: 'list_keys' }, args, options),
  revokeKey: (args, options) => perform(client, { op: 'revoke_key', bare: 'id' }, args, options),
  putSecret: (args, options) => perform(client, { op: 'put_secret' }, args, options),
  getSecret: (args, options) =>
    perform(client, { op: 'get_secret', bare: 'alias', hidden: ['value'] }, args, options),
  deleteSecret: (args, options) =>
    perform(client, { op: 'delete_secret', bare: 'alias' }, args, options),
  listSecrets: (args, options) =>
    perform(client, { op: 'list_secrets', nested: ['secrets'] }, args, options),
  listAudiences: (args, options) => perform(client, { op: 'list_audiences' }, args, options),
  listIdentities: (args, options) => perform(client, { op: 'list_identities' }, args, options),
  fileCommand: (args, options) => perform(client, { op: 'file_command' }, args, options),
  context: (args, options) =>
    perform(
      client,
      { op: 'context', bare: 'query', nested: ['earlier', 'lines', 'profileLines'] },
      args,
      options,
    ),
  profile: (args, options) => perform(client, { op: 'profile' }, args, options),
  extract: (args, options) => perform(client, { op: 'extract', hasProgress: true }, args, options),
});
