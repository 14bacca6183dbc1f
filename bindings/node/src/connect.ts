import { Client } from './client.js';
import { loadAddon } from './native.js';
import { Queue } from './queue.js';

let queue: Queue | undefined;

export function connect(options: unknown): Client {
  queue ??= new Queue(loadAddon());
  return new Client(queue, options);
}
