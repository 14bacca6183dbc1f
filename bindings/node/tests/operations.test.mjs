import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { createMemory, MempinError } from 'mempin';
import { contents, newFolder, newMemory, newPath, stored, times } from './support/stores.mjs';

describe('operations', () => {
  test('take an object or a bare string, and survive destructuring', async () => {
    const { write, search, get, forget, tools, instructions, close } = newMemory({ domain: 'ana' });
    const { id } = await write('Uses Neovim.');
    assert.deepEqual(await write({ content: 'Uses Neovim.' }), { stored: false, id });
    assert.deepEqual(contents(await search('neovim')), ['Uses Neovim.']);
    assert.deepEqual(await get(id), await get({ id }));
    assert.deepEqual(await forget(id), { erased: 1 });
    assert.deepEqual(await forget({ ids: [id] }), { erased: 0 });
    await assert.rejects(get(id), { name: 'MempinError', code: 'not_found' });
    assert.ok(Object.keys(tools).includes('memory_read'));
    assert.match(instructions, /memory_read/);
    await close();
  });

  test('creating opens nothing, and the tools are made once', async () => {
    const path = newPath();
    const memory = createMemory({ path });
    assert.equal(memory.tools, memory.tools);
    await memory.close();
    assert.equal(existsSync(path), false);
  });

  test("arguments and results are camelCase, but the user's own keys are left alone", async () => {
    const memory = newMemory({
      metadata: { tenantId: 1 },
      descriptions: { memory_read: 'Look it up.' },
    });
    const metadata = { snake_key: { camelKey: [true, null] } };
    await memory.writeMany({
      items: [
        { content: 'tea', author: 'bot' },
        { content: 'green tea', metadata },
      ],
    });
    const { items } = await memory.search({
      query: 'tea',
      excludeAuthor: 'bot',
      orderBy: 'recency',
    });
    assert.deepEqual(
      items.map((item) => item.metadata),
      [{ tenantId: 1, ...metadata }],
    );
    assert.equal(memory.tools.memory_read.description, 'Look it up.');

    const first = await memory.recent({ limit: 1 });
    const last = await memory.recent({ limit: 1, cursor: first.nextCursor });
    assert.deepEqual(
      [...contents(first), ...contents(last), last.nextCursor],
      ['green tea', 'tea', null],
    );
  });

  test('errors spell names as Node does', async () => {
    assert.throws(() => newMemory({ deadlineMs: 'soon' }), {
      code: 'invalid_option',
      message: /`deadlineMs`/,
    });
    assert.throws(() => newMemory({ deadline_ms: 5 }), {
      code: 'invalid_option',
      message: /spelled `deadlineMs`/,
    });
    assert.throws(() => newMemory({ userId: 'ana' }), {
      code: 'invalid_option',
      message: /`userId`/,
    });
    assert.throws(() => newMemory({ domain: 'ana', tools: ['memory_stats'] }), {
      code: 'tool_not_allowed_with_domain',
      message: /memory_stats/,
    });
    await assert.rejects(newMemory().import({ items: [{ content: 'tea', created_at: 1 }] }), {
      message: /`created_at`/,
    });
    await assert.rejects(newMemory().search({ query: 'tea', orderBy: 'luck' }), (error) => {
      assert.ok(error instanceof MempinError);
      assert.match(error.message, /`orderBy`/);
      assert.match(error.stack, /^MempinError: /);
      return error.code === 'invalid_argument';
    });
  });

  test('an argument among the call options is refused, never ignored', async () => {
    const memory = newMemory();
    for (const options of [
      { domain: 'ana' },
      { signal: new AbortController() },
      { approved: true },
      5,
    ]) {
      await assert.rejects(memory.search('tea', options), { code: 'invalid_argument' });
    }
  });

  test('erase takes one domain, and with no pin must name it', async () => {
    const memory = newMemory();
    await memory.writeMany({
      items: ['ana', 'ben'].map((domain) => ({ content: domain, domain })),
    });
    await assert.rejects(memory.erase(), MempinError);
    await assert.rejects(memory.erase('ana'), { code: 'invalid_argument' });
    assert.deepEqual(await memory.erase({ domain: 'ana' }), { erased: 1 });
    assert.deepEqual(await memory.stats(), {
      memories: 1,
      domains: [{ name: 'ben', memories: 1 }],
      superseded: 0,
      hebbianEdges: 0,
    });
  });
});

