// A hosted search from Node, beside fetch and node:http sending the same request to the same mock.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { parseArgs } from 'node:util';
import { createMemory } from 'mempin';

const CALLS = 2000; // Enough that garbage left by one contender hardly counts against the next.
const BURST = 200;
const WARM_UP_ROUNDS = 3;

const { values } = parseArgs({
  options: { rounds: { type: 'string', default: '11' }, help: { type: 'boolean', short: 'h' } },
});
const rounds = Number(values.rounds);
if (values.help || !(rounds >= 1)) {
  console.log('usage: scripts/bench http [--rounds N]');
  process.exit(values.help ? 0 : 2);
}

function searcher(baseUrl, more) {
  const options = { backend: 'past', apiKey: 'past_sk_7f3a9c2e51', domain: 'ana', baseUrl };
  const memory = createMemory({ ...options, ...more });
  return () => memory.search('Which editor does Ana use?');
}

/** Each sends the request that mempin makes, and resolves with the parsed answer. */
async function contenders(baseUrl) {
  let url, method, headers, payload;
  await searcher(baseUrl, {
    fetch: (to, init) => {
      ({ method, headers } = init);
      [url, payload] = [to, JSON.parse(init.body)];
      return fetch(to, init);
    },
  })();
  const agent = new http.Agent({ keepAlive: true });
  return {
    mempin: searcher(baseUrl),
    fetch: async () => {
      const response = await fetch(url, { method, headers, body: JSON.stringify(payload) });
      return response.json();
    },
    'node:http': () =>
      new Promise((resolve, reject) => {
        const request = http.request(url, { method, headers, agent }, (response) => {
          const chunks = [];
          response.on('data', (chunk) => chunks.push(chunk));
          response.on('end', () => resolve(JSON.parse(Buffer.concat(chunks))));
        });
        request.on('error', reject).end(JSON.stringify(payload));
      }),
  };
}

const found = (answer) => (answer.items ?? answer.results).length;

/** Microseconds, over all of the process's threads. */
async function cpuPerCall(call) {
  const start = process.cpuUsage();
  for (let i = 0; i < CALLS; i++) assert.equal(found(await call()), 3);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / CALLS;
}

async function burstTime(call) {
  const start = performance.now();
  await Promise.all(Array.from({ length: BURST }, call));
  return performance.now() - start;
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** The contenders take turns in each round, so that a busy machine slows all alike. */
async function compare(title, baseUrl, measure, peer) {
  const calls = await contenders(baseUrl);
  const figures = [];
  for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
    const row = {};
    for (const [name, call] of Object.entries(calls)) row[name] = await measure(call);
    if (round >= 0) figures.push(row);
  }
  const medians = Object.keys(calls).map(
    (name) => `${name} ${median(figures.map((row) => row[name])).toFixed(0)}`,
  );
  const ratio = median(figures.map((row) => row.mempin / row[peer])).toFixed(2);
  console.log(`${title}: ${medians.join(', ')}; mempin / ${peer} ${ratio}`);
}

const mock = fork(new URL('recall-mock.mjs', import.meta.url));
const [port] = await once(mock, 'message');
const origin = `http://127.0.0.1:${port}`;
await compare('CPU per call, µs', origin, cpuPerCall, 'fetch');
await compare(`${BURST} calls at once, ms`, `${origin}/slow`, burstTime, 'node:http');
mock.disconnect();
