import { onAbort } from './abort.js';
import { answerEmbed } from './embedder.js';
import type { Engine, Handle } from './engine.js';
import { MempinError } from './error.js';
import { type CoreEvent, parseEvent } from './events.js';
import { answerExtract } from './extractor.js';
import { send } from './fetch.js';
import type { Embed, Extract, ImportOptions } from './types.js';
import type { Fetch } from './values.js';

/** The host's functions, which answer what the core asks for in the middle of a call. */
export interface Drivers {
  fetch: Fetch | undefined;
  embed: Embed | undefined;
  extract: Extract | undefined;
}

/** One call's events, unread. A failure goes ahead of them. */
class Inbox {
  readonly #events: string[] = [];
  #failure: { reason: unknown } | undefined;
  #wake: (() => void) | undefined;

  put(json: string): void {
    this.#events.push(json);
    this.#wake?.();
  }

  fail(reason: unknown): void {
    this.#failure ??= { reason };
    this.#wake?.();
  }

  async take(): Promise<string> {
    for (;;) {
      if (this.#failure) throw this.#failure.reason;
      const json = this.#events.shift();
      if (json !== undefined) return json;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
  }
}

/**
 * Turns the engine's events into promises. One per thread, shared by all of its clients.
 * Each call reads its own events, so its callbacks run in its caller's async context, and
 * whatever they throw ends that call alone.
 */
export class Queue {
  readonly engine: Engine;
  readonly #calls = new Map<number, Inbox>();
  #isStalled = false;

  constructor(engine: Engine) {
    this.engine = engine;
    engine.listen(() => this.#drain());
  }

  /** Resolves with the call's final event. An abort cancels the call and rejects at once. */
  async submit(
    client: Handle,
    request: object,
    { signal, onProgress }: ImportOptions,
    drivers: Drivers,
  ): Promise<CoreEvent> {
    signal?.throwIfAborted();
    const id = this.engine.submit(client, JSON.stringify(request));
    if (id === 0) throw new MempinError('out_of_memory', 'no memory is left to start the call');

    const inbox = new Inbox();
    const abandon = (reason: unknown): void => {
      this.engine.cancel(id);
      inbox.fail(reason);
    };
    let unwatch: (() => void) | undefined;
    let sending: AbortController | undefined;
    if (this.#calls.size === 0) this.engine.keepAlive(true);
    this.#calls.set(id, inbox);
    try {
      unwatch = onAbort(signal, () => abandon(signal?.reason));
      if (this.#isStalled) this.#drain();
      for (;;) {
        const event = parseEvent(await inbox.take());
        sending?.abort();
        if (event.http || event.embed || event.extract)
          sending = this.#drive(id, event, drivers, abandon);
        else if (event.progress) Promise.resolve(onProgress?.(event.progress)).catch(abandon);
        else return event;
      }
    } catch (error) {
      this.engine.cancel(id);
      sending?.abort();
      throw error;
    } finally {
      this.#calls.delete(id);
      if (this.#calls.size === 0) this.engine.keepAlive(false);
      unwatch?.();
    }
  }

  #drive(id: number, event: CoreEvent, drivers: Drivers, abandon: (reason: unknown) => void) {
    const controller = new AbortController();
    const { signal } = controller;
    const { http, embed, extract } = event;
    const fetch = drivers.fetch ?? this.engine.fetch;
    const answering: Promise<object> | undefined =
      (http && fetch && send(fetch, http, signal)) ??
      (embed && drivers.embed && answerEmbed(drivers.embed, embed, signal)) ??
      (extract && drivers.extract && answerExtract(drivers.extract, extract, signal));
    answering
      ?.then((answer) => {
        if (signal.aborted) return;
        this.engine.feed(
          id,
          JSON.stringify({ request: (http ?? embed ?? extract)?.request, ...answer }),
        );
      })
      .catch(abandon);
    return controller;
  }

  #drain(): void {
    this.#isStalled = false;
    try {
      for (let event = this.engine.next(); event; event = this.engine.next()) {
        this.#calls.get(event.id)?.put(event.json);
      }
    } catch (cause) {
      // The lost event could be any call's. And a queue that is not empty wakes nobody again.
      this.#isStalled = true;
      const error = new MempinError('out_of_memory', 'an answer could not be read', { cause });
      for (const inbox of this.#calls.values()) inbox.fail(error);
    }
  }
}
