// What every adapter that recalls must do, each in its real framework.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { createMemory } from 'mempin';
import { adapters, CHAT, SYSTEM } from '../support/agents.mjs';
import { use } from '../support/hosts.mjs';
import { contents, knowing, newMemory, newPath, stored } from '../support/stores.mjs';

const RECENT = use('memory_list_recent', { limit: 1 });
const LEARNT = JSON.stringify({ facts: [{ quote: 'I live in Lyon', text: 'Lives in Lyon.' }] });
const shown = (value) => JSON.stringify(value);
const turnsIn = async (memory, filter) =>
  (await Array.fromAsync(memory.export({ kind: 'turn', ...filter }))).map((turn) => turn.content);

for (const { name, start, whose, whoseTools = { domain: (chat) => chat.user } } of adapters) {
  describe(name, () => {
    for (const stream of [false, true]) {
      test(`every request starts with the one before${stream ? ', streaming' : ''}`, async () => {
        const memory = await knowing();
        const { text: profile } = await memory.profile();
        const script = ['Hello.', RECENT, 'Fish.', 'In spring.', RECENT, 'No.', 'Bye.'];
        const agent = start(memory, script, { capture: true, required: true });
        const said = [
          'Hello!',
          'What does our cat eat?',
          "When is Ilse's birthday?",
          'Is there anything else about the cat?',
          'Thanks!',
        ];
        const exchanges = [];
        for (const [turn, text] of said.entries()) {
          if (turn === 2) await memory.write({ content: 'Is allergic to nuts.', standing: true });
          exchanges.push(text, await agent.say(text, { ...CHAT, stream }));
        }

        const { prompts } = agent;
        assert.equal(prompts.length, 7);
        const [system] = prompts[0];
        const instructions = system.content.map?.((part) => part.text).join('') ?? system.content;
        assert.equal(instructions, `${SYSTEM}\n\n${profile}`);
        for (const [i, before] of prompts.slice(0, -1).entries()) {
          assert.deepEqual(prompts[i + 1].slice(0, before.length), before);
        }
        const asking = (recalled) =>
          prompts[6].map(shown).filter((each) => each.includes(recalled));
        assert.match(asking('only eat tuna').join(), /^[^<]*cat eat\?[^<]*<memories>[^<]*<[^<]*$/);
        assert.match(asking('14 May').join(), /^[^<]*birthday\?[^<]*<memories>[^<]*<[^<]*$/);
        assert.deepEqual(await turnsIn(memory, { thread: CHAT.id }), exchanges);
      });
    }

    test('what is forgotten leaves the prompt', async () => {
      const memory = await knowing();
      const agent = start(memory, ['Fish.', 'Bye.']);
      await agent.say('What does our cat eat?');
      await memory.forget({ thread: 'cat' });
      await agent.say('Thanks!');
      assert.deepEqual(
        agent.prompts.map((each) => shown(each).includes('Miso')),
        [true, false],
      );
    });

    test('`onRecall` is told what was found, and cannot fail the chat', async () => {
      const reports = [];
      const onRecall = async (report) => assert.fail(reports.push(report));
      const agent = start(await knowing(), ['Fish.'], { onRecall });
      assert.equal(await agent.say('What does our cat eat?'), 'Fish.');
      const [{ query, lines, profileLines, ms }, ...others] = reports;
      assert.deepEqual([query, lines.length, others], ['What does our cat eat?', 1, []]);
      assert.match(lines[0].text, /only eat tuna/);
      assert.match(profileLines[0].text, /Lives in Lyon/);
      assert.ok(lines[0].id && lines[0].score > 0 && lines[0].why && ms > 0);
    });

    test("`learn` asks the agent's own model", async () => {
      const memory = newMemory({ domain: 'ana' });
      const messages = [{ role: 'user', text: 'I live in Lyon.' }];
      await memory.capture({ messages, thread: 'old', timestamp: '2026-01-05T10:00:00Z' });
      const [waits, errors] = [[], []];
      const agent = start(memory, ['Hello.', LEARNT], {
        learn: true,
        waitUntil: (work) => waits.push(work),
        onError: (error) => errors.push(error),
      });
      assert.equal(await agent.say('Hello!'), 'Hello.');
      await Promise.all(waits);
      assert.deepEqual([contents(await memory.profile()), errors], [['Lives in Lyon.'], []]);
      assert.deepEqual(await turnsIn(memory, { thread: CHAT.id }), ['Hello!', 'Hello.']);
    });

    test("`beforeCapture` sees the user's words alone, and changes them", async () => {
      const memory = await knowing();
      const beforeCapture = ({ role, text }) => role === 'user' && text.toUpperCase();
      await start(memory, ['Fish.'], { capture: true, beforeCapture }).say(
        'What does our cat eat?',
      );
      assert.deepEqual(await turnsIn(memory, { thread: CHAT.id }), ['WHAT DOES OUR CAT EAT?']);
    });

    test('one agent serves the user of each run', async () => {
      const memory = createMemory({ path: newPath() });
      const script = [
        use('memory_write', { content: 'Likes tea.', domain: 'ben' }),
        'Noted.',
        use('memory_read', { query: 'tea', domain: 'ana' }),
        'No idea.',
        'Tea.',
      ];
      const agent = start(memory, script, { ...whose, capture: true }, whoseTools);
      await agent.say('I like tea.', { user: 'ana', id: '1' });
      await agent.say('Which tea?', { user: 'ben', id: '2' });
      await agent.say('Which tea?', { user: 'ana', id: '3' });
      const knows = agent.prompts.slice(2).map((each) => /likes? tea/i.test(shown(each)));
      assert.deepEqual(knows, [false, false, true]);
      assert.deepEqual(await turnsIn(memory, { domain: 'ben' }), ['Which tea?', 'No idea.']);
      const [fact, ...others] = await Array.fromAsync(memory.export({ kind: 'fact' }));
      assert.deepEqual([fact.domain, fact.content, others], ['ana', 'Likes tea.', []]);
    });

    test('a run with no user reaches no memory', async () => {
      const memory = createMemory({ path: newPath() });
      await memory.write('Likes tea.');
      for (const user of [undefined, null, '']) {
        const codes = new Set();
        const options = { ...whose, capture: true, onError: (error) => codes.add(error.code) };
        const script = [use('memory_write', { content: 'Sails.' }), 'Sorry.'];
        const agent = start(memory, script, options, whoseTools);
        // The tool throws, which fails some frameworks' runs. Others tell the model.
        const chat = { user, id: '1', session: undefined };
        const end = await agent
          .say('Which tea?', chat)
          .then(() => shown(agent.prompts[1].at(-1)), String);
        assert.match(end, /`domain`/);
        assert.doesNotMatch(shown(agent.prompts), /Likes tea/);
        assert.deepEqual([...codes], ['invalid_domain']);

        const strict = start(memory, ['Hello.'], { ...options, required: true }, whoseTools);
        await assert.rejects(strict.say('Which tea?', chat));
        assert.deepEqual(strict.prompts, []);
      }
      assert.deepEqual(await stored(memory), ['Likes tea.']);
    });

    test('a function cannot move a pin, and a bad option is refused at once', () => {
      const memory = createMemory({ path: newPath(), domain: 'ana' });
      const domain = () => 'ben';
      assert.throws(() => start(memory, [], { domain }), { code: 'invalid_domain' });
      assert.throws(() => start(memory, [], {}, { domain }), /under a pin/);
      assert.throws(() => start(memory, [], {}, { domian: domain }), /`domian` is not an option/);
      assert.throws(() => start(memory, [], { onRecall: 1 }), { code: 'invalid_option' });
      assert.throws(() => start(newMemory(), [], whose, { domain }), /give a `path`/);
      if (whose.domain) assert.throws(() => start(newMemory(), []), { code: 'invalid_domain' });
    });
  });
}
