// The `extractor` option, and the middleware's `learn` and `beforeCapture`.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { describe, test } from 'node:test';
import { hosts, promptsOf } from './support/hosts.mjs';
import { serve } from './support/service.mjs';
import { contents, newMemory, stored, times } from './support/stores.mjs';

const LYON = { facts: [{ quote: 'I live in Lyon', text: 'Lives in Lyon.' }] };

async function told(extractor) {
  const memory = newMemory({ domain: 'ana', extractor });
  await memory.capture({ messages: [{ role: 'user', text: 'I live in Lyon.' }] });
  return memory;
}

test('an extractor is a function, a model or an endpoint', async (t) => {
  const content = JSON.stringify(LYON);
  const { url } = await serve(t, () => ({ choices: [{ message: { content } }] }));
  const models = hosts.map((host) => host.model(content));
  for (const extractor of [() => LYON, async () => content, { url, model: 'm' }, ...models]) {
    const memory = await told(extractor);
    assert.equal((await memory.extract()).added, 1);
    assert.deepEqual(contents(await memory.profile()), ['Lives in Lyon.']);
  }
  for (const model of models) assert.equal(model.doGenerateCalls[0].responseFormat.type, 'json');
  assert.throws(() => newMemory({ extractor: 'gpt' }), { code: 'invalid_option' });
});

test('a function that hangs is told to stop, and its turns stay pending', async () => {
  let stopped;
  const extract = (_, { signal }) => {
    stopped = once(signal, 'abort');
    return new Promise(() => {});
  };
  const memory = await told({ extract, timeoutMs: 50 });
  await assert.rejects(memory.extract(), { code: 'timeout' });
  await stopped;
  assert.equal((await memory.extract({ dryRun: true })).pending, 1);
});

for (const { major, ai, model: modelOf, loops } of hosts) {
  for (const [mode, loop] of Object.entries(loops)) {
    async function chat(middleware, model, texts) {
      const messages = [];
      for (const content of texts) {
        messages.push({ role: 'user', content });
        const { text } = await loop({
          model: ai.wrapLanguageModel({ model, middleware }),
          messages,
        });
        messages.push({ role: 'assistant', content: text });
      }
    }
    const SIX = ['I live in Lyon.', ...times(5, (n) => `I sowed row ${n} of the beans.`)];

    describe(`on ai ${major}, ${mode}`, () => {
      test("`learn` asks the chat's own model once in six turns", async () => {
        const memory = newMemory({ domain: 'ana' });
        const model = modelOf(...times(6, () => 'Good.'), JSON.stringify(LYON));
        const waits = [];
        const options = { learn: true, thread: 't', waitUntil: (work) => waits.push(work) };
        await chat(memory.middleware(options), model, SIX);
        await Promise.all(waits);
        assert.equal(promptsOf(model).length, 7);
        assert.deepEqual(contents(await memory.profile()), ['Lives in Lyon.']);
      });

      test('no answer waits for an extractor, whose failure goes to `onError`', async () => {
        const { promise, resolve } = Promise.withResolvers();
        const memory = newMemory({ domain: 'ana', extractor: () => promise });
        const [waits, errors] = [[], []];
        const middleware = memory.middleware({
          learn: true,
          thread: 't',
          waitUntil: (work) => waits.push(work),
          onError: (error) => errors.push(error.code),
        });
        await chat(middleware, modelOf(...times(6, () => 'Good.')), SIX);
        resolve('Sorry, no.');
        await Promise.all(waits);
        assert.deepEqual(errors, ['unreadable_answer']);
      });

      test('`beforeCapture` changes or vetoes a turn', async () => {
        const memory = newMemory({ domain: 'ana' });
        const beforeCapture = async ({ role, text }) =>
          role === 'user' && !text.includes('private') && text.replace('Ilse', 'A friend');
        const middleware = memory.middleware({ capture: true, thread: 't', beforeCapture });
        await chat(middleware, modelOf('Fine.', 'Good.'), ['This is private.', 'Ilse likes tea.']);
        assert.deepEqual(await stored(memory), ['A friend likes tea.']);
      });
    });
  }
}
