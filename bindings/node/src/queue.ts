import { onAbort } from './abort.js';
import type { Engine, Handle } from './engine.js';
import { MempinError } from './error.js';
import { type CoreEvent, parseEvent } from './events.js';
import type { ImportOptions } from './types.js';

/** Turns the engine's events into promises. One per thread, shared by all of its clients. */
export class Queue {
  readonly engine: Engine;
  readonly #calls = new Map<number, (event: CoreEvent) => void>();

  constructor(engine: Engine) {
    this.engine = engine;
    engine.listen(() => this.#drain());
  }

  /** Resolves with the call's final event. An abort cancels the call and rejects at once. */
  submit(client: Handle, request: object, options: ImportOptions): Promise<CoreEvent> {
    const { signal, onProgress } = options;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const id = this.engine.submit(client, JSON.stringify(request));
      if (id === 0) throw new MempinError('out_of_memory', 'no memory is left to start the call');

      const finish = (): void => {
        unwatch();
        this.#calls.delete(id);
        if (this.#calls.size === 0) this.engine.keepAlive(false);
      };
      const abandon = (reason: unknown): void => {
        this.engine.cancel(id);
        finish();
        reject(reason);
      };
      const unwatch = onAbort(signal, () => abandon(signal?.reason));

      if (this.#calls.size === 0) this.engine.keepAlive(true);
      this.#calls.set(id, (event) => {
        if (!event.progress) {
          finish();
          resolve(event);
          return;
        }
        try {
          Promise.resolve(onProgress?.(event.progress)).catch(abandon);
        } catch (error) {
          abandon(error);
        }
      });
    });
  }

  #drain(): void {
    for (let event = this.engine.next(); event; event = this.engine.next()) {
      this.#calls.get(event.id)?.(parseEvent(event.json));
    }
  }
}
