// Every client library on every transport.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { after, describe, test } from 'node:test';
import { CLIENTS, TRANSPORTS } from './clients.mjs';
import { PROGRAM, Site } from './site.mjs';

const site = new Site();

// Stands in for a hosted service, and answers only when a test does.
const service = createServer().listen(0, '127.0.0.1');
await once(service, 'listening');
after(() => service.close().closeAllConnections());
const HOSTED = [
  '--backend=mnemoverse',
  `--base-url=http://127.0.0.1:${service.address().port}`,
  '--toolset=supermemory',
];

const urls = { own: await site.serve(), hosted: await site.serve(...HOSTED) };
const textOf = (result) => result.content.map((part) => part.text).join('\n');
let accounts = 0;

/** The key goes in a header on Streamable HTTP, and in the URL on SSE. */
function placeOf(kind, who, store) {
  const args = ['mcp', ...who, ...(store === 'hosted' ? HOSTED : [])];
  if (kind === 'stdio') return { command: PROGRAM, args, env: site.env };
  const key = site.key(...who);
  if (kind === 'sse') return { url: `${urls[store]}/${key}/sse` };
  return { url: `${urls[store]}/mcp`, headers: { Authorization: `Bearer ${key}` } };
}

function suite({ connect, statelessOn, cancelsOn = TRANSPORTS }, kind) {
  const account = `--account=user${++accounts}`;
  const domain = `--domain=user${accounts}`;

  async function open(t, who, { store = 'own', elicit } = {}) {
    const client = await connect(kind, placeOf(kind, who, store), elicit);
    t.after(() => client.close());
    assert.equal(client.isStateless, statelessOn.includes(kind));
    return client;
  }

  test("gets the library's tools and instructions", async (t) => {
    const client = await open(t, [account]);
    assert.deepEqual((await client.listTools()).tools, site.run('tools').tools);
    assert.match(client.instructions, /save it with memory_write/);
    assert.deepEqual((await client.listPrompts()).prompts, []);
  });

  test("gets the library's answers, which fit their schemas", async (t) => {
    const client = await open(t, [account]);
    await client.listTools(); // From here on, the official clients check each result.
    const content = 'Édite avec Neovim 🌱\u2028"daily"';
    const written = await client.call('memory_write', { content, concepts: ['editor', 'vim'] });
    const memory_ids = [written.structuredContent.memory_id];
    const rated = await client.call('memory_feedback', { memory_ids, outcome: 0.5 });
    assert.equal(rated.structuredContent.updated_count, 1);
    const calls = [
      ['memory_read', { query: 'neovim' }],
      ['memory_list_recent', {}],
      ['memory_graph', { seeds: ['editor'] }],
      ['memory_stats', {}],
      ['memory_list_rooms', {}],
      ['vault_list', {}],
    ];
    const results = await Promise.all(calls.map((call) => client.call(...call)));
    assert.equal(results[0].structuredContent.items[0].content, content);
    for (const [i, [name, args]] of calls.entries()) {
      const { content, structuredContent } = results[i];
      const expected = site.run(account, 'call', name, JSON.stringify(args));
      assert.deepEqual({ content, structuredContent }, expected);
    }
  });

  test("reads an application's users only when it was given them all", async (t) => {
    const shop = `${account}-shop`;
    site.run(shop, '--domain=ana', 'write', 'Likes tea.');
    const answers = async (...flags) => {
      const client = await open(t, [shop, ...flags]);
      await client.listTools();
      return Promise.all([
        client.call('memory_read', { query: 'tea' }),
        client.call('memory_read', { query: 'Which drink?' }),
        client.call('memory_list_recent', {}),
      ]);
    };
    // A server's key to the whole account needs no flag.
    for (const { structuredContent } of await answers(
      ...(kind === 'stdio' ? ['--all-domains'] : []),
    ))
      assert.match(JSON.stringify(structuredContent), /Likes tea/);
    if (kind !== 'stdio') return;
    for (const result of await answers()) {
      assert.doesNotMatch(JSON.stringify(result), /Likes tea|\bana\b/);
      assert.match(textOf(result), /--all-domains/);
      assert.match(result.structuredContent.note, /--all-domains/);
    }
    const client = await open(t, [shop]);
    const named = await client.call('memory_read', { query: 'tea', domain: 'ana' });
    assert.doesNotMatch(JSON.stringify(named), /Likes tea/);
    assert.deepEqual((await client.call('memory_stats', {})).structuredContent.domains, []);
  });

  test('is told of wrong arguments in a result, and of a wrong tool in an error', async (t) => {
    const client = await open(t, [account]);
    await client.listTools();
    const result = await client.call('memory_read', { top_k: 3 });
    assert.equal(result.isError, true);
    assert.match(textOf(result), /^Error: .*`query`/);
    await assert.rejects(client.call('memory_sing', {}), { code: -32602 });
  });

  test('writes to a room only once a person has approved', async (t) => {
    const domain = site.run(account, 'rooms', 'create', 'Team').address;
    const stored = () => site.run(account, '--domain', domain, 'recent').items.length;
    const args = { content: 'Ship on Friday.', domain };
    const actions = ['decline', 'cancel', 'accept'];
    const asked = [];
    const elicit = ({ params }) => ({ action: actions[asked.push(params.message) - 1] });

    const unable = await (await open(t, [account])).call('memory_write', args);
    assert.match(textOf(unable), /^Error: .*approval.*does not support elicitation/);
    const client = await open(t, [account], { elicit });
    for (const _ of ['decline', 'cancel'])
      assert.match(textOf(await client.call('memory_write', args)), /^Error: .*did not approve/);
    assert.equal(stored(), 0);
    assert.equal((await client.call('memory_write', args)).structuredContent.stored, true);
    assert.equal(stored(), 1);
    assert.equal(asked.length, 3);
    assert.ok(asked[2].endsWith(`content: "Ship on Friday."\ndomain: "${domain}"`), asked[2]);
  });

  test("gets the supermemory toolset's prompt", async (t) => {
    const client = await open(t, [domain], { store: 'hosted' });
    const { prompts } = await client.listPrompts();
    assert.equal(prompts.length, 1);
    const [{ role, content }] = (await client.getPrompt(prompts[0].name)).messages;
    assert.equal(role, 'user');
    assert.match(content.text, /searchSupermemory.*addToSupermemory/s);
    await assert.rejects(client.getPrompt('another'), { code: -32602 });
  });

  test('is answered while a slow call is open, and can give that up', async (t) => {
    const client = await open(t, [domain], { store: 'hosted' });
    const search = (signal) => client.call('searchSupermemory', { informationToGet: 'x' }, signal);
    const stop = new AbortController();
    const slow = search(stop.signal);
    const [, unanswered] = await once(service, 'request');

    const quick = search();
    const [, response] = await once(service, 'request');
    response.writeHead(403).end();
    assert.match(textOf(await quick), /forbidden/);

    // After ten seconds the request would time out, and close all the same.
    const closed = once(unanswered, 'close', { signal: AbortSignal.timeout(9000) });
    stop.abort();
    await assert.rejects(slow);
    if (!cancelsOn.includes(kind)) unanswered.writeHead(403).end();
    await closed;
  });
}

for (const client of CLIENTS)
  for (const kind of TRANSPORTS) describe(`${client.name} on ${kind}`, () => suite(client, kind));
