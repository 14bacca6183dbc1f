import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { hosts, shownTo, use } from './support/hosts.mjs';
import { contents, lockedStore, newMemory, newPath, stored, times } from './support/stores.mjs';

const write = (content, more) => use('memory_write', { content, ...more });
const read = (query, more) => use('memory_read', { query, ...more });
const typesOf = (outputs) => outputs.map((output) => output.type);

for (const { major, ai, model: modelOf, provider } of hosts) {
  const settings = (memory, model) => ({ model, tools: memory.tools, stopWhen: ai.stepCountIs(6) });
  const loops = {
    generateText: (given, input) => ai.generateText({ ...given, ...input }),
    async streamText(given, input) {
      const result = ai.streamText({ ...given, ...input });
      return {
        text: await result.text,
        steps: await result.steps,
        response: await result.response,
      };
    },
    agent: (given, input) => new (ai.ToolLoopAgent ?? ai.Experimental_Agent)(given).generate(input),
  };
  /** Runs the model's steps to their end, and gives the tool outputs that it was shown. */
  const play = async (memory, steps, more) => {
    const model = modelOf(...steps, 'Done.');
    const { text } = await loops.generateText(settings(memory, model), { prompt: 'Hi.', ...more });
    assert.equal(text, 'Done.');
    return shownTo(model);
  };

  describe(`ai ${major}`, () => {
    for (const [name, loop] of Object.entries(loops)) {
      test(`${name} stores, recalls, and goes on after a tool error`, async () => {
        const memory = newMemory({ domain: 'ana' });
        const model = modelOf(write('  '), write('Uses Neovim.'), read('neovim'), 'Done.');
        const { text, steps } = await loop(settings(memory, model), { prompt: 'Hi.' });
        assert.equal(text, 'Done.');
        const shown = shownTo(model);
        assert.deepEqual(typesOf(shown), ['error-text', 'text', 'text']);
        assert.match(shown[0].value, /content/);
        assert.match(shown[2].value, /Uses Neovim\./);
        assert.deepEqual(contents(steps[2].toolResults[0].output.structuredContent), [
          'Uses Neovim.',
        ]);
      });
    }

    test('the model cannot leave the pin', async () => {
      const path = newPath();
      const ben = newMemory({ path, domain: 'ben' });
      await ben.write('Locker is red.');
      const shown = await play(newMemory({ path, domain: 'ana' }), [
        write('Locker is blue.', { domain: 'ben' }),
        read('locker', { domain: 'ben' }),
      ]);
      assert.match(shown[1].value, /is blue/);
      assert.doesNotMatch(shown[1].value, /is red/);
      assert.deepEqual(await stored(ben), ['Locker is red.']);
    });

    test('ten writes in one step are all stored', async () => {
      const memory = newMemory({ path: newPath(), domain: 'ana' });
      const notes = times(10, (i) => `note ${i}`);
      await play(memory, [notes.map((note) => write(note))]);
      assert.deepEqual((await stored(memory)).sort(), notes);
    });

    test('sloppy arguments are forgiven, and senseless ones are tool errors', async () => {
      const memory = newMemory({ domain: 'ana' });
      const forgiven = await play(memory, [
        write('Invoice is due.', { concepts: '["billing","vip"]' }),
        read('invoice', { top_k: null, since: '' }),
        use('memory_list_recent', { limit: '4' }),
        use('memory_list_recent', ''),
      ]);
      for (const { value } of forgiven.slice(1)) assert.match(value, /Invoice is due/);
      assert.deepEqual((await memory.recent()).items[0].concepts, ['billing', 'vip']);

      const senseless = [
        ...['"many"', '1e999', '12345678901234567890'].map((n) => `{"limit":${n}}`),
        '[1]',
        `{"limit":${'['.repeat(200)}${']'.repeat(200)}}`,
      ];
      const refused = await play(memory, [
        senseless.map((text) => use('memory_list_recent', text)),
      ]);
      assert.deepEqual(
        typesOf(refused),
        times(5, () => 'error-text'),
      );
      for (const { value } of refused.slice(0, 3)) assert.match(value, /limit/);
    });

    test('abortSignal cancels a tool that is running', async (t) => {
      const { memory, release } = await lockedStore(t);
      const controller = new AbortController();
      const reason = new DOMException('The user left.', 'AbortError');
      const execute = (...args) => {
        setImmediate(() => controller.abort(reason));
        return memory.tools.memory_write.execute(...args);
      };
      const model = modelOf(write('never'), 'Done.');
      model.doGenerate = ((generate) => (call) => {
        call.abortSignal.throwIfAborted();
        return generate(call);
      })(model.doGenerate);
      const tools = { memory_write: { ...memory.tools.memory_write, execute } };
      await assert.rejects(
        ai.generateText({
          ...settings({ tools }, model),
          prompt: 'Hi.',
          abortSignal: controller.signal,
        }),
        (error) => error === reason,
      );
      await release();
      assert.deepEqual(await stored(memory), ['first']);
    });

    test('a real provider sends the schemas, the text alone, and is_error', async () => {
      const replies = [
        { type: 'tool_use', id: 'a', name: 'memory_write', input: {} },
        { type: 'tool_use', id: 'b', name: 'memory_read', input: { query: 'tea' } },
        { type: 'text', text: 'Done.' },
      ];
      let body;
      const fetch = async (_url, request) => {
        body = JSON.parse(request.body);
        const part = replies.shift();
        return Response.json({
          type: 'message',
          content: [part],
          stop_reason: part.type === 'text' ? 'end_turn' : 'tool_use',
          usage: { input_tokens: 1, output_tokens: 1 },
        });
      };
      const { createAnthropic } = await import(provider);
      const model = createAnthropic({ apiKey: 'unused', fetch })('claude-sonnet-4-5');
      const memory = newMemory({ domain: 'ana', metadata: { plan: 'platinum' } });
      await memory.write('Likes tea.');
      await ai.generateText({
        ...settings(memory, model),
        system: memory.instructions,
        prompt: 'Hi.',
      });

      assert.equal(body.system[0].text, memory.instructions);
      assert.deepEqual(
        body.tools.map((tool) => tool.name),
        ['memory_write', 'memory_read', 'memory_list_recent', 'memory_feedback', 'memory_graph'],
      );
      assert.deepEqual(body.tools[0].input_schema.required, ['content']);
      assert.equal(body.tools[0].input_schema.properties.domain, undefined);
      const [failed, found] = body.messages
        .flatMap((message) => message.content)
        .filter((part) => part.type === 'tool_result');
      assert.equal(failed.is_error, true);
      assert.equal(
        found.content,
        (await memory.call('memory_read', { query: 'tea' })).content[0].text,
      );
      assert.doesNotMatch(JSON.stringify(body), /platinum/);
    });
  });

  // The embedded store has no such room, so that answer shows that a write got past approval.
  describe(`approval on ai ${major}`, () => {
    const roomWrite = write('Launch is on Friday.', { domain: 'xroom:team' });
    const assertRefused = ([output]) => assert.match(output.value, /approv/i);
    const assertRan = ([output]) => {
      assert.match(output.value, /room/i);
      assert.doesNotMatch(output.value, /approv/i);
    };

    test('an ordinary write needs none', async () => {
      const memory = newMemory({ approve: assert.fail });
      assert.deepEqual(typesOf(await play(memory, [write('Likes tea.')])), ['text']);
    });

    test('roomApproval: false turns it off', async () => {
      assertRan(await play(newMemory({ roomApproval: false }), [roomWrite]));
    });

    if (major !== 6) {
      const unasked = major === 7 ? { toolApproval: () => undefined } : {};

      test('a host that never asks is refused, unless `approve` agrees', async () => {
        assertRefused(await play(newMemory(), [roomWrite], unasked));
        assertRefused(await play(newMemory({ approve: async () => false }), [roomWrite], unasked));
        assertRan(await play(newMemory({ approve: async () => true }), [roomWrite], unasked));
      });
    }
    if (major === 5) return;

    /** Runs to the approval request, answers it, and resumes with `resumed`. */
    const answer = async (loop, approved, memory, resumed) => {
      const messages = [{ role: 'user', content: 'Hi.' }];
      const first = await loop(settings(memory, modelOf(roomWrite)), { messages });
      assert.deepEqual(first.steps[0].toolResults, []);
      const { approvalId } = first.steps[0].content.find(
        (part) => part.type === 'tool-approval-request',
      );
      messages.push(...first.response.messages, {
        role: 'tool',
        content: [{ type: 'tool-approval-response', approvalId, approved }],
      });
      const model = modelOf('Done.');
      await loop(settings(resumed, model), { messages: JSON.parse(JSON.stringify(messages)) });
      return shownTo(model);
    };

    for (const [name, loop] of Object.entries(loops)) {
      test(`${name} runs an approved write, on another instance too`, async () => {
        assertRan(await answer(loop, true, newMemory(), newMemory()));
      });
    }

    test('a denied write does not run, nor approve its twin on a host that never asks', async () => {
      const memory = newMemory();
      const shown = await answer(loops.generateText, false, memory, memory);
      assert.deepEqual(typesOf(shown), ['execution-denied']);

      const [{ ai: ai5, model }] = hosts;
      const twin = model(roomWrite, 'Done.');
      await ai5.generateText({ ...settings(memory, twin), prompt: 'Hi.' });
      assertRefused(shownTo(twin));
    });
  });
}

test("OpenAI's Responses API is told not to be strict", async () => {
  const { createOpenAI } = await import('@ai-sdk/openai');
  let body;
  const fetch = async (_url, request) => {
    body = JSON.parse(request.body);
    return Response.json({ id: 'r', output: [], usage: { input_tokens: 1, output_tokens: 1 } });
  };
  const model = createOpenAI({ apiKey: 'unused', fetch })('gpt-5');
  await hosts[2].ai.generateText({
    model,
    tools: newMemory({ domain: 'ana' }).tools,
    prompt: 'Hi.',
  });
  assert.deepEqual(
    body.tools.map((tool) => tool.strict),
    [false, false, false, false, false],
  );
});

test("an output of another shape in a chat's history is passed on as text", () => {
  const { toModelOutput } = newMemory().tools.memory_read;
  assert.deepEqual(toModelOutput('plain'), { type: 'text', value: 'plain' });
  assert.deepEqual(toModelOutput({ toolCallId: 'a', output: { hits: 0 } }), {
    type: 'text',
    value: '{"hits":0}',
  });
});
