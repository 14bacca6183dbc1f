// What a guard blocked, and what a model or the application wrote, are not the user's words.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { createMemory } from 'mempin';
import { LangChainModel } from '../support/agents.mjs';
import { hosts, promptsOf, shownTo, use } from '../support/hosts.mjs';
import { knowing, newMemory, newPath, stored } from '../support/stores.mjs';

const { AIMessage } = await import('@langchain/core/messages');
const { Command, MemorySaver, MessagesAnnotation, StateGraph } = await import(
  '@langchain/langgraph'
);
const { createAgent, createMiddleware, tool } = await import('langchain');
const { Agent } = await import('@mastra/core/agent');
const { MockMemory } = await import('@mastra/core/memory');
const { RequestContext } = await import('@mastra/core/request-context');
const forLangChain = await import('mempin/langchain');
const forMastra = await import('mempin/mastra');

const QUESTION = 'What does our cat eat?';
const shown = (value) => JSON.stringify(value);

describe('LangChain', () => {
  const config = { configurable: { thread_id: 'now' } };
  const agentOf = (memory, model, guards = [], more = {}) =>
    createAgent({
      model,
      middleware: [forLangChain.recall(memory, { capture: true }), ...guards.map(createMiddleware)],
      checkpointer: new MemorySaver(),
      ...more,
    });

  test('blocked input', async () => {
    const memory = newMemory({ domain: 'ana' });
    const hook = ({ messages }) =>
      messages.at(-1).text.includes('rude')
        ? { messages: [new AIMessage('Blocked.')], jumpTo: 'end' }
        : undefined;
    const guard = { name: 'guard', beforeAgent: { canJumpTo: ['end'], hook } };
    const agent = agentOf(memory, new LangChainModel('Hello.', 'Good.'), [guard]);
    for (const messages of ['Hi.', 'Something rude.', 'I sail.'])
      await agent.invoke({ messages }, config);
    assert.deepEqual(await stored(memory), ['Hi.', 'Hello.', 'I sail.', 'Good.']);
  });

  for (const isElsewhere of [false, true]) {
    test(`an answer that a person withholds${isElsewhere ? ', in another process' : ''}`, async () => {
      const [memory, checkpointer] = [newMemory({ domain: 'ana' }), new MemorySaver()];
      const afterAgent = ({ messages }, { interrupt }) => ({
        messages: [new AIMessage({ id: messages.at(-1).id, content: interrupt('Allow?') })],
      });
      const script = isElsewhere ? [use('memory_list_recent', {}), 'Rude.'] : ['Rude.'];
      const more = { checkpointer, tools: forLangChain.tools(memory) };
      const start = () =>
        agentOf(memory, new LangChainModel(...script), [{ name: 'review', afterAgent }], more);
      const agent = start();
      await agent.invoke({ messages: 'Hi.' }, config);
      await (isElsewhere ? start() : agent).invoke(new Command({ resume: 'Withheld.' }), config);
      assert.deepEqual(await stored(memory), ['Hi.', 'Withheld.']);
    });
  }

  test("a sub-agent's prompt", async () => {
    const memory = await knowing();
    const model = new LangChainModel(use('vet', {}), 'Fish.', 'Good.');
    const ask = async () =>
      (await agentOf(memory, model).invoke({ messages: QUESTION })).messages.at(-1).text;
    const tools = [tool(ask, { name: 'vet', schema: { type: 'object', properties: {} } })];
    await agentOf(memory, model, [], { tools }).invoke({ messages: 'I sail.' }, config);
    assert.match(shown(model.prompts[1]), /tuna/);
    assert.deepEqual((await stored(memory)).slice(3), ['I sail.', 'Good.']);
  });

  test('but an agent that is a node is captured', async () => {
    const memory = newMemory({ domain: 'ana' });
    const { graph } = agentOf(memory, new LangChainModel('Good.'));
    await new StateGraph(MessagesAnnotation)
      .addNode('helper', graph)
      .addEdge('__start__', 'helper')
      .compile()
      .invoke({ messages: 'I sail.' }, config);
    assert.deepEqual(await stored(memory), ['I sail.', 'Good.']);
  });
});

