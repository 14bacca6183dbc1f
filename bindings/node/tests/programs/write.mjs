import { createMemory } from 'mempin';

// Nothing is awaited or closed: the pending calls alone must keep the process alive.
const [path, name, count] = process.argv.slice(2);
const memory = createMemory({ path, domain: 'ana', deadlineMs: 600_000 });
const writes = Array.from({ length: Number(count) }, (_, i) => memory.write(`${name} ${i}`));
Promise.all(writes).then((results) => console.log(results.filter((one) => one.stored).length));
