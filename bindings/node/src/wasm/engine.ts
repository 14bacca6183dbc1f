// The core as WebAssembly. It says when each call is next due, and this file keeps the timers.
import type { Engine, Handle } from '../engine.js';
import type { Fetch } from '../values.js';
import { Instance, type Work } from './instance.js';

/**
 * Not every runtime has finalizers, and an instance's memory never shrinks. So an instance serves
 * this many clients, and is garbage as a whole once they all are.
 */
const CLIENTS_PER_INSTANCE = 256;

/** A timer that is this late went with its request, as they do on Cloudflare Workers. */
const LOST_AFTER_MS = 60_000;

interface Held {
  instance: Instance;
  pointer: number;
}

interface Job extends Held {
  timer?: ReturnType<typeof setTimeout>;
  dueAt: number;
}

const held = (client: Handle) => client as unknown as Held;

function failureEvent(cause: unknown): string {
  const message = `mempin's WebAssembly stopped (${cause}); create a new memory`;
  return JSON.stringify({ error: { code: 'out_of_memory', message } });
}

export class WasmEngine implements Engine {
  readonly fetch: Fetch = (url, init) => fetch(url, init);
  readonly #module: object;
  readonly #jobs = new Map<number, Job>();
  readonly #events: { id: number; json: string }[] = [];
  #newest: Instance | undefined;
  #clients = 0;
  #lastId = 0;
  #onEvents = (): void => {};

  constructor(module: object) {
    this.#module = module;
  }

  open(options: string): Handle | string {
    if (!this.#newest || this.#newest.isBroken || this.#clients === CLIENTS_PER_INSTANCE) {
      this.#newest = new Instance(this.#module);
      this.#clients = 0;
    }
    const instance = this.#newest;
    this.#clients++;
    const { value, events } = instance.run((core, ...text) => core.open(...text), options);
    return events[0] ?? ({ instance, pointer: value } satisfies Held as unknown as Handle);
  }

  ask(client: Handle, question: string): string {
    const { instance, pointer } = held(client);
    return instance.run((core, ...text) => core.ask(pointer, ...text), question).events.join('');
  }

  listen(onEvents: () => void): void {
    this.#onEvents = onEvents;
  }

  /** Each call in flight has a timer, which holds the process open. */
  keepAlive(): void {}

  submit(client: Handle, request: string): number {
    this.#advanceLostJobs();
    const { instance, pointer } = held(client);
    const { value } = instance.run((core, ...text) => core.submit(pointer, ...text), request);
    if (value === 0) return 0;
    const id = ++this.#lastId;
    this.#jobs.set(id, { instance, pointer: value, dueAt: 0 });
    this.#advance(id);
    return id;
  }

  cancel(id: number): void {
    this.#drive(id, (job) => (core) => core.cancel(job));
  }

  feed(id: number, answer: string): void {
    this.#drive(id, (job) => (core, text, size) => core.feed(job, text, size), answer);
  }

  next(): { id: number; json: string } | undefined {
    return this.#events.shift();
  }

  #advance(id: number): void {
    this.#drive(id, (job) => (core) => core.advance(job));
  }

  #advanceLostJobs(): void {
    for (const [id, job] of this.#jobs) {
      if (performance.now() - job.dueAt < LOST_AFTER_MS) return;
      // Its number may by now be another request's.
      delete job.timer;
      this.#advance(id);
    }
  }

  /** Never throws, since a timer calls it. */
  #drive(id: number, workOn: (job: number) => Work, input?: string): void {
    const job = this.#jobs.get(id);
    if (!job) return;
    if (job.timer !== undefined) clearTimeout(job.timer);
    try {
      const { value: wait, events } = job.instance.run(workOn(job.pointer), input);
      for (const json of events) this.#post(id, json);
      if (wait >= 0) {
        job.dueAt = performance.now() + wait;
        job.timer = setTimeout(() => this.#advance(id), wait);
        return;
      }
    } catch (cause) {
      this.#post(id, failureEvent(cause));
    }
    this.#jobs.delete(id);
  }

  /** Announced later, since the caller of `submit` does not know the id yet. */
  #post(id: number, json: string): void {
    if (this.#events.push({ id, json }) === 1) void Promise.resolve().then(this.#onEvents);
  }
}
