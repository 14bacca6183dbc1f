import assert from 'node:assert/strict';
import { AsyncLocalStorage } from 'node:async_hooks';
import { once } from 'node:events';
import { describe, test } from 'node:test';
import { inspect } from 'node:util';
import { createMemory } from 'mempin';
import { Queue } from '../dist/queue.js';
import { ID, json, KEY, mnemoverse, past, serve } from './support/service.mjs';
import { contents, newMemory } from './support/stores.mjs';

const hosted = ({ url }, options) =>
  createMemory({ backend: 'mnemoverse', apiKey: KEY, baseUrl: url, ...options });
const failureOf = (promise) => promise.then(assert.fail, (error) => error);

for (const [driver, options] of Object.entries({ libcurl: {}, fetch: { fetch } })) {
  describe(`through ${driver}`, () => {
    test('the operations of rooms, ratings and the vault', async (t) => {
      const service = await serve(t, mnemoverse);
      const memory = hosted(service, options);
      assert.equal((await memory.feedback({ ids: [ID], outcome: 1 })).updatedCount, 1);
      assert.equal((await memory.graph({ seeds: ['a'], minWeight: 0.25 })).minWeightApplied, 0.25);
      const { roomId } = await memory.createRoom('Team');
      const { code } = await memory.inviteToRoom({ roomId, expiresInDays: 2 });
      assert.deepEqual(service.requests.at(-1).body, { expires_in_days: 2 });
      assert.equal((await memory.joinRoom(code)).alreadyMember, true);
      assert.equal((await memory.listRooms()).rooms[0].address, 'xroom:room_1');
      assert.equal((await memory.listSecrets()).secrets[0].alias, 'deploy');
    });

    test("past.dev's lists", async (t) => {
      const memory = hosted(await serve(t, past), { ...options, backend: 'past' });
      assert.deepEqual(await memory.listAudiences(), { audiences: [{ slug: 'project' }] });
      assert.equal((await memory.listIdentities({ limit: 1 })).nextCursor, 'c2');
    });

    test('headers may be a record, Headers or pairs, and cannot set the key', async (t) => {
      const service = await serve(t, mnemoverse);
      const pairs = Object.entries({ 'X-Team': 'a', 'x-team': 'b', 'X-API-KEY': 'other' });
      for (const headers of [pairs, new Headers(pairs), Object.fromEntries(pairs)]) {
        await hosted(service, { ...options, headers }).write('tea');
        const sent = service.requests.at(-1).headers;
        assert.deepEqual([sent['x-team'], sent['x-api-key']], ['a, b', KEY]);
      }
    });

    test('an error has the facts, and nothing that we return has the key', async (t) => {
      const body = { code: 'UNAUTHORIZED', message: `no such key: ${KEY}` };
      const service = await serve(t, () => json(401, body, { 'X-Request-Id': 'req_1' }));
      const memory = hosted(service, options);
      const error = await failureOf(memory.search('tea'));
      assert.deepEqual(
        [error.code, error.status, error.requestId, error.retryable, error.serviceCode],
        ['unauthorized', 401, 'req_1', false, 'UNAUTHORIZED'],
      );
      const result = await memory.call('memory_read', { query: 'tea' });
      const all = [memory, memory.middleware({ capture: true, domain: 'ana' }), error, result];
      const shown = inspect(all, { depth: null, showHidden: true, getters: true });
      assert.ok(!`${shown}${JSON.stringify(all)}`.includes(KEY));
    });

    test('a write that was cut off is in doubt, and one that never left is not', async (t) => {
      const service = await serve(t, () => (response) => response.destroy());
      const memory = hosted(service, options);
      await assert.rejects(memory.write('tea'), { code: 'network_error', outcomeUnknown: true });
      assert.equal(service.requests.length, 1);

      const cause = Object.assign(new Error('refused'), { code: 'ECONNREFUSED' });
      const fetch = () => Promise.reject(new TypeError('fetch failed', { cause }));
      const error = await failureOf(hosted(service, { fetch }).write('tea'));
      assert.deepEqual([error.retryable, error.outcomeUnknown], [true, undefined]);
    });

    test('a redirect is not followed', async (t) => {
      const elsewhere = await serve(t, mnemoverse);
      const service = await serve(t, () => json(307, {}, { Location: elsewhere.url }));
      await assert.rejects(hosted(service, options).write('tea'), { status: 307 });
      assert.deepEqual(elsewhere.requests, []);
    });

    test('an abort closes the request', async (t) => {
      const controller = new AbortController();
      let closed;
      const service = await serve(t, () => (response) => {
        closed = once(response, 'close');
        controller.abort(new Error('left'));
      });
      const { signal } = controller;
      await assert.rejects(hosted(service, options).search('tea', { signal }), /left/);
      await closed;
    });
  });
}

