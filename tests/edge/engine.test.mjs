import assert from 'node:assert/strict';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { createMemory } from '../../bindings/node/edge/index.mjs';
import { ID, KEY, past, recalled, serve } from '../../bindings/node/tests/support/service.mjs';
import { cleanExit, install, root, run } from '../../bindings/node/tests/support/stores.mjs';
import { bundle } from './runtimes.mjs';

const memoryAt = ({ url }) =>
  createMemory({ backend: 'past', apiKey: KEY, baseUrl: url, domain: 'ana' });

describe('the edge build', () => {
  for (const condition of ['workerd', 'browser']) {
    test(`all of it is at most 400 KB gzipped, for ${condition}`, async (t) => {
      const options = { write: false, outdir: 'unused', loader: { '.wasm': 'copy' } };
      const { outputFiles } = await bundle([condition], options);
      const size = outputFiles.reduce((sum, file) => sum + gzipSync(file.contents).length, 0);
      const core = gzipSync(readFileSync(join(root, 'bindings/node/edge/mempin.wasm'))).length;
      t.diagnostic(`${size} bytes`);
      assert.ok(core < size && size <= 400_000, `${size} bytes`);
    });
  }

  test('each entry has the names that it has in Node', async () => {
    for (const entry of ['', '/past', '/mnemoverse']) {
      const edge = await import(`../../bindings/node/edge${entry}/index.mjs`);
      assert.deepEqual(Object.keys(edge), Object.keys(await import(`mempin${entry}`)));
    }
  });

  test('close waits for a call in flight, and refuses the next', async (t) => {
    const memory = memoryAt(await serve(t, past));
    const order = [];
    const search = memory.search('drinks').then(() => order.push('search'));
    await Promise.all([search, memory.close().then(() => order.push('close'))]);
    assert.deepEqual(order, ['search', 'close']);
    await assert.rejects(memory.search('drinks'), { code: 'closed' });
  });

  test('a forget voids the recall of a memory that was made long before', async (t) => {
    const mock = await serve(t, past);
    const old = memoryAt(mock);
    const recalls = () => mock.requests.filter(({ url }) => url.endsWith('/recall')).length;
    await old.context('drinks');
    await old.context('drinks');
    assert.equal(recalls(), 1);
    const many = Array.from({ length: 600 }, () =>
      createMemory({ backend: 'past', apiKey: KEY, baseUrl: mock.url }),
    );
    await many.at(-1).forget(ID);
    await old.context('drinks');
    assert.equal(recalls(), 2);
  });

  test('an answer of many megabytes is read', async (t) => {
    const mock = await serve(t, () => ({ ...recalled, padding: 'é'.repeat(4 << 20) }));
    assert.equal((await memoryAt(mock).search('drinks')).items.length, 1);
  });

  test('reading a file is refused', async (t) => {
    const memory = memoryAt(await serve(t, past));
    await assert.rejects(memory.import({ path: 'memories.jsonl' }), { code: 'unsupported' });
  });

  test('memories that are dropped unclosed give their memory back', async () => {
    const script = `
      import { createMemory } from 'mempin';
      const used = [];
      for (let round = 0; round < 2; round++) {
        for (let i = 0; i < 3000; i++) createMemory({ backend: 'past', apiKey: 'k'.repeat(4000) });
        gc();
        gc();
        used.push(process.memoryUsage().external);
      }
      console.log(used[1] - used[0] < 6e6 || used);`;
    const args = ['--expose-gc', '--conditions=worker', '--input-type=module', '-e', script];
    assert.deepEqual(await run(args, { cwd: root }), cleanExit('true\n'));
  });
});

describe('Node on a platform with no addon', () => {
  const cwd = install('bindings/node/edge');
  mkdirSync(join(cwd, 'node_modules/mempin/prebuilds/another-platform'), { recursive: true });

  test('reaches a hosted backend with the key in its environment, and then exits', async (t) => {
    const env = { PAST_API_KEY: KEY, PAST_API_HOST: (await serve(t, past)).url };
    const script = `require('mempin').createMemory({ backend: 'past', domain: 'ana' })
      .search('drinks').then(({ items }) => console.log(items[0].content))`;
    assert.deepEqual(await run(['-e', script], { cwd, env }), cleanExit('Likes tea.\n'));
  });

  test('refuses the embedded store', async () => {
    const { stderr } = await run(['-e', "require('mempin').createMemory()"], { cwd });
    assert.match(stderr, /native library.*`mempin serve`[\s\S]*unsupported/);
  });
});
