// POSIX drops a process's locks on a file at any close(), after which the next process to leave
// the store would take the live log for its own, and delete it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { createMemory } from 'mempin';

const [path, how] = process.argv.slice(2);
const memory = createMemory({ path, domain: 'ana' });

// Started first, since a fork from here would close the store and hide the fault.
const visit = `
  const { DatabaseSync } = require('node:sqlite');
  process.on('message', (path) => {
    const database = new DatabaseSync(path);
    database.prepare('SELECT count(*) FROM sqlite_schema').get();
    database.close();
    process.send('left');
  });`;
const visitor = spawn(process.execPath, ['-e', visit], {
  stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
});

await memory.write('one');
if (how === 'readFileSync') {
  for (const name of readdirSync(dirname(path))) readFileSync(join(dirname(path), name));
} else {
  const database = new DatabaseSync(path);
  database.prepare('SELECT count(*) FROM sqlite_schema').get();
  database.close();
}
visitor.send(path);
await once(visitor, 'message');
await memory.write('two');
await memory.write('three');
process.kill(process.pid, 'SIGKILL');
