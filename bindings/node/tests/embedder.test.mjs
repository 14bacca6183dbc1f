import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { createOpenAI } from '@ai-sdk/openai';
import { createMemory } from 'mempin';
import { contents, newMemory, newPath, times } from './support/stores.mjs';

const vectorOf = (text) => (/editor|neovim/i.test(text) ? [1, 0, 0] : [0, 1, 0]);
const embed = (texts) => texts.map(vectorOf);

async function assertFindsByMeaning(memory) {
  const facts = ['Switched to Neovim.', ...times(4, (i) => `Owns ${i} cats.`)];
  await memory.writeMany({ items: facts.map((content) => ({ content })) });
  const found = await memory.search('editor');
  assert.deepEqual([contents(found), found.degraded], [['Switched to Neovim.'], false]);
}

async function endpoint(t, host = '127.0.0.1') {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { input } = await json(request);
    requests.push({ input, key: request.headers.authorization });
    const data = input.map((text, index) => ({ index, embedding: vectorOf(text) }));
    response.end(JSON.stringify({ data }));
  });
  await once(server.listen(0, host), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { url: `http://${host}:${server.address().port}/v1`, requests };
}

test('an endpoint takes its settings in camelCase, and its key is never shown', async (t) => {
  const { url, requests } = await endpoint(t);
  const memory = newMemory({ embedder: { url, model: 'm', apiKey: 'k-7f3a', queryPrefix: 'q: ' } });
  await assertFindsByMeaning(memory);
  assert.deepEqual(requests.at(-1), { input: ['q: editor', 'memory'], key: 'Bearer k-7f3a' });
  assert.doesNotMatch(inspect(memory, { showHidden: true, depth: null }), /k-7f3a/);
});

/** Gives what would have been sent for a search. Nothing is. */
async function requestOf(embedder) {
  let seen;
  const fetch = async (url, { headers }) => {
    const sent = new Headers(headers);
    seen = [String(url), sent.get('authorization'), sent.get('api-key')];
    return Response.json({ data: [{ embedding: [1, 0] }, { embedding: [0, 1] }] });
  };
  assert.equal((await newMemory({ embedder, fetch }).search('editor')).degraded, false);
  return seen;
}

test('Azure gets its version, and the key in its own header', async () => {
  const base = 'https://azure.invalid/openai/deployments/small';
  for (const end of ['', '/', '/embeddings']) {
    const url = new URL(`${base}${end}?api-version=2024-10-21`);
    assert.deepEqual(await requestOf({ url, model: 'm', apiKey: 'k-7f3a' }), [
      `${base}/embeddings?api-version=2024-10-21`,
      null,
      'k-7f3a',
    ]);
  }
});

test('plain http to another host needs allowHttp', async () => {
  const embedder = { url: 'http://ollama.invalid:11434/v1', model: 'm' };
  await assert.rejects(requestOf(embedder), { code: 'insecure_base_url', message: /allow_?http/i });
  const [url] = await requestOf({ ...embedder, allowHttp: true });
  assert.equal(url, `${embedder.url}/embeddings`);
});

// Only Linux answers on 127.0.0.2, which the rule for URLs takes for another host.
test('plain http shows no proxy the key', async (t) => {
  const { url } = await endpoint(t, process.platform === 'linux' ? '127.0.0.2' : '127.0.0.1');
  const proxy = await endpoint(t);
  const { env } = process;
  const before = { ...env };
  Object.assign(env, { https_proxy: new URL(proxy.url).origin, no_proxy: 'none.invalid' });
  t.after(() => {
    delete env.https_proxy;
    delete env.no_proxy;
    Object.assign(env, before);
  });
  await assertFindsByMeaning(newMemory({ embedder: { url, model: 'm', allowHttp: true } }));
  assert.deepEqual(proxy.requests, []);
});

test("a provider's own embedding model serves", async (t) => {
  const { url } = await endpoint(t);
  const embedder = createOpenAI({ baseURL: url, apiKey: 'unused' }).embedding('small');
  await assertFindsByMeaning(newMemory({ embedder }));
});

for (const [major, mock] of [
  ['ai6', 'MockEmbeddingModelV3'],
  ['ai', 'MockEmbeddingModelV4'],
]) {
  test(`a model of ${major} gets no more texts than it allows`, async () => {
    const embedder = new (await import(`${major}/test`))[mock]({
      maxEmbeddingsPerCall: 2,
      doEmbed: async ({ values }) => ({ embeddings: embed(values), warnings: [] }),
    });
    await assertFindsByMeaning(newMemory({ embedder }));
    assert.equal(Math.max(...embedder.doEmbedCalls.map(({ values }) => values.length)), 2);
  });
}

test("a model of ai 5's gateway serves", async () => {
  const { createGateway } = await import('ai5');
  const fetch = async (_url, { body }) => {
    const { input, values = input } = JSON.parse(body);
    return Response.json({ embeddings: embed([values].flat()) });
  };
  const embedder = createGateway({ apiKey: 'unused', fetch }).textEmbeddingModel('a/b');
  await assertFindsByMeaning(newMemory({ embedder }));
});

test('so do a function, an object and an instance', async () => {
  class Model {
    model = 'm';
    convert = (text) => Float32Array.from(vectorOf(text));
    async embed(texts) {
      return texts.map(this.convert);
    }
  }
  for (const embedder of [embed, { model: 'm', embed }, new Model()]) {
    await assertFindsByMeaning(newMemory({ embedder }));
  }
});

test('a function of another name is another model', async () => {
  const path = newPath();
  await createMemory({ path, embedder: embed }).write('Likes tea.');
  assert.equal((await createMemory({ path, embedder: embed }).reindex()).embedded, 0);
  const newer = (texts) => embed(texts);
  assert.equal((await createMemory({ path, embedder: newer }).reindex()).embedded, 1);
});

test('a malformed embedder is refused at once', () => {
  const host = { host: true, model: 'm' };
  for (const embedder of ['a/b', {}, { embed }, host, { model: 'm', embed, querPrefix: '' }]) {
    assert.throws(() => newMemory({ embedder }), { code: 'invalid_option' });
  }
});

test('a function that fails costs no write, and search goes by words', async () => {
  const failures = [
    () => Promise.reject(new Error('down')),
    () => Promise.reject(Object.create(null)),
    () => undefined,
    () => [],
    (texts) => texts.map(() => [Number.NaN, 1n]),
    (texts) => texts.map(() => 'text'),
  ];
  for (const embedder of failures) {
    const memory = newMemory({ embedder });
    assert.equal((await memory.write('Likes tea.')).stored, true);
    const found = await memory.search('tea');
    assert.deepEqual([contents(found), found.degraded], [['Likes tea.'], true]);
  }
});

test('one that hangs is aborted', async () => {
  const signals = [];
  const embedder = (_texts, { signal }) => new Promise(() => signals.push(signal));
  assert.equal((await newMemory({ embedder, timeoutMs: 200 }).write('Likes tea.')).stored, true);
  assert.deepEqual([...new Set(signals.map((signal) => signal.aborted))], [true]);
});

test('one that uses the memory does not call itself', async () => {
  let calls = 0;
  const memory = newMemory({
    async embedder(texts) {
      calls++;
      await memory.search('tea');
      return embed(texts);
    },
  });
  assert.equal((await memory.write('Likes tea.')).stored, true);
  assert.equal(calls, 1);
});
