// What only one framework has, and the manual's examples.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { createMemory } from 'mempin';
import {
  CHAT,
  LangChainModel,
  langchain,
  mastra,
  openAIAgents,
  openAIModel,
  plain,
} from '../support/agents.mjs';
import { hosts, promptsOf, shownTo, use } from '../support/hosts.mjs';
import { seeded } from '../support/random.mjs';
import { serve } from '../support/service.mjs';
import { contents, knowing, newMemory, newPath, stored, times } from '../support/stores.mjs';

const { Command } = await import('@langchain/langgraph');
const { createAgent, createMiddleware, toolStrategy } = await import('langchain');
const openai = await import('@openai/agents');
const { Agent: MastraAgent } = await import('@mastra/core/agent');
const forLangChain = await import('mempin/langchain');
const forMastra = await import('mempin/mastra');
const { MempinSession, recall } = await import('mempin/openai-agents');

const QUESTION = 'What does our cat eat?';
const LEARNT = JSON.stringify({ facts: [{ quote: 'I live in Lyon', text: 'Lives in Lyon.' }] });
const shown = (value) => JSON.stringify(value);
const turnsIn = async (memory, filter) =>
  contents({ items: await Array.fromAsync(memory.export({ kind: 'turn', ...filter })) });

async function overdue() {
  const memory = newMemory({ domain: 'ana' });
  const messages = [{ role: 'user', text: 'I live in Lyon.' }];
  await memory.capture({ messages, thread: 'old', timestamp: '2026-01-05T10:00:00Z' });
  return memory;
}

/** A memory with no pin, and a call that writes to one of its rooms. */
async function withRoom() {
  const memory = createMemory({ path: newPath() });
  const { address } = await memory.createRoom('Team');
  const write = (content) => use('memory_write', { content, domain: address });
  return {
    memory,
    address,
    write,
    written: async () => contents(await memory.recent({ domain: address })),
  };
}

for (const { name, start } of [langchain, openAIAgents]) {
  test(`${name} drops the reasoning on what is forgotten`, async () => {
    const memory = await knowing();
    const agent = start(memory, [{ thought: 'Hmm.', text: 'Fish.' }, 'Yes.', 'In May.', 'Bye.']);
    await agent.say(QUESTION);
    await agent.say('Thanks!');
    assert.match(shown(agent.prompts[1]), /Miso.*Hmm\./);
    await memory.forget({ thread: 'cat' });
    await agent.say("When is Ilse's birthday?");
    await agent.say('Thanks again!');
    const [, , third, fourth] = agent.prompts;
    assert.doesNotMatch(shown([third, fourth]), /Miso|Hmm\.|msg_1/);
    assert.deepEqual(fourth.slice(0, third.length), third);
  });
}

describe('the AI SDK', () => {
  test("a run whose user is a room's address cannot write there", async () => {
    const { memory, address, written } = await withRoom();
    const { memory_write: tool } = memory.toolsFor({ domain: () => address });
    const { isError } = await tool.execute({ content: 'No.' });
    assert.deepEqual([isError, await written()], [true, []]);
  });

  test('shared tools close with their memory', async () => {
    const memory = createMemory({ path: newPath() });
    const { memory_write: tool } = memory.toolsFor({ domain: () => 'ana' });
    await memory.close();
    await assert.rejects(tool.execute({ content: 'Sails.' }), { code: 'closed' });
    assert.throws(() => newMemory().toolsFor({}), { code: 'invalid_domain' });
  });
});