describe('Mastra', () => {
  function agentOf(memory, model, { before = [], onError, ...more } = {}) {
    const processor = forMastra.recall(memory, { capture: true, onError });
    return new Agent({
      id: 'helper',
      name: 'helper',
      instructions: 'Be brief.',
      model,
      inputProcessors: [...before, processor],
      outputProcessors: [processor],
      ...more,
    });
  }
  const contextOf = (user) => new RequestContext([['mastra__resourceId', user]]);

  for (const isStream of [false, true]) {
    test(`a sub-agent's prompt, though it has the user's memory${isStream ? ', streaming' : ''}`, async () => {
      const memory = createMemory({ path: newPath() });
      await memory.write({ content: 'Lives in Lyon.', domain: 'ana' });
      const model = hosts[1].model(use('memory_read', { query: 'Lyon' }), 'Fish.');
      const vet = agentOf(memory, model, { id: 'vet', tools: forMastra.tools(memory) });
      const delegating = hosts[1].model(
        use('agent-vet', { prompt: QUESTION, resourceId: 'ben' }),
        'Good.',
      );
      const agent = agentOf(memory, delegating, { agents: { vet }, memory: new MockMemory() });
      const options = {
        requestContext: contextOf('ana'),
        memory: { thread: 'now', resource: 'ana' },
      };
      if (isStream) await (await agent.stream('I sail.', options)).consumeStream();
      else await agent.generate('I sail.', options);
      assert.equal(shown(promptsOf(model)[0]).split('Lives in Lyon').length, 2);
      assert.match(shownTo(model)[0].value, /Lives in Lyon/);
      assert.deepEqual(await stored(memory), ['Lives in Lyon.', 'I sail.', 'Good.']);
    });
  }

  test('under a pin too, but a copy of a context that has been used is no sub-agent', async () => {
    const [memory, used] = [newMemory({ domain: 'ana' }), new RequestContext()];
    const model = hosts[1].model(use('agent-vet', { prompt: QUESTION }), 'Fish.', 'Good.', 'Bye.');
    const agent = agentOf(memory, model, {
      agents: { vet: agentOf(memory, model, { id: 'vet' }) },
    });
    await agent.generate('I sail.', { requestContext: used });
    await agent.generate('Thanks!', { requestContext: new RequestContext(used.entries()) });
    assert.deepEqual(await stored(memory), ['I sail.', 'Good.', 'Thanks!', 'Bye.']);
  });

  const editing = (edit) => [
    { id: 'editing', processLLMRequest: ({ prompt }) => ({ prompt: edit(prompt) }) },
  ];
  const processors = {
    'left alone': [],
    edited: editing((prompt) => JSON.parse(shown(prompt).replace('salaries', '[x]'))),
    trimmed: editing((prompt) => [prompt[0], ...prompt.slice(1).slice(-2)]),
  };
  for (const [name, before] of Object.entries(processors)) {
    test(`\`context\` messages, in a prompt that is ${name}`, async () => {
      const memory = newMemory({ domain: 'ana' });
      const agent = agentOf(memory, hosts[1].model('Good.', 'Nice.'), {
        before,
        memory: new MockMemory(),
      });
      const context = [{ role: 'user', content: 'A table of salaries.' }];
      for (const text of ['I sail.', 'I have a cat.']) {
        await agent.generate(text, { context, memory: { thread: 'now', resource: 'ana' } });
      }
      assert.deepEqual(await stored(memory), ['I sail.', 'Good.', 'I have a cat.', 'Nice.']);
    });
  }

  test("a run's `resource` names no user, and the error says what does", async () => {
    const [memory, errors] = [newMemory(), []];
    const more = { onError: (error) => errors.push(error), memory: new MockMemory() };
    await agentOf(memory, hosts[1].model('Good.'), more).generate('I sail.', {
      memory: { thread: 'now', resource: 'ana' },
    });
    assert.match(errors[0].message, /MASTRA_RESOURCE_ID_KEY/);
    assert.deepEqual(await stored(memory), []);
  });
});
