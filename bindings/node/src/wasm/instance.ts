// core/wasm/host.h for JavaScript: text in, events out.
import { variable } from '../environment.js';

type Pointer = number;

export interface Exports {
  memory: { buffer: ArrayBuffer };
  malloc(size: number): Pointer;
  free(bytes: Pointer): void;
  start(seed: number): void;
  open(options: Pointer, size: number): Pointer;
  ask(client: Pointer, question: Pointer, size: number): number;
  submit(client: Pointer, request: Pointer, size: number): Pointer;
  advance(job: Pointer): number;
  feed(job: Pointer, answer: Pointer, size: number): number;
  cancel(job: Pointer): number;
}

/** What a function of the core returned, and the events that it posted. */
export interface Outcome {
  value: number;
  events: string[];
}

export type Work = (core: Exports, text: Pointer, size: number) => number;

// Node's types leave WebAssembly out.
declare const WebAssembly: {
  Instance: new (module: object, imports: object) => { exports: Exports };
};

/** libc refers to these for its standard streams and for `time()`, which the core never uses. */
const NOT_IMPLEMENTED = 52;
const wasi_snapshot_preview1 = Object.fromEntries(
  ['clock_time_get', 'fd_close', 'fd_read', 'fd_seek', 'fd_write'].map((name) => [
    name,
    () => NOT_IMPLEMENTED,
  ]),
);

const encoder = new TextEncoder();
const decoder = new TextDecoder();
let removals = 0;

export class Instance {
  readonly #core: Exports;
  #events: string[] = [];
  #lent: Pointer[] = [];
  #failure: { cause: unknown } | undefined;

  constructor(module: object) {
    const host = {
      post: (json: Pointer, size: number) => this.#events.push(this.#read(json, size)),
      now: () => Date.now(),
      monotonic: () => performance.now(),
      random: (bytes: Pointer, size: number) => void crypto.getRandomValues(this.#at(bytes, size)),
      variable: (name: Pointer, size: number) => {
        const value = variable(this.#read(name, size));
        return value === undefined ? 0 : this.#lend(value).text;
      },
      removals: (added: number) => {
        removals += added;
        return removals;
      },
    };
    this.#core = new WebAssembly.Instance(module, { host, wasi_snapshot_preview1 }).exports;
    // Cloudflare Workers refuse `crypto` outside a request.
    this.#core.start(Math.random() * 2 ** 32);
  }

  /** After C was cut short, its memory cannot be trusted, and nothing more runs on it. */
  get isBroken(): boolean {
    return this.#failure !== undefined;
  }

  /** Runs `work` with a copy of `input` in the core's memory. */
  run(work: Work, input = ''): Outcome {
    if (this.#failure) throw this.#failure.cause;
    const { text, size } = this.#lend(input);
    try {
      const value = work(this.#core, text, size);
      for (const bytes of this.#lent.splice(0)) this.#core.free(bytes);
      return { value, events: this.#events.splice(0) };
    } catch (cause) {
      this.#failure = { cause };
      throw cause;
    }
  }

  #at(bytes: Pointer, size: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.#core.memory.buffer, bytes >>> 0, size);
  }

  #read(text: Pointer, size: number): string {
    return decoder.decode(this.#at(text, size));
  }

  /** The copy ends in a NUL, and lasts until `run` returns. */
  #lend(input: string): { text: Pointer; size: number } {
    const bytes = encoder.encode(`${input}\0`);
    const text = this.#core.malloc(bytes.length);
    if (text === 0) throw new RangeError('mempin has no memory left to copy the text');
    this.#lent.push(text);
    this.#at(text, bytes.length).set(bytes);
    return { text, size: bytes.length - 1 };
  }
}
