import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { createMemory } from 'mempin';
import { contents, newMemory, newPath } from './support/stores.mjs';

const TOOLS = `memory_write memory_read memory_list_recent memory_feedback memory_graph memory_stats
  memory_list_rooms vault_list memory_create_room memory_invite_to_room memory_join_room`.split(
  /\s+/,
);
const KEY = 'ab'.repeat(32);

function accounts(options) {
  const path = newPath();
  return ['ana', 'ben'].map((account) => createMemory({ path, account, ...options }));
}

test('two accounts share a room through all 11 tools', async () => {
  const [ana, ben] = accounts({ tools: TOOLS, vaultKey: KEY, approve: () => true });
  const unused = new Set(TOOLS);
  async function use(memory, tool, args = {}) {
    const result = await memory.tools[tool].execute(args);
    assert.ok(!result.isError, result.content[0].text);
    unused.delete(tool);
    return result.structuredContent;
  }
  const { room_id, address: domain } = await use(ana, 'memory_create_room', { name: 'Launch' });
  const { code } = await use(ana, 'memory_invite_to_room', { room_id });
  await use(ben, 'memory_join_room', { code });
  assert.equal((await use(ben, 'memory_list_rooms')).rooms[0].address, domain);
  await use(ben, 'memory_write', { content: 'Ships in May.', concepts: ['may', 'ship'], domain });
  const [{ id, writer }] = (await ana.recent({ domain })).items;
  assert.equal(writer, 'ben');
  assert.match(inspect(await use(ana, 'memory_read', { query: 'ships', domain })), /in May/);
  assert.match(inspect(await use(ana, 'memory_list_recent', { domain })), /in May/);
  const rating = await use(ana, 'memory_feedback', { memory_ids: [id], outcome: 1, domain });
  assert.equal(rating.updated_count, 1);
  assert.equal((await use(ana, 'memory_graph', { seeds: ['may'], domain })).edges.length, 1);
  await use(ana, 'memory_stats');
  await ana.putSecret({ alias: 'shop', value: 'hunter2' });
  assert.equal((await use(ana, 'vault_list')).secrets[0].alias, 'shop');
  assert.deepEqual((await use(ben, 'vault_list')).secrets, []);
  assert.deepEqual([...unused], []);
});

test('an owner manages a room', async () => {
  const [ana, ben] = accounts();
  const { roomId, address } = await ana.createRoom('Launch');
  const { code, inviteId } = await ana.inviteToRoom({ roomId, maxUses: 3 });
  await ben.joinRoom(code);
  await ben.leaveRoom(roomId);
  await ben.joinRoom(code);
  const { members } = await ana.listMembers(roomId);
  assert.deepEqual(
    members.map((member) => member.account),
    ['ana', 'ben'],
  );
  await ana.removeMember({ roomId, account: 'ben' });
  await assert.rejects(ben.recent({ domain: address }), { code: 'forbidden' });
  await ana.revokeInvite(inviteId);
  assert.equal((await ana.listInvites(roomId)).invites[0].revoked, true);
  await assert.rejects(ben.joinRoom(code), (error) => !inspect(error).includes(code));
  await ana.archiveRoom(roomId);
  await assert.rejects(ana.recent({ domain: address }), { code: 'forbidden' });
});

test("the vault's key is hidden, and an undefined one is not the environment's", async (t) => {
  process.env.MEMPIN_VAULT_KEY = KEY;
  t.after(() => delete process.env.MEMPIN_VAULT_KEY);
  const path = newPath();
  const memory = createMemory({ path, vaultKey: KEY });
  assert.ok(!inspect(memory, { showHidden: true, depth: null }).includes(KEY));
  await memory.putSecret({ alias: 'shop', value: 'hunter2' });
  const read = (options) => createMemory({ path, ...options }).getSecret('shop');
  assert.deepEqual(await read({}), { alias: 'shop', value: 'hunter2' });
  await assert.rejects(read({ vaultKey: undefined }), { code: 'missing_key' });
  await assert.rejects(read({ vaultKey: 'cd'.repeat(32) }), { code: 'wrong_vault_key' });
  assert.deepEqual(await memory.deleteSecret('shop'), { erased: 1 });
});

test("a key gives the options of its holder's memory, until it is revoked", async () => {
  const path = newPath();
  const [admin, ana] = [createMemory({ path }), createMemory({ path, account: 'ana' })];
  const { key } = await ana.createKey({ domain: 7, label: 'laptop', maxMemories: 1 });
  const { id, ...holder } = await admin.checkKey(key);
  assert.deepEqual(holder, { account: 'ana', domain: '7', maxMemories: 1 });
  const memory = createMemory({ path, ...holder });
  await memory.write('Likes tea.');
  await assert.rejects(memory.write('Likes jam.'), { code: 'limit_reached' });

  await admin.revokeKey({ id, allAccounts: true });
  const { keys } = await ana.listKeys();
  assert.deepEqual([keys.length, keys[0].label, keys[0].revoked], [1, 'laptop', true]);
  await assert.rejects(admin.checkKey(key), { code: 'unauthorized', serviceCode: 'revoked_key' });
  await assert.rejects(admin.checkKey(undefined), { code: 'unauthorized' });
  await assert.rejects(ana.createKey({ domain: undefined }), { code: 'invalid_domain' });
});

test('a log shows no key, secret or invitation code, and JSON has them', async () => {
  const memory = newMemory({ vaultKey: KEY });
  await memory.putSecret({ alias: 'shop', value: 'hunter2' });
  const { roomId } = await memory.createRoom('Launch');
  const results = {
    key: await memory.createKey(),
    value: await memory.getSecret('shop'),
    code: await memory.inviteToRoom(roomId),
  };
  const logged = inspect(results, { showHidden: true, depth: null });
  assert.match(logged, /id: 'key_\w+',\s+key: '\[hidden\]'/);
  for (const [field, result] of Object.entries(results)) {
    assert.ok(!logged.includes(result[field]), field);
    assert.ok(JSON.stringify(result).includes(result[field]), field);
  }
});

test('corrections and ratings survive an export', async () => {
  const memory = newMemory();
  const old = await memory.write('Lives in Lyon.');
  const { id, superseded } = await memory.write({ content: 'In Porto.', supersedes: [old.id] });
  assert.deepEqual(superseded, [old.id]);
  assert.equal((await memory.update({ id: old.id, label: 'Home' })).superseded_by, id);
  await memory.feedback({ ids: [id], outcome: 1 });
  const items = await Array.fromAsync(memory.export());
  assert.equal(items[1].feedback[0].count, 1);

  const copy = newMemory();
  await copy.import({ items });
  assert.deepEqual(await Array.fromAsync(copy.export()), items);
  assert.deepEqual(contents(await copy.recent()), ['In Porto.']);
  assert.equal((await copy.recent({ includeSuperseded: true })).items.length, 2);
  const phases = [];
  await copy.reindex({}, { onProgress: ({ phase }) => phases.push(phase) });
  assert.ok(phases.includes('indexing'));
});

test('an export that leaves out another account says so', async (t) => {
  const { mock } = t.mock.method(process, 'emitWarning', () => {});
  const path = newPath();
  await newMemory({ path, account: 'ben' }).write('Likes tea.');
  await Array.fromAsync(newMemory({ path, domain: 'ana' }).export());
  assert.equal(mock.callCount(), 0);
  await Array.fromAsync(newMemory({ path }).export());
  assert.match(mock.calls[0].arguments[0], /left out.*other accounts/);
});
