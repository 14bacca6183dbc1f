import assert from 'node:assert/strict';
import { once } from 'node:events';
import { after, before, describe, test } from 'node:test';
import { json, KEY, mnemoverse, past, serve } from '../../bindings/node/tests/support/service.mjs';
import { runtimes } from './runtimes.mjs';

const at = ({ url }, more) => ({ apiKey: KEY, baseUrl: url, ...more });
const hang = () => {};

for (const [name, start] of Object.entries(runtimes)) {
  describe(name, () => {
    let runtime;
    const play = (...scene) => runtime.play(...scene);
    before(async () => {
      runtime = await start();
    });
    after(() => runtime.stop());

    test('pastTools writes and recalls', async (t) => {
      const mock = await serve(t, past);
      const { result, error } = await play('pastTools', at(mock));
      assert.equal(error, undefined);
      assert.equal(result.stored, true);
      assert.match(result.text, /Likes tea\./);
      const [ingest, recall] = mock.requests;
      assert.equal(ingest.body.content, 'Likes tea ☕.');
      assert.equal(recall.body.identity, 'ana');
      assert.equal(recall.headers.authorization, `Bearer ${KEY}`);
    });

    test('the past.dev client needs no `process`', async (t) => {
      const outcome = await play('pastClient', at(await serve(t, past)));
      assert.deepEqual(outcome, { result: { audiences: [{ slug: 'project' }] } });
    });

    test("the pin replaces the model's domain", async (t) => {
      const mock = await serve(t, mnemoverse);
      assert.equal((await play('mnemoverseTools', at(mock))).error, undefined);
      assert.deepEqual(
        mock.requests.map(({ body }) => body.domain),
        ['ana'],
      );
    });

    test('a missing tenant, user or approval sends nothing', async (t) => {
      const mock = await serve(t, mnemoverse);
      assert.match((await play('noAccount', at(mock))).error.message, /`account`/);
      assert.equal((await play('noDomain', at(mock))).error.code, 'invalid_domain');
      assert.match((await play('roomWrite', at(mock))).result.content[0].text, /approval_required/);
      assert.deepEqual(mock.requests, []);
    });

    test('failed recalls give one warning', async (t) => {
      const { result } = await play('warnings', at(await serve(t, () => json(401, {}))));
      assert.match(result.join('\n'), /^MempinWarning: .*unauthorized.*$/);
    });

    test('a memory can be made as the module loads', async () => {
      const { result } = await play('early');
      assert.ok(result.result?.includes('memory_read'), JSON.stringify(result));
    });

    test('the own stores are refused, and `mempin serve` is named', async () => {
      for (const backend of ['local', 'postgres']) {
        const { error } = await play(backend);
        assert.equal(error.code, 'unsupported');
        assert.match(error.message, new RegExp(`${backend} backend.*\`mempin serve\``));
      }
    });

    test('a rate limit is waited out', async (t) => {
      const limited = json(429, {}, { 'Retry-After': '0' });
      const mock = await serve(t, (request) => (mock.requests[1] ? past(request) : limited));
      const { result } = await play('search', at(mock));
      assert.equal(result.items[0].content, 'Likes tea.');
      assert.equal(mock.requests.length, 2);
    });

    test('a deadline ends a call that gets no answer', async (t) => {
      const mock = await serve(t, () => hang);
      const { error } = await play('search', at(mock, { deadlineMs: 100 }));
      assert.equal(error.code, 'timeout');
    });

    test('an abort rejects with its reason, and closes the request', async (t) => {
      const held = Promise.withResolvers();
      const mock = await serve(t, ({ url }) =>
        url === '/held'
          ? (response) => held.promise.then(() => response.end())
          : (response) => held.resolve({ closed: once(response, 'close') }),
      );
      const { error } = await play('abort', at(mock));
      assert.equal(error.message, 'left');
      await (await held.promise).closed;
    });

    test('overlapping requests share one memory, and end in any order', async (t) => {
      const first = Promise.withResolvers();
      const mock = await serve(t, (request) => (mock.requests[1] ? past(request) : first.resolve));
      const slow = play('share', at(mock));
      const response = await first.promise;
      assert.equal((await play('share')).result.items.length, 1);
      json(429, {}, { 'Retry-After': '0' })(response);
      assert.equal((await slow).result.items.length, 1);
    });
  });
}