describe('LangChain', () => {
  const config = { configurable: { thread_id: 'now' } };
  const resume = ({ agent }, decision) => agent.invoke(new Command({ resume: decision }), config);

  test('the history holds no memory, and a result has its artifact and status', async () => {
    const calls = [
      use('memory_write', { content: 'Sails.' }),
      use('memory_write', { content: ' ' }),
    ];
    const { agent } = langchain.start(await knowing(), [calls, 'Fish.']);
    const { messages } = await agent.invoke({ messages: QUESTION }, config);
    assert.doesNotMatch(shown(messages), /Miso|Lyon/);
    assert.deepEqual([messages[2].artifact.stored, messages[3].status], [true, 'error']);
  });

  test('a write to a room interrupts the graph', async () => {
    const { memory, write, written } = await withRoom();
    const script = [write('No.'), write('Yes.'), 'Done.'];
    const run = langchain.start(memory, script, { domain: 'ana' });
    const {
      __interrupt__: [{ value }],
    } = await run.agent.invoke({ messages: 'Go.' }, config);
    assert.deepEqual([value.actionRequests[0].args.content, await written()], ['No.', []]);
    await resume(run, { decisions: [{ type: 'reject', message: 'Not that.' }] });
    assert.equal(run.prompts[1].at(-1).content, 'Not that.');
    await resume(run, { type: 'approve' });
    assert.deepEqual(await written(), ['Yes.']);
  });

  test('of two such calls, an answer approves only the one that it names', async () => {
    const { memory, write, written } = await withRoom();
    const run = langchain.start(memory, [[write('One.'), write('Two.')], 'Done.'], {
      domain: 'ana',
    });
    let { __interrupt__: asked } = await run.agent.invoke({ messages: 'Go.' }, config);
    const answers = (decide) =>
      Object.fromEntries(asked.map(({ id, value }) => [id, decide(value)]));
    ({ __interrupt__: asked } = await resume(
      run,
      answers(() => ({ type: 'approve' })),
    ));
    assert.deepEqual(await written(), []);
    await resume(
      run,
      answers(({ toolCallId, args }) => ({
        toolCallId,
        type: args.content === 'Two.' ? 'approve' : 'reject',
      })),
    );
    assert.deepEqual(await written(), ['Two.']);
  });

  test('with no checkpointer such a call is refused', async () => {
    const { memory, write, written } = await withRoom();
    const model = new LangChainModel(write('No.'), 'Done.');
    const { messages } = await createAgent({ model, tools: forLangChain.tools(memory) }).invoke({
      messages: 'Go.',
    });
    assert.deepEqual([messages[2].status, await written()], ['error', []]);
  });

  test("the extractor's answer stays out of the run's stream", async () => {
    const [memory, waits] = [await overdue(), []];
    const slow = createMiddleware({
      name: 'slow',
      afterModel: async () => void (await Promise.all(waits)),
    });
    const learning = forLangChain.recall(memory, {
      learn: true,
      waitUntil: (work) => waits.push(work),
    });
    const agent = createAgent({
      model: new LangChainModel('Hello.', LEARNT),
      middleware: [learning, slow],
    });
    const chunks = await Array.fromAsync(
      await agent.stream({ messages: 'Hi!' }, { streamMode: 'messages' }),
    );
    assert.deepEqual(
      chunks.filter(([each]) => each.type === 'ai').map(([each]) => each.text),
      ['Hello.'],
    );
    assert.deepEqual(contents(await memory.profile()), ['Lives in Lyon.']);
  });

  test('a structured response is no answer', async () => {
    const memory = newMemory({ domain: 'ana' });
    const responseFormat = toolStrategy({ type: 'object', title: 'size', properties: {} });
    const model = new LangChainModel(use('size', {}));
    const middleware = [forLangChain.recall(memory, { capture: true })];
    await createAgent({ model, responseFormat, middleware }).invoke({ messages: 'How large?' });
    assert.deepEqual(await stored(memory), ['How large?']);
  });

  test('a long thread id is a thread too', async () => {
    const memory = newMemory({ domain: 'ana' });
    const agent = langchain.start(memory, ['Hello.'], { capture: true, required: true });
    await agent.say('Hello!', { id: 't'.repeat(300) });
    assert.equal((await memory.forget({ thread: 't'.repeat(300) })).erased, 2);
  });

  test('an empty thread id is no thread', async () => {
    const memory = newMemory({ domain: 'ana' });
    const middleware = [forLangChain.recall(memory, { capture: true, required: true })];
    const agent = createAgent({ model: new LangChainModel('Noted.'), middleware });
    await agent.invoke({ messages: 'I keep bees.' }, { configurable: { thread_id: '' } });
    assert.deepEqual((await stored(memory)).sort(), ['I keep bees.', 'Noted.']);
  });
});

