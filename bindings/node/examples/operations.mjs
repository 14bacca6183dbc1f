import { createMemory } from 'mempin';

const memory = createMemory({ domain: 'ana' });
const { id } = await memory.write('Uses Neovim.');
await memory.write({ content: 'Moved to Porto.', timestamp: new Date('2025-03-01') });

const { items } = await memory.search({ query: 'neovim' }, { signal: AbortSignal.timeout(30_000) });
console.log(items[0].content); // Uses Neovim.

await memory.forget(id);
for await (const record of memory.export()) console.log(record.content); // Moved to Porto.
await memory.close();
