import { type ChildProcess, fork } from 'node:child_process';
import { join } from 'node:path';
import type { Reply } from './child.js';

/**
 * The model, in a child process: ONNX Runtime computes on the thread that calls it, and its
 * telemetry is switched off only by the environment, which a worker does not have to itself.
 */
export class Runner {
  readonly #args: string[];
  #child: ChildProcess | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  #receive: ((reply: Reply) => void) | undefined;

  constructor(folder: string | undefined) {
    this.#args = folder === undefined ? [] : [folder];
  }

  /** Texts take turns one at a time, so a query never waits for a whole batch. */
  embed(text: string, signal: AbortSignal): Promise<Float32Array> {
    const vector = this.#turn.then(async () => {
      signal.throwIfAborted();
      const reply = await new Promise<Reply>((resolve) => {
        this.#child ??= this.#start();
        const child = this.#child;
        // The channel keeps this process alive, but only while somebody wants the answer.
        const release = () => child.channel?.unref();
        child.channel?.ref();
        signal.addEventListener('abort', release);
        this.#receive = (received) => {
          signal.removeEventListener('abort', release);
          release();
          resolve(received);
        };
        child.send(text);
      });
      if ('failure' in reply) throw new Error(reply.failure);
      return reply.vector;
    });
    this.#turn = vector.catch(() => undefined);
    return vector;
  }

  #start(): ChildProcess {
    const child = fork(join(__dirname, 'child.js'), this.#args, {
      // The host's flags could open a debugger's port again, or load its instrumentation.
      execArgv: [],
      env: { ...process.env, NODE_OPTIONS: '', ORT_DISABLE_TELEMETRY: '1' },
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const lose = (cause: unknown): void => {
      if (this.#child !== child) return;
      this.#child = undefined;
      child.kill();
      this.#receive?.({ failure: `the local model's process ended (${cause})` });
    };
    child.on('message', (reply: Reply) => this.#receive?.(reply));
    child.on('error', lose);
    child.on('exit', (code, signal) => lose(signal ?? `status ${code}`));
    child.unref();
    return child;
  }
}