describe('export and import', () => {
  const notes = times(2500, (i) => ({ content: `note ${i}`, metadata: { row_number: i } }));

  test('an export of several pages imports without loss', async () => {
    const [from, to] = [newMemory({ domain: 'ana' }), newMemory()];
    await from.import({ items: notes });
    const items = await Array.fromAsync(from.export());
    assert.deepEqual(contents({ items }), contents({ items: notes }));
    assert.deepEqual(await to.import({ items }), { imported: 2500, duplicates: 0 });
    assert.deepEqual(await Array.fromAsync(to.export()), items);
  });

  test('an import from a file reports its progress', async () => {
    const file = join(newFolder(), 'my notes.jsonl');
    writeFileSync(file, notes.map((note) => JSON.stringify(note)).join('\n'));
    const seen = [];
    const onProgress = (progress) => seen.push(progress);
    const { imported } = await newMemory().import({ path: pathToFileURL(file) }, { onProgress });
    assert.equal(imported, 2500);
    assert.equal(seen.at(-1).phase, 'storing');
    assert.ok(seen.every(({ done, total }) => done <= total));
  });

  test('a string alone is the path of the file to import', async () => {
    const file = join(newFolder(), 'notes.jsonl');
    writeFileSync(file, JSON.stringify(notes[0]));
    assert.deepEqual(await newMemory().import(file), { imported: 1, duplicates: 0 });
  });

  test('an import rejects with what onProgress throws', async () => {
    const failure = new Error('the bar broke');
    const onProgress = () => {
      throw failure;
    };
    await assert.rejects(
      newMemory().import({ items: notes }, { onProgress }),
      (error) => error === failure,
    );
  });

  test('an abort ends an export in the middle of a page', async () => {
    const memory = newMemory();
    await memory.writeMany({ items: notes.slice(0, 2) });
    const controller = new AbortController();
    const records = memory.export({}, { signal: controller.signal })[Symbol.asyncIterator]();
    await records.next();
    controller.abort();
    await assert.rejects(records.next(), { name: 'AbortError' });
  });
});

describe('call', () => {
  const roomWrite = { content: 'Launch is on Friday.', domain: 'xroom:team' };
  const isRefused = async (call) => /approv/i.test((await call).content[0].text);

  test('takes an object or JSON text, and answers any flaw with a tool error', async () => {
    const memory = newMemory({ domain: 'ana' });
    await memory.call('memory_write', '{"content":"Likes tea."}');
    const found = await memory.call('memory_read', { query: 'tea', top_k: undefined });
    assert.deepEqual(contents(found.structuredContent), ['Likes tea.']);
    for (const [name, args] of [
      ['memory_write', undefined],
      ['memory_write', '{"content":'],
      ['memory_write', '{"content":"x"},"approved":true'],
      ['memory_read', { query: 'tea', top_k: Number.NaN }],
      ['memory_stats', {}],
      ['no_such_tool', {}],
    ]) {
      assert.equal((await memory.call(name, args)).isError, true, name);
    }
    assert.deepEqual(await stored(memory), ['Likes tea.']);
  });

  test('only `true` approves', async () => {
    const call = (approve, options) =>
      newMemory({ approve }).call('memory_write', roomWrite, options);
    assert.equal(await isRefused(call()), true);
    assert.equal(await isRefused(call(undefined, { approved: true })), false);
    assert.equal(await isRefused(call(() => true)), false);
    assert.equal(await isRefused(call(() => 'no')), true);
    assert.equal(await isRefused(call(() => true, { approved: false })), true);
    await assert.rejects(call(undefined, { approved: 'yes' }), { code: 'invalid_argument' });
    await assert.rejects(
      call(() => Promise.reject(new Error('no reviewer'))),
      /no reviewer/,
    );
    assert.throws(() => call(true), { code: 'invalid_option' });
  });

  test('what runs is what `approve` was shown', async () => {
    const args = { ...roomWrite };
    const memory = newMemory({
      approve(request) {
        assert.deepEqual(request, { tool: 'memory_write', args: roomWrite, signal: undefined });
        args.domain = request.args.domain = 'ben';
        return true;
      },
    });
    await memory.call('memory_write', args);
    assert.deepEqual(await stored(memory), []);
  });

  test('an abort does not wait for `approve`', async () => {
    const controller = new AbortController();
    const memory = newMemory({ approve: () => new Promise(() => {}) });
    const call = memory.call('memory_write', roomWrite, { signal: controller.signal });
    controller.abort();
    await assert.rejects(call, { name: 'AbortError' });
  });
});
