// Anthropic's memory tool, through the real SDKs and a loopback stand-in for the API.
import '../support/frameworks.mjs';
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { createMemory } from 'mempin';
import { memoryExecute, memoryTool } from 'mempin/anthropic';
import * as withRunner from '../../examples/frameworks/anthropic.mjs';
import * as withAiSdk from '../../examples/frameworks/anthropic-ai-sdk.mjs';
import { hosts } from '../support/hosts.mjs';
import { KEY, serve } from '../support/service.mjs';
import { newMemory, newPath, stored } from '../support/stores.mjs';

const { Anthropic } = await import('@anthropic-ai/sdk');

const MODEL = 'claude-sonnet-4-5';
const path = '/memories/notes.md';
const CREATE = { command: 'create', path, file_text: 'Likes tea.\n' };
const VIEW = { command: 'view', path };

/** A model that gives each command in turn. `results()` is what it was told of them. */
async function commanding(t, ...commands) {
  const { url, requests } = await serve(t, () => {
    const input = commands.shift();
    const call = { type: 'tool_use', id: `toolu_${commands.length}`, name: 'memory', input };
    const body = {
      type: 'message',
      id: `msg_${commands.length}`,
      role: 'assistant',
      content: [input ? call : { type: 'text', text: 'Done.' }],
      stop_reason: input ? 'tool_use' : 'end_turn',
      usage: { input_tokens: 1, output_tokens: 1 },
    };
    return (response) =>
      response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
  });
  const results = () => {
    assert.deepEqual(requests[0].body.tools, [{ type: 'memory_20250818', name: 'memory' }]);
    const newest = requests.slice(1).map(({ body }) => body.messages.at(-1).content[0]);
    return newest.map(({ content, is_error }) => ({ text: content, isError: is_error ?? false }));
  };
  return { settings: { baseURL: url, apiKey: KEY }, results };
}

const messages = [{ role: 'user', content: 'Hi.' }];
const runner = {
  name: 'the tool runner',
  run: (settings, memory, user) =>
    new Anthropic(settings).beta.messages.toolRunner({
      model: MODEL,
      max_tokens: 10,
      messages,
      tools: [memoryTool(memory, { domain: user })],
    }),
};
const aiSdk = ({ major, ai, provider }) => ({
  name: `ai ${major}`,
  async run(settings, memory, user) {
    const anthropic = (await import(provider)).createAnthropic(settings);
    const execute = memoryExecute(memory, { domain: (context) => context.user });
    await ai.generateText({
      model: anthropic(MODEL),
      messages,
      tools: { memory: anthropic.tools.memory_20250818({ execute }) },
      stopWhen: ai.stepCountIs(20),
      ...(major === 7
        ? { toolsContext: { memory: { user } } }
        : { experimental_context: { user } }),
    });
  },
});

for (const { name, run } of [runner, ...hosts.map(aiSdk)]) {
  async function told(t, memory, user, ...commands) {
    const { settings, results } = await commanding(t, ...commands);
    await run(settings, memory, user);
    return results();
  }

  describe(name, () => {
    test("the six commands work on one user's files", async (t) => {
      const memory = newMemory();
      const moved = '/memories/ana/likes.md';
      const results = await told(
        t,
        memory,
        'ana',
        CREATE,
        { command: 'str_replace', path, old_str: 'tea', new_str: 'oolong' },
        { command: 'insert', path, insert_line: 0, insert_text: 'Ana\n' },
        { command: 'rename', old_path: path, new_path: moved },
        { command: 'view', path: moved },
        CREATE,
        { command: 'delete', path: '/memories/ana' },
      );
      assert.deepEqual(
        results.filter((each) => each.isError),
        [],
      );
      assert.match(results[4].text, /1\tAna\n +2\tLikes oolong\./);
      assert.deepEqual(await stored(memory), ['Likes tea.\n']);

      const [missing] = await told(t, memory, 'ben', VIEW);
      assert.match(missing.text, /^(Error: )?The path \S+ does not exist/);
      assert.ok(missing.isError);
    });

    test('no path leaves /memories', async (t) => {
      const memory = newMemory();
      await memory.put({ domain: 'ana', ref: 'settings', content: 'Private.' });
      const paths = [
        '/memories/../settings',
        '/memories/%2e%2e/settings',
        '/memories2/a',
        'settings',
      ];
      const commands = paths.flatMap((each) => [
        { ...VIEW, path: each },
        { ...CREATE, path: each },
        { command: 'rename', old_path: path, new_path: each },
      ]);
      const root = { command: 'delete', path: '/memories' };
      const [, ...results] = await told(t, memory, 'ana', CREATE, ...commands, root);
      assert.deepEqual(
        results.map((each) => each.isError),
        Array(13).fill(true),
      );
      assert.deepEqual(await stored(memory), ['Private.', 'Likes tea.\n']);
    });

    test('a missing user is refused', async (t) => {
      const memory = newMemory();
      const end = await told(t, memory, undefined, CREATE).then(([{ text }]) => text, String);
      assert.match(end, /`domain`/);
      assert.deepEqual(await stored(memory), []);
    });
  });
}

test('it needs a user and an own store', () => {
  const hosted = createMemory({ backend: 'past', apiKey: KEY, domain: 'ana', fetch: assert.fail });
  for (const make of [memoryTool, memoryExecute]) {
    assert.throws(() => make(newMemory()), { code: 'invalid_domain' });
    assert.throws(() => make(newMemory({ domain: 'ana' }), { domain: () => 'ben' }), {
      code: 'invalid_domain',
    });
    assert.throws(() => make(hosted), { code: 'unsupported' });
  }
});

test("the manual's two examples share a user's files", async (t) => {
  process.env.MEMPIN_PATH = newPath();
  const [first, second] = [await commanding(t, CREATE), await commanding(t, VIEW)];
  await withRunner.reply(new Anthropic(first.settings), MODEL, { id: 1 }, messages);
  const anthropic = (await import('@ai-sdk/anthropic')).createAnthropic(second.settings);
  await withAiSdk.reply(anthropic, MODEL, { id: 1 }, 'Hi.');
  assert.match(second.results()[0].text, /Likes tea\./);
});
