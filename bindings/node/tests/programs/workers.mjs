// The main thread never loads the addon, so each worker that ends is its last user.
import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';

if (isMainThread) {
  const [path, ending] = process.argv.slice(2);
  for (let round = 0; round < 3; round++) {
    const pair = ['a', 'b'].map(async (name) => {
      const worker = new Worker(import.meta.filename, {
        workerData: { path, ending, name: `${name}${round}` },
      });
      const exited = once(worker, 'exit');
      await once(worker, 'message');
      if (ending === 'terminate') worker.terminate();
      if (ending === 'process exit') process.exit(0);
      await exited;
    });
    await Promise.all(pair);
  }
} else {
  const { path, ending, name } = workerData;
  const { createMemory } = await import('mempin');
  const memory = createMemory({ path, domain: name, deadlineMs: 600_000 });
  await memory.write('acknowledged');
  if (ending !== 'return') {
    for (let lane = 0; lane < 20; lane++) {
      (async () => {
        for (let i = 0; ; i++) await createMemory({ path, domain: name }).write(`${lane} ${i}`);
      })();
    }
  }
  parentPort.postMessage('ready');
  if (ending === 'worker exit') setTimeout(() => process.exit(0), 5);
}
