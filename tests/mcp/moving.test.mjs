// Every client library on Streamable HTTP, while its server is replaced or is one of two.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { test } from 'node:test';
import { CLIENTS } from './clients.mjs';
import { Site } from './site.mjs';

const site = new Site();
const room = site.run('rooms', 'create', 'Team').address;
const accept = () => ({ action: 'accept', content: {} });

/** Gives each request to the next of `urls`, which may change. Resolves with its own URL. */
async function balance(t, urls) {
  let turn = 0;
  const balancer = createServer((incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const onward = request(urls[turn++ % urls.length] + url, { method, headers, agent: false });
    onward.on('response', (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward).on('error', () => outgoing.destroy());
  });
  await once(balancer.listen(0, '127.0.0.1'), 'listening');
  t.after(() => balancer.close().closeAllConnections());
  return `http://127.0.0.1:${balancer.address().port}`;
}

for (const { name, connect } of CLIENTS) {
  const open = async (t, urls) =>
    connect('http', { url: `${await balance(t, urls)}/${site.key()}/mcp` }, accept);
  const write = async (client, content, domain) =>
    (await client.call('memory_write', { content: `${name}: ${content}`, domain }))
      .structuredContent.stored;

  test(`${name} goes on after a restart, and can still be asked`, async (t) => {
    const urls = [await site.serve()];
    const client = await open(t, urls);
    assert.ok(await write(client, 'Likes tea.'));
    await site.stop(urls[0]);
    urls[0] = await site.serve();
    assert.ok(await write(client, 'Ships on Friday.', room));
    await client.close();
  });

  test(`${name} may go to either of two servers`, async (t) => {
    const client = await open(t, [await site.serve(), await site.serve()]);
    assert.deepEqual((await client.listTools()).tools, site.run('tools').tools);
    for (const drink of ['coffee', 'milk', 'juice']) assert.ok(await write(client, drink));
    await client.close();
  });
}
