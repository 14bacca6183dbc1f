// The prompt as the real providers of the AI SDK send it.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { createOpenAI } from '@ai-sdk/openai';
import { hosts } from './support/hosts.mjs';
import { strictProvider } from './support/providers.mjs';
import { newMemory } from './support/stores.mjs';

globalThis.AI_SDK_LOG_WARNINGS = false;

const anthropics = hosts.map(async ({ major, ai, provider }) => {
  const { createAnthropic } = await import(provider);
  const modelOf = (settings) => createAnthropic(settings)('claude-sonnet-4-5');
  return { name: `Anthropic on ai ${major}`, api: 'anthropic', ai, modelOf };
});
const openais = ['chat', 'responses'].map((api) => ({
  name: `OpenAI's ${api} on ai 7`,
  api,
  ai: hosts.at(-1).ai,
  modelOf: (settings) => createOpenAI(settings)[api]('gpt-4.1'),
}));

async function knowing() {
  const memory = newMemory({ domain: 'ana' });
  await memory.write('Lives in Lyon.');
  for (const [thread, text] of [
    ['cat', 'Our cat Miso will only eat tuna.'],
    ['sister', 'Ilse has her birthday on 14 May.'],
  ]) {
    await memory.capture({ messages: [{ role: 'user', text }], thread });
  }
  return memory;
}

for (const { name, api, ai, modelOf } of [...(await Promise.all(anthropics)), ...openais]) {
  /** As a server does it: a new middleware for each request, and the history as JSON. */
  function chatWith(memory, provider, options) {
    const messages = [];
    return async (content) => {
      messages.push({ role: 'user', content });
      const middleware = options ? memory.middleware({ ...options, required: true }) : [];
      const { steps } = await ai.generateText({
        model: ai.wrapLanguageModel({ model: modelOf(provider.settings), middleware }),
        system: options ? 'Be brief.' : content,
        messages: JSON.parse(JSON.stringify(messages)),
        tools: memory.tools,
        stopWhen: ai.stepCountIs(3),
        maxRetries: 0,
      });
      const all = new Set(
        steps.flatMap((step) => step.response.messages.map((m) => JSON.stringify(m))),
      );
      messages.push(...[...all].map((message) => JSON.parse(message)));
    };
  }

  describe(name, () => {
    test('the stand-in refuses a prompt whose start has changed', async (t) => {
      const say = chatWith(await knowing(), await strictProvider(t, api, ['Hi.', 'Hi.']));
      await say('One.');
      await assert.rejects(say('Two.'), /the prefix has changed/);
    });

    for (const scope of [{ thread: 'now' }, {}]) {
      test(`each request starts with the one before, with ${scope.thread ? 'a' : 'no'} thread`, async (t) => {
        const memory = await knowing();
        const script = ['Hello.', '', 'Tuna.', 'In May.', '', 'No.', 'Bye.'];
        const provider = await strictProvider(t, api, script);
        const say = chatWith(memory, provider, { ...scope, capture: true });
        await say('Hello!');
        await say('What does our cat eat?');
        await memory.write({ content: 'Is allergic to peanuts.', standing: true });
        await say("When is Ilse's birthday?");
        await say('Is there anything else about the cat?');
        await say('Thanks!');
        assert.equal(provider.prompts.length, 7);
        const [system, ...rest] = provider.prompts.at(-1);
        assert.match(JSON.stringify(system), /Be brief.*Lives in Lyon/);
        const asked = JSON.stringify(
          rest.filter((item) => !/tool_result|"tool"|_output/.test(JSON.stringify(item))),
        );
        assert.deepEqual(asked.match(/only eat tuna|on 14 May/g), ['only eat tuna', 'on 14 May']);
      });
    }

    test('what is forgotten leaves the prompt, with the reasoning that was done on it', async (t) => {
      const memory = await knowing();
      const provider = await strictProvider(t, api, ['Fish.', 'In May.', 'Bye.']);
      const say = chatWith(memory, provider, { thread: 'now' });
      await say('What does our cat eat?');
      assert.match(JSON.stringify(provider.prompts), /Miso/);
      await memory.forget({ thread: 'cat' });
      provider.mayRestart = true;
      await say("When is Ilse's birthday?");
      await say('Thanks!');
      assert.doesNotMatch(JSON.stringify(provider.prompts.slice(1)), /Miso/);
    });
  });
}
