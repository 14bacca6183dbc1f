import { createMemory } from 'mempin';

const memory = createMemory({ path: process.argv[2], domain: 'ana', deadlineMs: 600_000 });
for (let i = 0; i < 200; i++) memory.write(`note ${i}`);
if (process.argv[3] === 'after-one') await memory.write('acknowledged');
for (let i = 0; i < 200; i++) memory.write(`late note ${i}`);
setTimeout(() => process.exit(7), 5);
