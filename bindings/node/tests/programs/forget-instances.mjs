// Each client holds a copy of `metadata` until it is freed, so a leak would be 300 MB.
import { setImmediate } from 'node:timers/promises';
import { createMemory } from 'mempin';

const { signal } = new AbortController();
const metadata = { padding: 'x'.repeat(60_000) };
const instances = [];

async function useAndForget(count) {
  for (let i = 0; i < count; i++) {
    const memory = createMemory({ path: ':memory:', domain: i, metadata });
    if (i % 100 === 0)
      await memory.tools.memory_read.execute({ query: 'tea' }, { abortSignal: signal });
    instances.push(new WeakRef(memory));
  }
}

async function collect() {
  for (let i = 0; i < 3; i++) {
    await setImmediate();
    globalThis.gc();
  }
}

await useAndForget(500);
await collect();
const before = process.memoryUsage.rss();
for (let round = 0; round < 10; round++) {
  await useAndForget(500);
  await collect();
}
const alive = instances.filter((instance) => instance.deref()).length;
console.log(JSON.stringify({ alive, grownMb: (process.memoryUsage.rss() - before) / 1e6 }));
