// What a client for each request costs: making one with its tools, and closing it.
import { createMemory } from 'mempin';

const ROUNDS = 11;
const CLIENTS = 2000;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

// No call is made, so no store is opened.
const create = (number) => createMemory({ domain: `user-${number}` });

function createWithTools(number) {
  const memory = create(number);
  if (!memory.tools.memory_read || !memory.instructions) throw new Error('the client has no tools');
  return memory;
}

async function millisecondsEach(make) {
  const began = performance.now();
  for (let i = 0; i < CLIENTS; i++) await make(i).close();
  return (performance.now() - began) / CLIENTS;
}

async function kibibytesEach() {
  globalThis.gc();
  const before = process.memoryUsage.rss();
  const held = Array.from({ length: 10 * CLIENTS }, (_, i) => createWithTools(i));
  globalThis.gc();
  const grown = process.memoryUsage.rss() - before;
  for (const memory of held) await memory.close();
  return grown / held.length / 1024;
}

const size = await kibibytesEach();
const bare = [];
const withTools = [];
for (let round = 0; round < ROUNDS; round++) {
  bare.push(await millisecondsEach(create));
  withTools.push(await millisecondsEach(createWithTools));
}
console.log(`Create and close: ${median(bare).toFixed(3)} ms`);
console.log(`Create, read the tools and close: ${median(withTools).toFixed(3)} ms`);
console.log(`Resident memory for each open client: ${size.toFixed(1)} KiB`);