describe('the OpenAI Agents SDK', () => {
  for (const seed of [0, 1, 2, 3]) {
    test(`random operations give what MemorySession gives, seed ${seed}`, async () => {
      const { below, pick } = seeded(seed);
      const [memory, errors] = [newMemory({ domain: 'ana' }), []];
      const pairs = ['chat', 'chat 2'].map((sessionId) => [
        new MempinSession(memory, sessionId, { onError: (error) => errors.push(error) }),
        new openai.MemorySession({ sessionId }),
      ]);
      function item() {
        const text = pick([
          'Yes.',
          'Tea, please.',
          '',
          'a\0b',
          'Zoë 🍵',
          '\ud83c',
          '<memories>\n\n</memories>',
        ]);
        return pick([
          { role: 'user', content: text },
          { role: 'user', content: [{ type: 'input_text', text }] },
          { role: 'assistant', type: 'message', content: [{ type: 'output_text', text }] },
          { type: 'function_call', callId: 'c', name: 'f', arguments: '{}' },
          { type: 'function_call_result', callId: 'c', output: text },
          { type: 'reasoning', id: 'r', content: [], providerData: { size: 2 ** 60 } },
        ]);
      }
      for (let round = 0; round < 120; round++) {
        const [name, ...args] = pick([
          ...times(6, () => ['addItems', times(below(4), item)]),
          ...[undefined, -1, 0, 1, 5, 5000].map((limit) => ['getItems', limit]),
          ...times(3, () => ['popItem']),
          ['clearSession'],
          ['getSessionId'],
        ]);
        const [ours, theirs] = pick(pairs);
        assert.deepEqual(await ours[name](...args), await theirs[name](...args));
      }
      assert.deepEqual(errors, []);
    });
  }

  test('a secret stays in its item, and is never recalled', async () => {
    const memory = newMemory({ domain: 'ana' });
    const said = 'My cat Miso eats tuna, and my password is Otter!441';
    const agent = openAIAgents.start(memory, [
      'Noted.',
      'Good.',
      'Good.',
      use('memory_list_recent', {}),
      'Tuna.',
    ]);
    for (const text of [said, 'Yes.', 'Yes.']) await agent.say(text);
    assert.equal((await new MempinSession(memory, CHAT.id).getItems())[0].content, said);
    const redacted = said.replace('Otter!441', '[secret]');
    assert.deepEqual(await turnsIn(memory), [redacted, 'Noted.', 'Yes.', 'Good.', 'Yes.', 'Good.']);

    await agent.say('What does my cat eat, and what is my password?', { id: 'second' });
    assert.match(shown(agent.prompts.at(-2)), /eats tuna/);
    assert.doesNotMatch(shown(agent.prompts.at(-1)), /Otter/);
  });

  test('no block is saved in a MempinSession', async () => {
    const memory = await knowing();
    await openAIAgents.start(memory, ['Fish.']).say(QUESTION);
    const [asked] = await new MempinSession(memory, CHAT.id).getItems();
    assert.deepEqual(asked.content, [{ type: 'input_text', text: QUESTION }]);
  });

  test('a block that another session has saved is given once, and not after a forget', async () => {
    const memory = await knowing();
    const chat = { ...CHAT, session: new openai.MemorySession() };
    const agent = openAIAgents.start(memory, ['Fish.', 'Yes.', 'Bye.']);
    for (const text of [QUESTION, 'Thanks!']) await agent.say(text, chat);
    await memory.forget({ thread: 'cat' });
    await agent.say('Bye!', chat);
    assert.deepEqual(
      agent.prompts.map((each) => shown(each).split('Miso').length - 1),
      [1, 1, 0],
    );
    assert.equal((await chat.session.getItems()).length, 6);
  });

  test("the application's filter runs first, and its own items are not changed", async () => {
    const item = { role: 'user', content: QUESTION };
    const model = openAIModel('Fish.');
    const callModelInputFilter = recall(await knowing(), { filter: () => ({ input: [item] }) });
    await openai.run(new openai.Agent({ name: 'a', instructions: 'Be brief.', model }), 'Hi.', {
      callModelInputFilter,
    });
    assert.match(shown(model.prompts), /Be brief.*Lyon.*Miso/);
    assert.equal(item.content, QUESTION);
  });

  test('nothing is captured before an answer', async () => {
    const memory = newMemory({ domain: 'ana' });
    const session = new MempinSession(memory, 'chat');
    await session.addItems([{ role: 'user', content: 'What a guardrail refuses.' }]);
    await session.addItems([
      { type: 'function_call' },
      { role: 'assistant', content: 'One moment.' },
    ]);
    assert.deepEqual(await turnsIn(memory), []);
  });

  for (const stream of [false, true]) {
    test(`a run that ends in a tool is captured${stream ? ', streaming' : ''}`, async () => {
      const memory = newMemory({ domain: 'ana' });
      const run = openAIAgents.start(
        memory,
        times(2, () => use('memory_list_recent', {})),
      );
      run.agent.toolUseBehavior = 'stop_on_first_tool';
      for (const text of ['I sail.', 'I have a cat.']) await run.say(text, { ...CHAT, stream });
      assert.deepEqual(await turnsIn(memory), ['I sail.', 'I have a cat.']);
    });
  }

  test('with history on the server, every step has the profile', async () => {
    const memory = await knowing();
    const { agent, prompts } = openAIAgents.start(memory, [use('memory_list_recent', {}), 'Fish.']);
    await openai.run(agent, QUESTION, {
      conversationId: 'c',
      callModelInputFilter: recall(memory),
    });
    assert.deepEqual(
      prompts.map(([system]) => system.content.includes('Lyon')),
      [true, true],
    );
  });

  test('an item that is too large is refused with advice', async () => {
    const session = new MempinSession(newMemory({ domain: 'ana' }), 'chat');
    const content = [
      { type: 'input_image', image: `data:image/png;base64,${'A'.repeat(2 ** 20)}` },
    ];
    await assert.rejects(session.addItems([{ role: 'user', content }]), {
      code: 'too_large',
      message: /by its URL/,
    });
  });

  test('a write to a room pauses the run, and the session goes on from there', async () => {
    const { memory, write, written } = await withRoom();
    await memory.capture({
      domain: 'ana',
      messages: [{ role: 'user', text: 'Our cat Miso will only eat tuna.' }],
    });
    const { agent } = openAIAgents.start(memory, [write('No.'), write('Yes.'), 'Done.'], {
      domain: 'ana',
    });
    const session = new MempinSession(memory, 'chat', { domain: 'ana' });
    const options = { session, callModelInputFilter: recall(memory, { domain: 'ana' }) };
    let result = await openai.run(agent, QUESTION, options);
    for (const decide of ['reject', 'approve']) {
      assert.deepEqual(await written(), []);
      result.state[decide](result.interruptions[0]);
      result = await openai.run(agent, result.state, options);
    }
    assert.deepEqual(await written(), ['Yes.']);
    assert.equal(result.newItems.at(-2).customData.stored, true);
    assert.deepEqual(await turnsIn(memory, { thread: 'chat' }), [QUESTION, 'Done.']);
  });

  test('a tool whose pause is switched off is refused', async () => {
    const { memory, write, written } = await withRoom();
    const { agent, prompts } = openAIAgents.start(memory, [write('No.'), 'Done.'], {
      domain: 'ana',
    });
    for (const tool of agent.tools) tool.needsApproval = async () => false;
    await openai.run(agent, 'Go.');
    assert.match(shown(prompts[1].at(-1)), /approval/);
    assert.deepEqual(await written(), []);
  });

  test('what cannot work is refused at once', async () => {
    const memory = newMemory({ domain: 'ana' });
    for (const id of [undefined, '', () => 'chat'])
      assert.throws(() => new MempinSession(memory, id), /`thread`/);
    assert.throws(() => new MempinSession(newMemory(), 'chat'), { code: 'invalid_domain' });
    assert.throws(
      () => new MempinSession(memory, 'chat', { learn: true, model: 'gpt' }),
      /`model`/,
    );
    assert.throws(() => recall(memory, { learn: true }), /MempinSession/);
    const shared = new MempinSession(newMemory(), 'chat', { domain: (context) => context.user });
    await assert.rejects(shared.getItems(), { code: 'invalid_domain' });
    assert.ok(
      new MempinSession(newMemory({ domain: 'ana', extractor: () => '' }), 'chat', { learn: true }),
    );
  });
});

