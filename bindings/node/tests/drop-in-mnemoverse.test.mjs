import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import * as entry from 'mempin/mnemoverse';
import { answering, hosts, shownTo, use } from './support/hosts.mjs';
import { json, KEY, mnemoverse, serve } from './support/service.mjs';
import { cleanExit, install, root, run } from './support/stores.mjs';

const { createMnemoverseTools, MnemoverseConfigError } = entry;
const roomWrite = use('memory_write', { content: 'Launch is on Friday.', domain: 'xroom:room_1' });
delete process.env.MNEMOVERSE_API_URL;

/** The entry point of a copy that is installed beside the `ai` which `provide` puts there. */
function installedWith(provide) {
  const folder = install();
  symlinkSync(join(root, 'build'), join(folder, 'node_modules/mempin/build'));
  provide(join(folder, 'node_modules/ai'));
  // The addon is one file, and each copy needs a queue of its own.
  const require = createRequire(join(folder, 'main'));
  delete require.cache[require.resolve(join(root, 'build/mempin.node'))];
  return require('mempin/mnemoverse');
}

for (const host of hosts) {
  const { major, ai, loops } = host;
  const { createMnemoverseTools } = installedWith((path) =>
    symlinkSync(join(root, 'node_modules', host.name), path),
  );
  const create = ({ url }, options) =>
    createMnemoverseTools({ apiKey: KEY, baseUrl: url, ...options });

  describe(`mempin/mnemoverse on ai ${major}`, () => {
    test('a pinned loop gets MCP results, and goes on after a failure', async (t) => {
      const service = await serve(t, (request) =>
        request.url.endsWith('write') ? json(403, {}) : mnemoverse(request),
      );
      const { tools, close } = await create(service, { domain: ' ana' });
      const model = host.model(roomWrite, use('memory_read', { query: 'tea' }), 'Done.');
      const { steps } = await ai.generateText({
        model,
        tools,
        stopWhen: ai.stepCountIs(3),
        prompt: 'Hi.',
      });
      assert.deepEqual(
        shownTo(model).map(({ type }) => type),
        ['error-text', 'text'],
      );
      assert.equal(steps[0].toolResults[0].output.isError, true);
      assert.equal(steps[1].toolResults[0].output.structuredContent.items[0].content, 'Likes tea.');
      assert.deepEqual(
        service.requests.map(({ body }) => body.domain),
        [' ana', ' ana'],
      );
      await Promise.all([close(), close()]);
      await assert.rejects(tools.memory_read.execute({ query: 'tea' }), { code: 'closed' });
    });

    test('a room write needs approval, unless that is turned off', async (t) => {
      const service = await serve(t, mnemoverse);
      const { tools } = await create(service, { roomApproval: false });
      assert.equal(tools.memory_write.needsApproval, undefined);
      await ai.generateText({ model: host.model(roomWrite), tools, prompt: 'Hi.' });
      assert.equal(service.requests.length, 1);
      if (major === 5) {
        await assert.rejects(create(service, { roomApproval: true }), { code: 'invalid_option' });
        // The second finds ai 7 on disk.
        for (const make of [createMnemoverseTools, entry.createMnemoverseTools]) {
          const { tools } = await make({ apiKey: KEY, baseUrl: service.url });
          const { steps } = await ai.generateText({
            model: host.model(roomWrite),
            tools,
            prompt: 'Hi.',
          });
          assert.match(steps[0].toolResults[0].output.content[0].text, /approval_required/);
        }
        assert.equal(service.requests.length, 1);
        return;
      }
      for (const [options, type] of [
        [{}, 'function'],
        [{ domain: ' XROOM:a' }, 'boolean'],
      ]) {
        const { tools } = await create(service, options);
        assert.equal(typeof tools.memory_write.needsApproval, type);
        for (const approved of [false, true]) {
          service.requests.length = 0;
          await answering(host, loops.generate, () => ({ tools }), roomWrite, approved);
          assert.equal(service.requests.length, Number(approved));
        }
      }
    });
  });
}

