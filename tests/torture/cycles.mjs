// See test_cycles.py.
import assert from 'node:assert/strict';
import { createInterface } from 'node:readline';
import { setImmediate as turn } from 'node:timers/promises';
import { createMemory } from 'mempin';

async function openAndSearch(path) {
  const memory = createMemory({ path, domain: 'ana' });
  assert.equal((await memory.search({ query: 'tea' })).items[0].content, 'Likes tea');
  return memory;
}

const lasting = await openAndSearch('held.db');
for await (const line of createInterface({ input: process.stdin })) {
  const [count, path] = line.split(' ');
  for (let i = 0; i < Number(count); i++) await (await openAndSearch(path)).close();
  globalThis.gc();
  await turn(); // Finalizers run on the next turn.
  console.log('done');
}
await lasting.close();