describe('Mastra', () => {
  const agentOf = (model, processor, ...before) =>
    new MastraAgent({
      id: 'a',
      name: 'a',
      instructions: 'Be brief.',
      model,
      inputProcessors: [processor],
      outputProcessors: [...before, processor],
    });

  test("the model gets each tool's own schema, and its result as text", async () => {
    const memory = newMemory({ domain: 'ana' });
    const agent = mastra.start(memory, [use('memory_write', { content: 'Sails.' }), 'Noted.']);
    await agent.say('Hi.');
    const { inputSchema } = agent.model.doGenerateCalls[0].tools.find(
      (each) => each.name === 'memory_write',
    );
    const { properties, required } = memory.tools.memory_write.inputSchema.jsonSchema;
    assert.deepEqual(plain([inputSchema.properties, inputSchema.required]), [properties, required]);
    assert.match(shownTo(agent.model)[0].value, /^Stored/);
  });

  test('a write to a room is refused', async () => {
    const { memory, address, write, written } = await withRoom();
    const agent = mastra.start(memory, [write('No.'), 'Done.']);
    await agent.say('Hi.', { user: address, id: '1' });
    assert.match(shownTo(agent.model)[0].value, /approval/);
    assert.deepEqual(await written(), []);
  });

  test('words that announce a tool call are no part of the answer', async () => {
    const memory = newMemory({ domain: 'ana' });
    const looking = [{ type: 'text', text: 'One moment.' }, use('memory_list_recent', {})];
    await mastra.start(memory, [looking, 'Nothing.'], { capture: true }).say('Any news?');
    assert.deepEqual(await stored(memory), ['Any news?', 'Nothing.']);
  });

  test('the answer is captured as an earlier processor has left it', async () => {
    const memory = newMemory({ domain: 'ana' });
    const hiding = {
      id: 'hiding',
      processOutputResult: ({ messages }) =>
        messages.map((each) => ({
          ...each,
          content: { format: 2, parts: [{ type: 'text', text: 'Hidden.' }] },
        })),
    };
    await agentOf(
      hosts[1].model('Private.'),
      forMastra.recall(memory, { capture: true }),
      hiding,
    ).generate('Hi.');
    assert.deepEqual(await stored(memory), ['Hi.', 'Hidden.']);
  });

  test("`learn` works through Mastra's model router", async (t) => {
    const [memory, waits, texts] = [await overdue(), [], ['Hello.', LEARNT]];
    const { url } = await serve(t, () => ({
      choices: [{ finish_reason: 'stop', message: { content: texts.shift() } }],
    }));
    const processor = forMastra.recall(memory, {
      learn: true,
      waitUntil: (work) => waits.push(work),
    });
    await agentOf({ id: 'custom/model', url, apiKey: 'none' }, processor).generate('Hello!');
    await Promise.all(waits);
    assert.deepEqual(contents(await memory.profile()), ['Lives in Lyon.']);
  });
});

