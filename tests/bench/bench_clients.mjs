// What a client for each request costs: making one with its tools, and closing it.
import { createMemory } from 'mempin';

const ROUNDS = 11;
const CLIENTS = 2000;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function create(number) {
  const memory = createMemory({ domain: `user-${number}` }); // No call, so no store is opened.
  if (!memory.tools.memory_read || !memory.instructions) throw new Error('the client has no tools');
  return memory;
}

async function millisecondsEach() {
  const began = performance.now();
  for (let i = 0; i < CLIENTS; i++) await create(i).close();
  return (performance.now() - began) / CLIENTS;
}

async function kibibytesEach() {
  globalThis.gc();
  const before = process.memoryUsage.rss();
  const held = Array.from({ length: 10 * CLIENTS }, (_, i) => create(i));
  globalThis.gc();
  const grown = process.memoryUsage.rss() - before;
  for (const memory of held) await memory.close();
  return grown / held.length / 1024;
}

const size = await kibibytesEach();
const times = [];
for (let round = 0; round < ROUNDS; round++) times.push(await millisecondsEach());
console.log(`Create, read the tools and close: ${median(times).toFixed(3)} ms`);
console.log(`Resident memory for each open client: ${size.toFixed(1)} KiB`);
