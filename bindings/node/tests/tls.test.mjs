// Inside Node, the system's libcurl binds to Node's own OpenSSL, so TLS needs a test here too.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { test } from 'node:test';
import { createMemory } from 'mempin';
import { KEY, recalled } from './support/service.mjs';
import { cleanExit, newFolder, root, run } from './support/stores.mjs';

const folder = newFolder();
const caFile = join(folder, 'cert.pem');
const request = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -keyout key.pem';
execFileSync(
  'openssl',
  [...request.split(' '), '-out', caFile, '-addext', 'subjectAltName=IP:127.0.0.1'],
  { cwd: folder, stdio: 'ignore' },
);

async function serveOverTls(t) {
  const identity = { key: readFileSync(join(folder, 'key.pem')), cert: readFileSync(caFile) };
  const seen = [];
  const server = createServer(identity, (incoming, response) => {
    seen.push(incoming.headers.authorization);
    incoming.resume().on('end', () => response.end(JSON.stringify(recalled)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const baseUrl = `https://127.0.0.1:${server.address().port}`;
  return { seen, options: { backend: 'past', apiKey: KEY, domain: 'ana', baseUrl } };
}

test('the key goes only to a server whose certificate is trusted', async (t) => {
  const { seen, options } = await serveOverTls(t);
  await assert.rejects(createMemory(options).search('desk'), { code: 'network_error' });
  assert.deepEqual(seen, []);
  const { items } = await createMemory({ ...options, caFile }).search('desk');
  assert.equal(items[0].content, recalled.results[0].content);
  assert.deepEqual(seen, [`Bearer ${KEY}`]);
});

test('exiting during handshakes is clean', async (t) => {
  const { options } = await serveOverTls(t);
  const script = `
    const memory = require('mempin').createMemory(${JSON.stringify({ ...options, caFile })});
    for (let i = 0; i < 40; i++) memory.search('desk').then(() => process.exit(0));`;
  for (let round = 0; round < 5; round++) {
    assert.deepEqual(await run(['-e', script], { cwd: root }), cleanExit(''));
  }
});
