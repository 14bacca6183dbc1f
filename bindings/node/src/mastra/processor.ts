// Recall and capture as a processor.
import { extractWith } from '../extractor.js';
import { clientOf } from '../memory.js';
import { type Message, turnsOf, withMemory } from '../prompt.js';
import { type Chat, Recall, upToUser } from '../recall.js';
import type { Part } from '../reply.js';
import type { LanguageModel, Memory, RecallOptions } from '../types.js';
import { type OfHost, type RequestContext, threadOf, withUser } from './context.js';

export interface MemoryProcessor {
  readonly id: 'mempin';
  processLLMRequest(call: OfHost): Promise<{ prompt: OfHost }>;
  processOutputResult(run: OfHost): Promise<OfHost>;
}

interface Call {
  prompt: Message[];
  model: LanguageModel;
  state: object;
  requestContext?: RequestContext;
  abortSignal?: AbortSignal;
}

interface Run {
  messages: { role: string; content: { parts: Part[] } }[];
  result: { finishReason: string };
  state: object;
}

/** From the messages, since `result.text` has every step's words, as no processor has changed them. */
function answerOf({ messages }: Run): string {
  const parts = messages.findLast(({ role }) => role === 'assistant')?.content.parts ?? [];
  const last = parts.slice(parts.findLastIndex(({ type }) => type === 'step-start') + 1);
  return last.map(({ type, text }) => (type === 'text' ? text : '')).join('');
}

/**
 * For an agent's `inputProcessors`, and to capture or learn for its `outputProcessors` too.
 * With no pin and no `domain`, the user is the request context's `MASTRA_RESOURCE_ID_KEY`.
 */
export function recall(
  memory: Memory,
  options: RecallOptions<RequestContext> = {},
): MemoryProcessor {
  const client = clientOf(memory);
  const recaller = new Recall(client, withUser(client, options));
  /** By a run's `state`, and not in it, since Mastra may save or trace that. */
  const lastCalls = new WeakMap<object, { chat: Chat; model: LanguageModel }>();
  return {
    id: 'mempin',

    async processLLMRequest({ prompt, model, state, requestContext, abortSignal }: Call) {
      const thread = threadOf(requestContext);
      const chat = { turns: turnsOf(prompt), context: requestContext, thread, signal: abortSignal };
      lastCalls.set(state, { chat, model });
      return { prompt: withMemory(prompt, await recaller.changes(chat)) };
    },

    async processOutputResult(run: Run) {
      const last = lastCalls.get(run.state);
      const { finishReason: reason } = run.result;
      const turns = upToUser(last?.chat.turns ?? []);
      const hasFailed = last?.chat.signal?.aborted || ['error', 'tripwire'].includes(reason);
      if (recaller.captures && last && turns.length > 0 && !hasFailed) {
        const answer = reason === 'stop' || reason === 'length' ? answerOf(run) : '';
        const isStored = await recaller.capture({ ...last.chat, turns }, answer);
        if (isStored) recaller.learn(last.chat, extractWith(last.model));
      }
      return run.messages;
    },
  };
}
