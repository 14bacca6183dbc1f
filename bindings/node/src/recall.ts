// The core's `context`, `capture` and `extract` around a framework's run. See docs/recall.md.
import type { Client } from './client.js';
import { type Fields, fieldsOf } from './encode.js';
import { MempinError } from './error.js';
import { domainArgument, domainForChecking, resolved } from './scope.js';
import type { Extract, Line, RecallOptions } from './types.js';
import { warnOnce } from './warnings.js';

/** A message's role and text. Words that announce a call to a tool may have the role `tool`. */
export interface Said {
  role: string;
  text: string;
}

/** A conversation so far. */
export interface Chat {
  /** One for each entry of the framework's own list: undefined for one that is no message. */
  turns: (Said | undefined)[];
  /** What the application gave to the run. */
  context: unknown;
  /** The framework's own id of the chat. */
  thread?: string | undefined;
  signal?: AbortSignal | undefined;
  /** Its "user" is a model that called a tool, so it is no part of a thread and is not stored. */
  isDelegated?: boolean;
}

/** What one model call gets. Places are those of the framework's own list. */
export interface Changes {
  profile: string;
  blocks: ReadonlyMap<number, string>;
  /** The reasoning before this place must be dropped. */
  reasoningFrom: number;
}

/** In the core's spelling. */
interface Recalled {
  text: string;
  profile: string;
  earlier: { index: number; text: string }[];
  message_index?: number;
  reasoning_from?: number;
  degraded: boolean;
  query: string;
  lines: Line[];
  profile_lines: Line[];
}

const OWN_OPTIONS = {
  onError: 'function',
  onRecall: 'function',
  required: 'boolean',
  capture: 'boolean',
  beforeCapture: 'function',
  learn: 'boolean',
  waitUntil: 'function',
};

const DEGRADED =
  'recall may miss memories, since the embedder failed or some have no vector; ' +
  '`check` says which, and `reindex` adds the vectors';

/** The code alone, since a service's own words may quote a memory. */
function failureNotice(error: unknown, work: string): string {
  const code = error instanceof MempinError ? error.code : 'unknown';
  return `${work} failed (${code}), and the chat went on without it; \`onError\` is told of each failure`;
}

/** The chat neither waits for a callback nor fails with it. */
function notify(callback: () => unknown): void {
  (async () => callback())().catch(() => {});
}

const messagesOf = ({ turns }: Chat): Said[] => turns.filter((turn) => turn !== undefined);

/** What follows the user's last message is the run itself. */
export const upToUser = (turns: Chat['turns']): Chat['turns'] =>
  turns.slice(0, turns.findLastIndex((turn) => turn?.role === 'user') + 1);

export const withProfile = (own: string | undefined, profile: string): string =>
  own && profile ? `${own}\n\n${profile}` : own || profile;

function changesOf({ turns }: Chat, recalled: Recalled): Changes {
  const { text, profile, earlier, message_index: last, reasoning_from: cut = 0 } = recalled;
  const places = turns.flatMap((turn, place) => (turn ? [place] : []));
  const blocks = new Map<number, string>();
  for (const block of [...earlier, { index: last ?? -1, text }]) {
    const place = places[block.index];
    if (place !== undefined && block.text) blocks.set(place, block.text);
  }
  return { profile, blocks, reasoningFrom: (places.slice(0, cut).at(-1) ?? -1) + 1 };
}

/** Recall and capture with one set of options. */
export class Recall {
  readonly #client: Client;
  readonly #options: RecallOptions<unknown, unknown>;
  /** The options that are arguments of `context`. */
  readonly #limits: Fields;
  readonly #convert: (error: unknown) => unknown;

  /** Refuses a bad option now, since a model call goes on after a failure. */
  constructor(client: Client, given: unknown, convert = (error: unknown) => error) {
    const { deadlineMs, ...limits } = fieldsOf(given, 'the options', 'invalid_option');
    const options: Fields = { deadlineMs };
    for (const [name, type] of Object.entries(OWN_OPTIONS)) {
      const value = limits[name] ?? undefined;
      if (value !== undefined && typeof value !== type) {
        throw new MempinError('invalid_option', `\`${name}\` must be a ${type}`);
      }
      options[name] = value;
      delete limits[name];
    }
    for (const name of ['query', 'messages'].filter((each) => each in limits)) {
      const message = `\`${name}\` is no option: it comes from the model call`;
      throw new MempinError('invalid_option', message);
    }
    const thread = typeof limits.thread === 'function' ? undefined : limits.thread;
    client.checkAsOptions(
      'context',
      { ...limits, ...domainForChecking(limits), thread },
      deadlineMs,
    );
    if (options.learn) {
      client.checkAsOptions('extract', { ...domainForChecking(limits), host: true }, undefined);
    }
    this.#client = client;
    this.#options = options;
    this.#limits = limits;
    this.#convert = convert;
  }

