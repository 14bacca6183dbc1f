import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createMemory } from 'mempin';
import { KEY, mnemoverse, serve } from './support/service.mjs';
import { newMemory, stored } from './support/stores.mjs';

const formats = {
  openai_chat: {
    names: (tools) => tools.map((tool) => tool.function.name),
    call: (name, args) => ({ id: 'c1', function: { name, arguments: JSON.stringify(args) } }),
    answer: (content) => ({ role: 'tool', tool_call_id: 'c1', content }),
  },
  openai_responses: {
    names: (tools) => tools.map(({ name }) => name),
    call: (name, args) => ({ id: 'fc', call_id: 'c1', name, arguments: JSON.stringify(args) }),
    answer: (output) => ({ type: 'function_call_output', call_id: 'c1', output }),
  },
  anthropic: {
    names: (tools) => tools.map(({ name }) => name),
    call: (name, input) => ({ type: 'tool_use', id: 'c1', name, input }),
    answer: (content, is_error) => ({ type: 'tool_result', tool_use_id: 'c1', content, is_error }),
  },
  gemini: {
    names: ([{ functionDeclarations }]) => functionDeclarations.map(({ name }) => name),
    call: (name, args) => ({ functionCall: { name, args } }),
    answer: (text, failed) => ({
      functionResponse: { name: 'memory_read', response: { [failed ? 'error' : 'output']: text } },
    }),
  },
};

for (const [format, { names, call, answer }] of Object.entries(formats)) {
  test(`a loop by hand in the ${format} format stays inside the pin`, async () => {
    const memory = newMemory({ domain: 'ana' });
    assert.deepEqual(names(memory.providerTools(format)), Object.keys(memory.tools));
    await memory.respond(format, call('memory_write', { content: 'Likes tea.', domain: 'ben' }));
    assert.deepEqual(await stored(memory), ['Likes tea.']);

    for (const args of [{ query: 'tea' }, {}]) {
      const [{ text }] = (await memory.call('memory_read', args)).content;
      const message = await memory.respond(format, call('memory_read', args));
      assert.deepEqual(message, answer(text, !args.query));
    }
  });
}

test('strict reaches the definitions, and what cannot work is refused', async () => {
  const memory = newMemory();
  assert.equal(memory.providerTools('openai_responses')[0].strict, false);
  assert.equal(memory.providerTools('openai_responses', { strict: true })[0].strict, true);
  const refusal = { name: 'MempinError', code: 'invalid_argument' };
  assert.throws(() => memory.providerTools('openai'), refusal);
  assert.throws(() => memory.providerTools('gemini', { strict: true }), refusal);
  assert.throws(() => memory.providerTools('anthropic', { strict: 'yes' }), refusal);
  assert.throws(() => memory.providerTools('anthropic', { strikt: true }), refusal);
  await assert.rejects(memory.respond('anthropic', []), refusal);
  await assert.rejects(memory.respond('anthropic'), refusal);
});

test('a room write is sent only once it is approved, and never after an abort', async (t) => {
  const service = await serve(t, mnemoverse);
  const options = { backend: 'mnemoverse', apiKey: KEY, baseUrl: service.url };
  const call = formats.anthropic.call('memory_write', { content: 'Hi.', domain: 'xroom:room_1' });
  const { respond } = createMemory(options);

  assert.match((await respond('anthropic', call)).content, /approval_required/);
  assert.equal((await respond('anthropic', { ...call, approved: true })).is_error, true);
  const signal = AbortSignal.abort(new Error('stop'));
  await assert.rejects(respond('anthropic', call, { approved: true, signal }), /stop/);
  assert.equal(service.requests.length, 0);

  assert.equal((await respond('anthropic', call, { approved: true })).is_error, false);
  const asking = createMemory({ ...options, approve: ({ args }) => args.content === 'Hi.' });
  assert.equal((await asking.respond('anthropic', call)).is_error, false);
  assert.equal(service.requests.length, 2);
});
