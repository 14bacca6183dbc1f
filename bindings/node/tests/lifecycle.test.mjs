import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { getEventListeners } from 'node:events';
import { stat } from 'node:fs/promises';
import { describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { createMemory } from 'mempin';
import {
  cleanExit,
  lockedStore,
  newMemory,
  newPath,
  program,
  run,
  stored,
  times,
} from './support/stores.mjs';

async function assertIntact(path) {
  assert.deepEqual((await createMemory({ path }).check()).problems, []);
}

describe('waiting and cancelling', () => {
  test('calls that wait for a lock hold up neither timers, nor fs, nor other stores', async (t) => {
    const { path, memory, release } = await lockedStore(t);
    let done = 0;
    const writes = times(50, (i) => memory.write(`note ${i}`).then(() => done++));
    await setTimeout(20);
    await stat(path);
    await newMemory().write('elsewhere');
    assert.equal(done, 0);
    await release();
    await Promise.all(writes);
    assert.equal((await memory.stats()).memories, 51);
  });

  test('an abort stops the work itself, and rejects with its reason', async (t) => {
    const { memory, release } = await lockedStore(t);
    const controller = new AbortController();
    const { signal } = controller;
    const reason = new Error('the user left');
    const calls = [
      ...times(20, (i) => memory.write(`note ${i}`, { signal })),
      memory.call('memory_write', { content: 'by tool' }, { signal }),
    ];
    const bystander = memory.write('bystander');
    assert.equal(getEventListeners(signal, 'abort').length, 1);
    await setTimeout(20);
    controller.abort(reason);
    await Promise.all(calls.map((call) => assert.rejects(call, (error) => error === reason)));
    await release();
    await bystander;
    assert.deepEqual(await stored(memory), ['first', 'bystander']);
  });

  test('a signal that has aborted starts nothing', async () => {
    const memory = newMemory();
    const signal = AbortSignal.abort();
    await assert.rejects(memory.write('never', { signal }), { name: 'AbortError' });
    await assert.rejects(memory.call('memory_stats', {}, { signal }), { name: 'AbortError' });
    assert.deepEqual(await stored(memory), []);
  });

  test('a finished call leaves no listener on its signal', async () => {
    const { signal } = new AbortController();
    await newMemory().write('tea', { signal });
    assert.deepEqual(getEventListeners(signal, 'abort'), []);
  });

  test('deadlineMs ends a wait', async (t) => {
    const { path } = await lockedStore(t);
    await assert.rejects(createMemory({ path, deadlineMs: 50 }).write('late'), { code: 'timeout' });
  });
});

describe('closing', () => {
  test('close waits for calls in flight, and refuses later ones', async (t) => {
    const { path, memory, release } = await lockedStore(t);
    const order = [];
    const write = memory.write('second').then(() => order.push('write'));
    const close = memory.close().then(() => order.push('close'));
    await assert.rejects(memory.write('third'), { code: 'closed' });
    await assert.rejects(memory.call('memory_read', { query: 'first' }), { code: 'closed' });
    await release();
    await Promise.all([write, close, memory.close()]);
    assert.deepEqual(order, ['write', 'close']);
    assert.deepEqual(await stored(createMemory({ path })), ['first', 'second']);
  });

  test('closing one instance leaves another on the same file open', async () => {
    const path = newPath();
    const [one, other] = times(2, () => createMemory({ path }));
    await one.write('tea');
    await one[Symbol.asyncDispose]();
    await assert.rejects(one.recent(), { code: 'closed' });
    assert.deepEqual(await stored(other), ['tea']);
  });

  test('forgotten instances are garbage, with their native memory', async () => {
    const { stdout, stderr } = await run(['--expose-gc', program('forget-instances')]);
    assert.equal(stderr, '');
    const { alive, grownMb } = JSON.parse(stdout);
    assert.equal(alive, 0);
    assert.ok(grownMb < 150, `grew by ${grownMb} MB`);
  });
});

describe('processes', () => {
  test('two processes store 200 each, kept alive by their calls alone', async () => {
    const path = newPath();
    const ends = await Promise.all(
      ['a', 'b'].map((name) => run([program('write'), path, name, '200'])),
    );
    assert.deepEqual(ends, [cleanExit('200\n'), cleanExit('200\n')]);
    assert.equal(new Set(await stored(createMemory({ path }))).size, 400);
  });

  test('process.exit() with calls in flight keeps what was acknowledged', async () => {
    const path = newPath();
    assert.deepEqual(await run([program('exit-early'), path, 'after-one']), {
      ...cleanExit(''),
      code: 7,
    });
    assert.ok((await stored(createMemory({ path }))).includes('acknowledged'));
    await assertIntact(path);
  });

  test('process.exit() does not wait for a lock', async (t) => {
    const { path } = await lockedStore(t);
    assert.deepEqual(await run([program('exit-early'), path]), { ...cleanExit(''), code: 7 });
  });

  for (const ending of ['return', 'terminate', 'worker exit', 'process exit']) {
    test(`workers that end by ${ending} harm nothing`, async () => {
      const path = newPath();
      assert.deepEqual(await run([program('workers'), path, ending]), cleanExit(''));
      const { items } = await createMemory({ path }).search('acknowledged');
      if (ending === 'process exit') assert.notEqual(items.length, 0);
      else assert.equal(items.length, 6);
      await assertIntact(path);
    });
  }

  for (const [where, path] of [
    ['a file', newPath()],
    ['memory', ':memory:'],
  ]) {
    test(`spawning children loses no write to a store in ${where}`, async () => {
      const memory = createMemory({ path, deadlineMs: 600_000 });
      const pending = [];
      for (let round = 0; round < 10; round++) {
        pending.push(...times(10, (i) => memory.write(`note ${round} ${i}`)));
        pending.push(promisify(execFile)('true'));
        execFileSync('true');
        await pending[round * 11];
      }
      await Promise.all(pending);
      assert.equal((await memory.stats()).memories, 100);
      assert.deepEqual((await memory.check()).problems, []);
    });
  }

  for (const how of ['readFileSync', 'node:sqlite']) {
    test(`writes survive the host opening the store with ${how}, then kill -9`, async () => {
      const path = newPath();
      const end = await run([program('meddle'), path, how]);
      assert.deepEqual(end, { ...cleanExit(''), code: null, signal: 'SIGKILL' });
      assert.deepEqual(await stored(createMemory({ path })), ['one', 'two', 'three']);
      await assertIntact(path);
    });
  }
});
