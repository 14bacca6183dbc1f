import assert from 'node:assert/strict';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import * as mempin from 'mempin';
import { hosts, promptsOf, shownTo, use } from './support/hosts.mjs';
import { cleanExit, install, newPath, root, run } from './support/stores.mjs';

const require = createRequire(import.meta.url);
const examples = join(root, 'bindings/node/examples');

describe('the package', () => {
  test('import and require give the same objects', async () => {
    assert.deepEqual(Object.keys(mempin), [
      'MempinError',
      'createMemory',
      'toolApproval',
      'toolApprovalFor',
    ]);
    // `mempin/langchain` alone differs: each has its own copy of LangChain.
    const entries = ['mnemoverse', 'past', 'anthropic', 'langgraph', 'mastra', 'openai-agents'];
    for (const name of ['mempin', ...entries.map((entry) => `mempin/${entry}`)]) {
      assert.deepEqual({ ...require(name) }, { ...(await import(name)) });
    }
  });

  test('a copy runs in another folder, with no other package and no build tree', async () => {
    const cwd = install('build/mempin.node', 'build/libmempin.so.0');
    const script = `
      const { tools } = require('mempin').createMemory({ domain: 'ana' });
      tools.memory_write.execute({ content: 'tea' }).then(() => {
        const { sharedObjects } = process.report.getReport();
        console.log(sharedObjects.filter((file) => file.includes('mempin.') && file.startsWith(process.cwd())).length);
      });`;
    assert.deepEqual(await run(['-e', script], { cwd, env: {} }), cleanExit('2\n'));
    assert.ok(existsSync(join(cwd, '.mempin/memory.db')));
  });

  test('a missing addon says what to do', async () => {
    const { stderr } = await run(['-e', "require('mempin').createMemory()"], { cwd: install() });
    assert.match(stderr, /is missing.*serverExternalPackages[\s\S]*addon_unavailable/);
  });

  test('a second load in one thread, as on a hot reload, works beside the first', async () => {
    const first = mempin.createMemory({ path: ':memory:' });
    for (const file of Object.keys(require.cache)) {
      if (/mempin\.node$|node\/dist\//.test(file)) delete require.cache[file];
    }
    const reloaded = require('mempin');
    assert.notEqual(reloaded.createMemory, mempin.createMemory);
    const second = reloaded.createMemory({ path: ':memory:' });
    for (const { stored } of await Promise.all([first.write('tea'), second.write('tea')]))
      assert.ok(stored);
  });

  test('its types fit every major, from ESM and CommonJS', async () => {
    const folder = install();
    const source = readFileSync(join(import.meta.dirname, 'consumer/consumer.ts'), 'utf8');
    mkdirSync(join(folder, 'node_modules/@types'));
    for (const name of ['@types/node', ...hosts.map((host) => host.name)]) {
      symlinkSync(join(root, 'node_modules', name), join(folder, 'node_modules', name));
    }
    for (const { name } of hosts) {
      for (const extension of ['mts', 'cts']) {
        writeFileSync(join(folder, `${name}.${extension}`), source.replace("'ai'", `'${name}'`));
      }
    }
    cpSync(join(import.meta.dirname, 'consumer/ai7.ts'), join(folder, 'ai7.mts'));
    const compilerOptions = {
      module: 'nodenext',
      target: 'es2022',
      strict: true,
      exactOptionalPropertyTypes: true,
      skipLibCheck: true,
      noEmit: true,
    };
    writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
    assert.deepEqual(
      await run([require.resolve('typescript/bin/tsc'), '-p', folder]),
      cleanExit(''),
    );
  });
});

describe('the examples', () => {
  const modelOf = hosts.at(-1).model;
  process.env.MEMPIN_PATH = newPath();

  test('are the code in the docs', () => {
    const page = ['node', 'node-frameworks', 'memory-tool', 'recipes']
      .map((name) => readFileSync(join(root, `docs/${name}.md`)))
      .join('');
    const blocks = Array.from(page.matchAll(/^```js\n(.*?)^```/gms), (match) => match[1]);
    const files = readdirSync(examples, { recursive: true })
      .filter((name) => name.endsWith('.mjs'))
      .map((name) => readFileSync(join(examples, name), 'utf8'));
    assert.deepEqual(blocks.sort(), files.sort());
  });

  test('agent.mjs remembers', async () => {
    const { reply } = await import('../examples/agent.mjs');
    await reply(
      modelOf(use('memory_write', { content: 'Likes tea.' }), 'Noted.'),
      { id: 1 },
      'Hi.',
    );
    const model = modelOf(use('memory_read', { query: 'tea' }), 'Tea.');
    assert.equal(await reply(model, { id: 1 }, 'What do I like?'), 'Tea.');
    assert.match(shownTo(model)[0].value, /Likes tea/);
  });

  test('chat-route.mjs streams, and recalls only its own user', async () => {
    const { chat } = await import('../examples/chat-route.mjs');
    await mempin.createMemory({ domain: 2 }).write('Likes oolong.');
    const messages = [{ role: 'user', parts: [{ type: 'text', text: 'Hi.' }] }];
    const body = JSON.stringify({ id: 'first', messages });
    const model = modelOf('Welcome back.', 'Welcome.');
    for (const id of [2, 22]) {
      const request = new Request('http://localhost/', { method: 'POST', body });
      assert.match(await (await chat(model, { id }, request)).text(), /Welcome/);
    }
    const knows = promptsOf(model).map((prompt) => JSON.stringify(prompt).includes('oolong'));
    assert.deepEqual(knows, [true, false]);
  });

  test('recall.mjs shows one chat what another said', async () => {
    const { reply } = await import('../examples/recall.mjs');
    const model = modelOf('Noted.', 'Oolong.');
    for (const content of ['My tea is oolong.', 'Which tea?']) {
      await reply(model, { id: 3 }, [{ role: 'user', content }]);
    }
    assert.match(promptsOf(model)[1][0].content[1].text, /My tea is oolong/);
  });

  test('operations.mjs prints what its comments say', async () => {
    const end = await run([join(examples, 'operations.mjs')]);
    assert.deepEqual(end, cleanExit('Uses Neovim.\nMoved to Porto.\n'));
  });
});

describe('the demo', () => {
  const demo = join(root, 'bindings/node/demo/main.mjs');

  test('names the key that a real model needs', async () => {
    const { code, stderr } = await run([demo, 'openai/some-model'], { env: {} });
    assert.deepEqual([code, stderr], [1, 'demo: set OPENAI_API_KEY to use openai/some-model\n']);
  });

  test('fails when the model stores nothing', async (t) => {
    const server = createServer((_request, response) => {
      const content = [{ type: 'text', text: 'Sure.' }];
      const usage = { input_tokens: 1, output_tokens: 1 };
      response.end(JSON.stringify({ type: 'message', content, stop_reason: 'end_turn', usage }));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    t.after(() => server.close());
    const env = {
      ANTHROPIC_API_KEY: 'unused',
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}`,
    };
    const { code, stdout } = await run([demo, 'anthropic/claude-sonnet-4-5'], { env });
    assert.match(stdout, /agent +Sure\.[\s\S]*not seen: The fact is stored/);
    assert.equal(code, 1);
  });
});