test('another major of ai is refused, ahead of the options', async () => {
  for (const version of ['4.3.19', '8.0.0', '50.0.0']) {
    const { createMnemoverseTools } = installedWith((path) => {
      mkdirSync(path);
      writeFileSync(join(path, 'package.json'), JSON.stringify({ version }));
    });
    const refusal = { code: 'incompatible_ai_versions' };
    await assert.rejects(createMnemoverseTools({ roomApproval: 1 }), refusal);
  }
});

test('with no ai on disk, as in a bundle, a room write that nobody approved is refused', async () => {
  const script = `
    require('mempin/mnemoverse')
      .createMnemoverseTools({ apiKey: '${KEY}', fetch: () => console.log('sent') })
      .then(({ tools }) => tools.memory_write.execute(${JSON.stringify(roomWrite.input)}))
      .then(({ content }) => console.log(content[0].text.includes('approval_required')));`;
  const cwd = install('build/mempin.node', 'build/libmempin.so.0');
  assert.deepEqual(await run(['-e', script], { cwd, env: {} }), cleanExit('true\n'));
});

test("a user's id under another name is refused, not ignored", async () => {
  for (const name of ['userId', 'user_id', 'identity', 'tenant', 'containerTags']) {
    const refusal = { code: 'invalid_option', message: /`domain`/ };
    await assert.rejects(createMnemoverseTools({ apiKey: KEY, [name]: 'ana' }), refusal);
  }
  await createMnemoverseTools({ apiKey: KEY, userId: 'ana', domain: 'ana', colour: 'red' });
});

test('the tools have a title and annotations', async () => {
  const { tools } = await createMnemoverseTools({ apiKey: KEY });
  for (const { title, annotations, metadata } of Object.values(tools)) {
    assert.match(title, /\w/);
    assert.deepEqual(metadata, { annotations });
  }
  assert.equal(tools.memory_read.annotations.readOnlyHint, true);
  assert.equal(tools.memory_write.annotations.readOnlyHint, false);
});

test('the refusals come in order', async (t) => {
  const wrong = [
    ['invalid_option', 'roomApproval', null, 'yes'],
    ['invalid_domain', 'domain', undefined, null, 7, '\uFEFF ', Symbol('ana')],
    ['invalid_option', 'tools', null, 'memory_read', new Set()],
    ['empty_tools', 'tools', []],
    ['unknown_tool', 'tools', ['recall', 'vault_list'], [Number.NaN]],
    ['tool_not_allowed_with_domain', 'tools', ['memory_graph', 'recall']],
    ['missing_key', 'apiKey', undefined, '', ' ', 5, () => KEY],
    ['placeholder_key', 'apiKey', 'mk_live_YOUR_KEY'],
    ['unsendable_key', 'apiKey', 'a\nb'],
    ['invalid_option', 'baseUrl', null, 5],
    ['insecure_base_url', 'baseUrl', '', 'http://unused.invalid', 'https://a:b@unused.invalid'],
    ['invalid_option', 'timeoutMs', null, 0, -1, 1.5, '5', 2 ** 31, Number.NaN],
    ['invalid_option', 'fetch', null, true],
    ['invalid_option', 'headers', null, [['a']], { a: 1 }],
  ];
  // Too long, which is the last check of all.
  const options = { apiKey: KEY, domain: 'a'.repeat(101) };
  await assert.rejects(createMnemoverseTools(options), { code: 'invalid_domain' });
  await createMnemoverseTools({ ...options, tools: ['memory_read'] });
  for (const [code, name, ...values] of wrong.reverse()) {
    for (options[name] of values) {
      await assert.rejects(createMnemoverseTools(options), (error) => {
        assert.ok(error instanceof MnemoverseConfigError);
        assert.deepEqual([error.name, error.code], ['MnemoverseConfigError', code], error.message);
        if (code === 'invalid_option') assert.match(error.message, new RegExp(name));
        return true;
      });
    }
  }
  globalThis.WorkerGlobalScope = class {};
  t.after(() => delete globalThis.WorkerGlobalScope);
  await createMnemoverseTools({ apiKey: KEY });
  t.mock.getter(Object.getPrototypeOf(navigator), 'userAgent', () => 'Mozilla/5.0');
  await assert.rejects(createMnemoverseTools(options), { code: 'browser_runtime' });
  await assert.rejects(createMnemoverseTools(null), { code: 'invalid_option' });
  await createMnemoverseTools({ apiKey: KEY, dangerouslyAllowBrowser: true });
});

