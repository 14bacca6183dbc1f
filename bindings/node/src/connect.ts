import { Client } from './client.js';
import { loadEngine } from './native.js';
import { settingsOf } from './options.js';
import { Queue } from './queue.js';

let queue: Queue | undefined;

export function connect(options: unknown): Client {
  queue ??= new Queue(loadEngine());
  return new Client(queue, settingsOf(options));
}
