// Recall and capture around a model call, for ai 5, 6 and 7. See docs/recall.md.
import type { Client } from './client.js';
import { extractWith } from './extractor.js';
import { type Message, turnsOf, withMemory, withSystemBlock } from './prompt.js';
import { type Chat, Recall } from './recall.js';
import { type Part, Reply } from './reply.js';
import type { LanguageModel, MemoryMiddleware } from './types.js';

interface Params {
  prompt: Message[];
  abortSignal?: AbortSignal;
}

/** For a drop-in, whose errors and prompts are its vendor's. */
interface Vendor {
  convert: (error: unknown) => unknown;
}

const chatOf = (params: Params): Chat => ({
  turns: turnsOf(params.prompt),
  context: params,
  signal: params.abortSignal,
});

export function middlewareOf(client: Client, given: unknown, vendor?: Vendor): MemoryMiddleware {
  const recall = new Recall(client, given, vendor?.convert);
  /** By the params that a model is sent, those that the application gave. */
  const originals = new WeakMap<Params, Params>();

  async function promptFor(params: Params): Promise<Message[]> {
    if (!vendor) return withMemory(params.prompt, await recall.changes(chatOf(params)));
    const block = await recall.block(chatOf(params));
    return block ? withSystemBlock(params.prompt, block) : params.prompt;
  }

  async function store(sent: Params, reply: Reply, model: LanguageModel): Promise<void> {
    const chat = chatOf(originals.get(sent) ?? sent);
    if (reply.failed || chat.signal?.aborted) return;
    const isStored = await recall.capture(chat, reply.finalAnswer);
    if (isStored && reply.finalAnswer !== undefined) recall.learn(chat, extractWith(model));
  }

  const recalling: MemoryMiddleware = {
    // The one value that the types of all three majors accept. None reads it.
    specificationVersion: 'v3',
    async transformParams({ params }) {
      const prompt = await promptFor(params);
      const isSame =
        prompt.length === params.prompt.length &&
        prompt.every((each, i) => each === params.prompt[i]);
      const sent = isSame ? params : { ...params, prompt };
      originals.set(sent, params);
      return sent;
    },
  };
  if (!recall.captures) return recalling;

  // Both wait for the write, since a serverless host may freeze once it has answered.
  return {
    ...recalling,
    async wrapGenerate({ doGenerate, params, model }) {
      const result = await doGenerate();
      await store(params, Reply.of(result), model);
      return result;
    },
    async wrapStream({ doStream, params, model }) {
      const result = await doStream();
      const reply = new Reply();
      const watcher = new TransformStream<Part, Part>({
        transform(part, controller) {
          reply.add(part);
          controller.enqueue(part);
        },
        // Never reached by a stream that broke or was cancelled.
        flush: () => store(params, reply, model),
      });
      return { ...result, stream: result.stream.pipeThrough(watcher) };
    },
  };
}
