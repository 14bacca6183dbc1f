import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { createMemory, toolApproval, toolApprovalFor } from 'mempin';
import { answering, hosts, shownTo, use } from './support/hosts.mjs';
import { KEY, mnemoverse, serve } from './support/service.mjs';

const roomWrite = use('memory_write', { content: 'Launch is on Friday.', domain: 'xroom:room_1' });
const toolsOn = ({ url }, options) =>
  createMemory({ backend: 'mnemoverse', apiKey: KEY, baseUrl: url, ...options }).tools;
const domainsWritten = ({ requests }) => requests.map(({ body }) => body.domain);

function wrapped({ memory_write: tool }) {
  const execute = (input, options) => tool.execute({ ...input }, { ...options });
  return { memory_write: { ...tool, execute } };
}

for (const host of hosts.filter(({ major }) => major > 5)) {
  const setUps = {
    'the tools as they are': (tools) => ({ tools }),
    'a wrapper that copies the input': (tools) => ({ tools: wrapped(tools) }),
    ...(host.major === 7 && {
      'a toolApproval function': (tools) => ({ tools: wrapped(tools), toolApproval }),
      'a toolApproval map': (tools) => ({
        tools,
        toolApproval: { memory_write: toolApprovalFor(tools.memory_write) },
      }),
      'a fixed toolApproval': (tools) => ({
        tools,
        toolApproval: { memory_write: 'user-approval' },
      }),
    }),
  };

  describe(`a room write on ai ${host.major}, resumed from JSON by a new memory`, () => {
    for (const [name, setUp] of Object.entries(setUps)) {
      test(`runs only if approved, with ${name}`, async (t) => {
        for (const loop of Object.values(host.loops)) {
          const service = await serve(t, mnemoverse);
          const settings = () => setUp(toolsOn(service));
          const denied = await answering(host, loop, settings, roomWrite, false);
          assert.deepEqual([denied[0].type, service.requests], ['execution-denied', []]);
          const approved = await answering(host, loop, settings, roomWrite, true);
          assert.deepEqual([approved[0].type, domainsWritten(service)], ['text', ['xroom:room_1']]);
        }
      });
    }
  });
}

describe('on ai 7', () => {
  const { ai, model: modelOf } = hosts[2];
  const stopWhen = ai.stepCountIs(3);

  test('the predicate passes an ordinary write, and lets the app approve the rest', async (t) => {
    const service = await serve(t, mnemoverse);
    const verdicts = [];
    await ai.generateText({
      model: modelOf(use('memory_write', { content: 'tea' }), roomWrite, 'Done.'),
      tools: toolsOn(service),
      toolApproval: (call) => verdicts.push(toolApproval(call)) && 'approved',
      stopWhen,
      prompt: 'Hi.',
    });
    assert.deepEqual(verdicts, [undefined, 'user-approval']);
    assert.deepEqual(domainsWritten(service), ['general', 'xroom:room_1']);
  });

  test('an approval does not serve the next call with the same id', async (t) => {
    const service = await serve(t, mnemoverse);
    const settings = { tools: toolsOn(service), stopWhen };
    const first = await ai.generateText({ ...settings, model: modelOf(roomWrite), prompt: 'Hi.' });
    const { approvalId } = first.content.find((part) => part.type === 'tool-approval-request');
    const model = modelOf(roomWrite, 'Done.');
    const content = [{ type: 'tool-approval-response', approvalId, approved: true }];
    const messages = [...first.response.messages, { role: 'tool', content }];
    await ai.generateText({ ...settings, model, messages, toolApproval: () => undefined });
    assert.match(shownTo(model).at(-1).value, /approval_required/);
    assert.equal(service.requests.length, 1);
  });
});

test('ai 5 writes to a room only with `approve` or roomApproval: false', async (t) => {
  const [{ ai, model }] = hosts;
  const service = await serve(t, mnemoverse);
  const counts = [];
  for (const options of [{}, { approve: () => true }, { roomApproval: false }]) {
    const tools = toolsOn(service, options);
    await ai.generateText({ model: model(roomWrite), tools, prompt: 'Hi.' });
    counts.push(service.requests.length);
  }
  assert.deepEqual(counts, [0, 1, 2]);
});

describe('the `approve` callback', () => {
  const approve = ({ args }) => args.content === 'yes';
  const writes = ['yes', 'no'].map((content) =>
    use('memory_write', { ...roomWrite.input, content }),
  );

  for (const { ai, major, loops, model: modelOf } of hosts) {
    test(`decides on ai ${major}, and nothing pauses`, async (t) => {
      for (const extra of major === 7 ? [{}, { toolApproval }] : [{}]) {
        for (const loop of Object.values(loops)) {
          const service = await serve(t, mnemoverse);
          const model = modelOf(writes, 'Done.');
          const tools = toolsOn(service, { approve });
          const stopWhen = ai.stepCountIs(3);
          const { text } = await loop({ model, tools, stopWhen, prompt: 'Hi.', ...extra });
          const written = service.requests.map(({ body }) => body.content);
          assert.deepEqual([text, written], ['Done.', ['yes']]);
          assert.match(JSON.stringify(shownTo(model)), /approval_required/);
        }
      }
    });
  }

  test('is not overruled by an approval in the messages', async (t) => {
    const host = hosts[2];
    const service = await serve(t, mnemoverse);
    const settings = () => ({
      tools: toolsOn(service, { approve }),
      toolApproval: { memory_write: 'user-approval' },
    });
    const [shown] = await answering(host, host.loops.generate, settings, roomWrite, true);
    assert.match(shown.value, /approval_required/);
    assert.deepEqual(service.requests, []);
  });
});