test('the constants and defaults', async () => {
  const { TOOL_CLASSES, MEMORY_TOOL_NAMES } = entry;
  assert.deepEqual(
    Object.groupBy(MEMORY_TOOL_NAMES, (name) => TOOL_CLASSES[name]),
    {
      __proto__: null,
      domain: ['memory_write', 'memory_read', 'memory_list_recent'],
      'room-routed': ['memory_feedback', 'memory_graph'],
      account: ['memory_stats', 'memory_list_rooms', 'vault_list'],
      'room-admin': ['memory_create_room', 'memory_invite_to_room', 'memory_join_room'],
    },
  );
  assert.ok(Object.isFrozen(TOOL_CLASSES) && Object.isFrozen(MEMORY_TOOL_NAMES));
  for (const name of MEMORY_TOOL_NAMES) assert.ok(entry.SERVER_INSTRUCTIONS.includes(name), name);
  assert.equal(entry.DEFAULT_TIMEOUT_MS, 10_000);
  assert.equal(entry.DEFAULT_BASE_URL, 'https://core.mnemoverse.com/api/v1');

  const urls = [];
  const fetch = (url) => urls.push(url) && Response.json({ stored: true });
  const made = await Promise.all(
    [{}, { domain: 'ana' }, { domain: 'xroom:a' }].map((pin) =>
      createMnemoverseTools({ apiKey: KEY, fetch, timeoutMs: 2 ** 31 - 1, ...pin }),
    ),
  );
  assert.deepEqual(
    made.map(({ tools }) => Object.keys(tools).length),
    [8, 3, 5],
  );
  const { default: manifest } = await import('mempin/package.json', { with: { type: 'json' } });
  assert.equal(made[0].version, '0.3.0');
  assert.equal(made[0].surfaceVersion, manifest.mnemoverseSurface);
  await made[0].tools.memory_write.execute({ content: 'tea' });
  assert.deepEqual(urls, [`${entry.DEFAULT_BASE_URL}/memory/write`]);
});

test('the error classes that no tool throws', () => {
  const { ApiError, NetworkError, UnreadableBodyError, MnemoverseSurfaceError } = entry;
  const at = { status: 404, method: 'GET', path: '/memory/stats' };
  const failure = (body) => new ApiError({ ...at, body, retryAfter: '3' });
  const said = { code: 'NOT_FOUND', message: 'No room.', retryable: false };
  const nested = JSON.stringify({ detail: { ...said, details: { reason: 'gone' } } });
  assert.deepEqual(failure(nested).envelope, { ...said, reason: 'gone' });
  assert.deepEqual(
    [nested, '{"detail":"No room."}', '{"detail":"Not Found"}', '<html>', 'null'].map(
      (body) => failure(body).isBare404,
    ),
    [false, false, true, true, true],
  );
  const cause = new Error('reset');
  for (const error of [
    failure(nested),
    new NetworkError('GET', at.path, cause),
    new UnreadableBodyError({ ...at, cause, bodyPreview: '<html>' }),
  ]) {
    const reworded = error.withWording({ serverNoun: 'The proxy' });
    assert.match(reworded.message, /^The proxy .* GET \/memory\/stats/);
    assert.deepEqual([{ ...reworded }, reworded.cause], [{ ...error }, error.cause]);
    assert.equal(reworded.name, error.constructor.name);
  }
  assert.equal(String(new MnemoverseSurfaceError('odd')), 'MnemoverseSurfaceError: odd');
});