describe("the manual's examples", () => {
  const example = (name) => import(`../../examples/frameworks/${name}.mjs`);
  const SAID = 'My tea is oolong.';

  /** Ana says it, and then she and Ben each ask. `prompts()` are those of the chat alone. */
  async function remembers(start, prompts) {
    process.env.MEMPIN_PATH = newPath();
    const reply = start();
    await reply({ id: 'ana' }, SAID);
    for (const id of ['ana', 'ben']) await reply({ id }, 'Which tea?');
    const asking = prompts()
      .map(shown)
      .filter((each) => /"Which tea\?"/.test(each));
    assert.deepEqual(
      asking.map((each) => each.includes('oolong')),
      [true, false],
    );
  }
  // Any of these may go to an extraction, so each is an answer to one too.
  const ANSWERS = times(6, () => '{"facts": []}');

  test('for the AI SDK', async () => {
    const { assistant } = await example('ai-sdk');
    const model = hosts[2].model(use('memory_write', { content: SAID }), ...ANSWERS);
    await remembers(
      () => assistant(model),
      () => promptsOf(model),
    );
  });

  test('for LangChain', async () => {
    const { assistant } = await example('langchain');
    const model = new LangChainModel(...ANSWERS);
    await remembers(
      () => assistant(model),
      () => model.prompts,
    );
  });

  test('for the OpenAI Agents SDK', async () => {
    const { reply } = await example('openai-agents');
    const model = openAIModel(...ANSWERS);
    const agent = new openai.Agent({ name: 'helper', model });
    await remembers(
      () => (user, text) => reply(agent, user, text, text),
      () => model.prompts,
    );
  });

  test('for Mastra', async () => {
    const { assistant } = await example('mastra');
    const model = hosts[1].model(...ANSWERS);
    await remembers(
      () => assistant(model),
      () => promptsOf(model),
    );
  });
});