  get captures(): boolean {
    return Boolean(this.#options.capture || this.#options.learn);
  }

  /** The profile and the blocks for a model call. */
  async changes(chat: Chat): Promise<Changes> {
    const recalled = await this.#recall(chat, { messages: messagesOf(chat) });
    // After a failure the earlier blocks are missing, so the reasoning on them no longer holds.
    if (!recalled) return { profile: '', blocks: new Map(), reasoningFrom: chat.turns.length };
    return changesOf(chat, recalled);
  }

  /** A block that stands alone, for the user's last message. */
  async block(chat: Chat): Promise<string | undefined> {
    const last = upToUser(chat.turns).at(-1);
    return last && (await this.#recall(chat, { query: last.text }))?.text;
  }

  /** Never rejects. Gives whether the turns were stored. */
  async capture(chat: Chat, answer = ''): Promise<boolean> {
    if (chat.isDelegated) return false;
    try {
      const scope = this.#scope(chat);
      const messages = await Promise.all(
        messagesOf(chat).map((turn) => this.#applyBeforeCapture(turn)),
      );
      const { text } = await this.#applyBeforeCapture({ role: 'assistant', text: answer });
      const args = { ...scope, messages, answer: text || undefined };
      await this.#client.run('capture', args, { deadlineMs: this.#options.deadlineMs });
      return true;
    } catch (error) {
      this.#report(error);
      return false;
    }
  }

  /** Starts to extract what is due, with the option `extractor` or else with `extract`. */
  learn({ context }: Chat, extract: Extract): void {
    if (!this.#options.learn) return;
    const learning = async (): Promise<void> => {
      const args = { ...domainArgument(this.#limits, context), host: true, whenDue: true };
      await this.#client.run('extract', args, { extract });
    };
    const work = learning().catch((error) => this.#report(error, 'extraction'));
    try {
      this.#options.waitUntil?.(work);
    } catch (error) {
      this.#report(error, 'extraction');
    }
  }

  #scope({ context, thread, isDelegated }: Chat): Fields {
    if (isDelegated) return domainArgument(this.#limits, context);
    return {
      ...domainArgument(this.#limits, context),
      thread: resolved('thread', this.#limits.thread, context) ?? thread,
    };
  }

  async #recall(chat: Chat, said: Fields): Promise<Recalled | undefined> {
    const { onRecall, required, deadlineMs } = this.#options;
    const { signal } = chat;
    const started = performance.now();
    try {
      const args = { ...this.#limits, ...this.#scope(chat), ...said };
      const recalled = await this.#client.run<Recalled>('context', args, { signal, deadlineMs });
      const { degraded, query, lines, profile_lines: profileLines } = recalled;
      if (degraded) warnOnce(DEGRADED);
      notify(() => onRecall?.({ query, lines, profileLines, ms: performance.now() - started }));
      return recalled;
    } catch (error) {
      signal?.throwIfAborted();
      this.#report(error, undefined, required);
      if (required) throw this.#convert(error);
      return undefined;
    }
  }

  /** A turn with no words keeps its place in the thread, and is not stored. */
  async #applyBeforeCapture({ role, text }: Said): Promise<Said> {
    const { beforeCapture } = this.#options;
    if (!beforeCapture || !text || (role !== 'user' && role !== 'assistant')) return { role, text };
    const kept = await beforeCapture({ role, text });
    return { role, text: typeof kept === 'string' ? kept : '' };
  }

  #report(error: unknown, work = 'recall or capture', isThrown = false): void {
    const { onError } = this.#options;
    if (onError) notify(() => onError(this.#convert(error)));
    else if (!isThrown) warnOnce(failureNotice(error, work));
  }
}
