// A chat's history as a thread's items, and its turns as long-term memory.
import type { Client } from '../client.js';
import type { Fields } from '../encode.js';
import { MempinError } from '../error.js';
import type { OfHost } from '../host.js';
import { clientOf } from '../memory.js';
import { Recall, upToUser } from '../recall.js';
import { checkScope, domainArgument, optionsOf } from '../scope.js';
import type { CaptureOptions, Extract, Memory } from '../types.js';
import { type Item, textOf, turnOf, withoutBlock } from './items.js';

interface Model {
  getResponse(request: OfHost): Promise<{ output: OfHost[] }>;
}

/** A function as `domain` is given the run's `context`. */
export interface SessionOptions<Context> extends CaptureOptions<Context> {
  /** For `learn`, if the memory has no `extractor`: the agent's `model`, which must be an object. */
  model?: Model | string | undefined;
}

interface Run<Context> {
  context: Context;
}

const OPTIONS = ['domain', 'onError', 'deadlineMs', 'beforeCapture', 'learn', 'waitUntil', 'model'];
/** How many items before an answer show capture where it belongs. */
const WINDOW = 200;
const TOO_LARGE =
  "a session's item can have 1 MiB, and one call's items 32 MiB; " +
  'give an image or a file by its URL or id, or keep this chat in another session';

const extractWith =
  (model: Model): Extract =>
  async ({ messages: [system, ...input] }, { signal }) => {
    const { output } = await model.getResponse({
      systemInstructions: system?.content,
      input: input.map(({ role, content }) =>
        role === 'user'
          ? { role, content }
          : { role, status: 'completed', content: [{ type: 'output_text', text: content }] },
      ),
      modelSettings: {},
      tools: [],
      outputType: 'text',
      handoffs: [],
      tracing: false,
      signal,
    });
    return output.map((item) => (item.role === 'assistant' ? textOf(item) : '')).join('');
  };

/** Until then a guardrail may refuse the input. A tool's result may be a run's last item. */
function endsStep(items: Item[]): boolean {
  const count = (type: string) => items.filter((item) => item.type === type).length;
  const isWaiting = count('function_call') > count('function_call_result');
  const { role, type = '' } = items.at(-1) ?? {};
  return (role === 'assistant' || /_(result|output)$/.test(type)) && !isWaiting;
}

/** For a run's `session`. Its items come back exactly, and its turns are captured. */
export class MempinSession<Context = OfHost> {
  readonly acceptsRunContext = true;
  readonly #client: Client;
  readonly #id: string;
  readonly #options: Fields;
  readonly #recall: Recall;
  readonly #extract: Extract;

  constructor(memory: Memory, sessionId: string, options: SessionOptions<Context> = {}) {
    const { model, ...rest } = optionsOf(options, ...OPTIONS);
    this.#client = clientOf(memory);
    this.#id = sessionId;
    this.#options = rest;
    this.#recall = new Recall(this.#client, { ...rest, thread: sessionId });
    this.#extract = extractWith(model as Model);
    checkScope(this.#client, rest, 'list_items', { thread: sessionId });
    // Only the run knows which provider a name means, and the default one may be another company.
    if (rest.learn && !this.#client.hasExtractor && !(model as Model | undefined)?.getResponse) {
      const message = '`learn` needs a `model` that is an object, or a memory with an `extractor`';
      throw new MempinError('invalid_option', message);
    }
  }

  async getSessionId(): Promise<string> {
    return this.#id;
  }

  getItems(limit?: number, run?: Run<Context>): Promise<OfHost[]> {
    return this.#items('list_items', { limit: limit && Math.max(limit, 0) }, run);
  }

  /** A recall block is left out, or it would outlive a `forget`. The filter gives it again. */
  async addItems(items: OfHost[], run?: Run<Context>): Promise<void> {
    if (items.length === 0) return;
    const earlier = endsStep(items) ? await this.getItems(WINDOW, run) : undefined;
    const contents = items.map((item) => JSON.stringify(withoutBlock(item)));
    await this.#run('append_items', { contents }, run).catch((error) => {
      throw error.code === 'too_large' ? new MempinError(error.code, TOO_LARGE) : error;
    });
    if (!earlier) return;
    const turns = [...earlier, ...items].map(turnOf);
    const chat = { turns: upToUser(turns), context: run?.context };
    const isStored =
      chat.turns.length > 0 && (await this.#recall.capture(chat, turns.at(-1)?.text));
    if (isStored) this.#recall.learn(chat, this.#extract);
  }

  async popItem(run?: Run<Context>): Promise<OfHost> {
    return (await this.#items('pop_items', {}, run))[0];
  }

  /** Its turns stay in memory. `forget({ thread })` removes those too. */
  async clearSession(run?: Run<Context>): Promise<void> {
    await this.#run('clear_items', {}, run);
  }

  /** For the SDK, when it checks that what it wrote has been stored. */
  prepareHistoryItemsForPersistenceComparison(items: OfHost[]): OfHost[] {
    return items.map(withoutBlock);
  }

  async #run<T extends object>(op: string, args: Fields, run?: Run<Context>): Promise<T> {
    const scope = { ...domainArgument(this.#options, run?.context), thread: this.#id };
    const deadlineMs = this.#options.deadlineMs as number | undefined;
    return this.#client.run<T>(op, { ...args, ...scope }, { deadlineMs });
  }

  async #items(op: string, args: Fields, run?: Run<Context>): Promise<Item[]> {
    const { items } = await this.#run<{ items: { content: string }[] }>(op, args, run);
    return items.map(({ content }) => JSON.parse(content));
  }
}
