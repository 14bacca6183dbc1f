// Searches a loopback server over HTTPS, first without trusting it.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { createMemory } from 'mempin';

const identity = { key: readFileSync('key.pem'), cert: readFileSync('cert.pem') };
const server = createServer(identity, (request, response) => {
  console.log(request.headers.authorization);
  const recalled = { asOf: '2025-03-01T00:00:00Z', usedEvidenceTokens: 0, results: [] };
  request.resume().on('end', () => response.end(JSON.stringify(recalled)));
});
await once(server.listen(0, '127.0.0.1'), 'listening');

const baseUrl = `https://127.0.0.1:${server.address().port}`;
const options = { backend: 'past', apiKey: 'test-key', domain: 'ana', baseUrl };
await createMemory(options)
  .search('tea')
  .catch((error) => console.log(error.code));
const { items } = await createMemory({ ...options, caFile: 'cert.pem' }).search('tea');
console.log(items);
server.close().closeAllConnections();