describe('a fetch of your own', () => {
  // Never reached: each of these answers by itself.
  const using = (fetch, more) => hosted({ url: 'https://unused.invalid' }, { fetch, ...more });

  test('may throw or misbehave', async () => {
    const broken = new ReadableStream({ pull: (stream) => stream.error(new Error('reset')) });
    const fetches = [
      () => assert.fail(`bad header ${KEY}`),
      () => Promise.reject(null),
      () => Promise.reject(Object.create(null)),
      () => undefined,
      () => ({ status: 200 }),
      () => ({ status: 200, redirected: true, text: () => '{"stored":true}' }),
      () => Response.error(),
      () => new Response(broken),
    ];
    for (const fetch of fetches) {
      const error = await failureOf(using(fetch).write('tea'));
      assert.deepEqual([error.code, error.outcomeUnknown], ['network_error', true], String(fetch));
      assert.ok(!inspect(error).includes(KEY));
    }
  });

  test('is told to use no cache', async () => {
    const settings = [];
    const fetch = (_url, { cache }) => {
      settings.push(cache);
      return Response.json({ items: [{ atom_id: ID, content: 'tea', domain: 'general' }] });
    };
    await using(fetch).search('tea');
    assert.deepEqual(settings, ['no-store']);
  });

  test('is read no further than the limit', async () => {
    let wasCancelled = false;
    const endless = new ReadableStream({
      pull: (stream) => stream.enqueue(new Uint8Array(1 << 20)),
      cancel: () => {
        wasCancelled = true;
      },
    });
    await assert.rejects(using(() => new Response(endless)).search('tea'), { code: 'too_large' });
    assert.ok(wasCancelled);
  });

  test('is aborted when its time is up, even if it never settles', async () => {
    const signals = [];
    const fetch = (_url, { signal }) => new Promise(() => signals.push(signal));
    await assert.rejects(using(fetch, { timeoutMs: 20 }).search('tea'), { code: 'timeout' });
    assert.deepEqual(
      signals.map((signal) => signal.aborted),
      [true],
    );
  });

  test("runs in its caller's async context, on a retry too", async () => {
    const storage = new AsyncLocalStorage();
    const tried = new Set();
    const memory = using((_url, { body }) => {
      const isRetry = tried.has(body) || !tried.add(body);
      const items = [{ atom_id: ID, content: storage.getStore(), domain: 'general' }];
      return Response.json(
        { items },
        isRetry ? {} : { status: 429, headers: { 'Retry-After': 0 } },
      );
    });
    const users = ['ana', 'ben'];
    const found = await Promise.all(users.map((user) => storage.run(user, memory.search, user)));
    assert.deepEqual(found.flatMap(contents), users);
  });
});

describe('refusals', () => {
  const nowhere = { url: 'https://unused.invalid' };

  test('an undefined key never falls back to the environment', (t) => {
    process.env.MNEMOVERSE_API_KEY = KEY;
    t.after(() => delete process.env.MNEMOVERSE_API_KEY);
    createMemory({ backend: 'mnemoverse' });
    assert.throws(() => hosted(nowhere, { apiKey: undefined }), { code: 'missing_key' });
  });

  test('malformed headers are named by position, and a bad fetch by what it should be', () => {
    for (const second of [['b'], ['b', 5], [5, 'c'], ['b c', 'd'], ['b', 'c\nd'], 'bc']) {
      assert.throws(() => hosted(nowhere, { headers: [['a', '1'], second] }), /entry 2/);
    }
    assert.throws(() => hosted(nowhere, { headers: 'a: 1' }), { code: 'invalid_option' });
    assert.throws(() => hosted(nowhere, { fetch: true }), /`fetch` must be a function/);
  });

  test('a browser may hold a key only when told so', (t) => {
    Object.assign(globalThis, { window: {}, document: {} });
    t.after(() => delete globalThis.window && delete globalThis.document);
    assert.throws(() => hosted(nowhere, { dangerouslyAllowBrowser: 1 }), {
      code: 'browser_runtime',
    });
    hosted(nowhere, { dangerouslyAllowBrowser: true });
    newMemory();
  });
});

test('an event that cannot be taken or read leaves no call pending', async () => {
  const events = [];
  const engine = {
    ids: 0,
    listen: (drain) => Object.assign(engine, { drain }),
    keepAlive: (isAlive) => Object.assign(engine, { isAlive }),
    submit: () => ++engine.ids,
    cancel() {},
    next: () => events.shift()?.(),
  };
  const queue = new Queue(engine);
  const submit = () => queue.submit({}, {}, {});
  const event = (id, json) => () => ({ id, json });

  const calls = [submit(), submit()];
  events.push(event(1, '{'), event(2, '{"result":2}'));
  engine.drain();
  await assert.rejects(calls[0], SyntaxError);
  assert.deepEqual(await calls[1], { result: 2 });

  const lost = submit();
  events.push(assert.fail, event(4, '{"result":4}'));
  engine.drain();
  await assert.rejects(lost, { code: 'out_of_memory' });
  assert.deepEqual(await submit(), { result: 4 });
  assert.equal(engine.isAlive, false);
});

test('a list that was written in part is not called retryable', async (t) => {
  const items = Array.from({ length: 101 }, (_, i) => ({
    content: `Fact ${i}`,
    domain: i < 100 ? 'ana' : 'ben',
  }));
  const results = Array(100).fill({ stored: true, atom_id: 'a', id: 'a' });
  const limited = json(429, { code: 'RATE_LIMITED', retryable: true }, { 'Retry-After': '60' });
  for (const backend of ['mnemoverse', 'supermemory']) {
    const service = await serve(t, () => (service.requests.length > 1 ? limited : { results }));
    const memory = createMemory({ backend, apiKey: KEY, baseUrl: service.url });
    await assert.rejects(memory.writeMany({ items }), {
      code: 'rate_limited',
      message: /^100 of the items were written/,
      retryable: false,
    });
    await assert.rejects(memory.writeMany({ items }), { retryable: true });
  }
});
