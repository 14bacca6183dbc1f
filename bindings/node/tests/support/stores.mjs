import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createMemory } from 'mempin';

export const root = join(import.meta.dirname, '../../../..');

const scratch = mkdtempSync(join(tmpdir(), 'mempin-test-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export const newFolder = () => mkdtempSync(join(scratch, 'case-'));
export const newPath = () => join(newFolder(), 'memory.db');
export const newMemory = (options) => createMemory({ path: ':memory:', ...options });

/** Has one fact for the profile, and two turns of earlier chats to recall. */
export async function knowing() {
  const memory = newMemory({ domain: 'ana' });
  const said = {
    cat: 'Our cat Miso will only eat tuna.',
    sister: 'Ilse has her birthday on 14 May.',
  };
  for (const [thread, text] of Object.entries(said)) {
    await memory.capture({ messages: [{ role: 'user', text }], thread });
  }
  await memory.write('Lives in Lyon.');
  return memory;
}

export const contents = ({ items }) => items.map((item) => item.content);
export const stored = async (memory) =>
  (await Array.fromAsync(memory.export())).map((item) => item.content);
export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** An application's folder, holding copies of these parts of the package and nothing else. */
export function install(...parts) {
  const folder = newFolder();
  for (const part of ['package.json', 'bindings/node/dist', ...parts]) {
    cpSync(join(root, part), join(folder, 'node_modules/mempin', part), {
      recursive: true,
      dereference: true,
    });
  }
  return folder;
}

export const program = (name) => join(import.meta.dirname, `../programs/${name}.mjs`);

/** Starts Node. `ended` gives what it printed and how it ended. */
export function start(args, options) {
  const flags = ['--disable-warning=ExperimentalWarning'];
  const child = spawn(process.execPath, [...flags, ...args], { timeout: 120_000, ...options });
  const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).then(
    ([stdout, stderr, [code, signal]]) => ({ stdout, stderr, code, signal }),
  );
  return { child, ended };
}

export const run = (args, options) => start(args, options).ended;
export const cleanExit = (stdout) => ({ stdout, stderr: '', code: 0, signal: null });

/** A store whose write lock another process holds until `release()`, so that writes must wait. */
export async function lockedStore(t) {
  const path = newPath();
  const memory = createMemory({ path, domain: 'ana', deadlineMs: 600_000 });
  await memory.write('first');
  const { child, ended } = start([program('hold-lock'), path], {
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  const release = () => {
    if (child.connected) child.send('release');
    return ended;
  };
  t.after(() => child.kill());
  await Promise.race([once(child, 'message'), ended.then((end) => Promise.reject(end))]);
  return { path, memory, release };
}
