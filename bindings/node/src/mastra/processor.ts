// Recall and capture as a processor.
import { extractWith } from '../extractor.js';
import type { OfHost } from '../host.js';
import { clientOf } from '../memory.js';
import { type Message, withMemory } from '../prompt.js';
import { type Chat, Recall, upToUser } from '../recall.js';
import type { LanguageModel, Memory, RecallOptions } from '../types.js';
import {
  beginRun,
  isDelegated,
  type RequestContext,
  type RunContext,
  threadOf,
  withUser,
} from './context.js';
import { type MessageList, type Saved, turnsIn } from './messages.js';

export interface MemoryProcessor {
  readonly id: 'mempin';
  processLLMRequest(call: OfHost): Promise<{ prompt: OfHost }>;
  processOutputResult(run: OfHost): Promise<OfHost>;
}

interface Call {
  prompt: Message[];
  model: LanguageModel;
  state: object;
  messageList?: MessageList;
  requestContext?: RunContext;
  abortSignal?: AbortSignal;
}

interface Run {
  messages: Saved[];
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
  const lastCalls = new WeakMap<
    object,
    { chat: Chat; model: LanguageModel; end: (() => void) | undefined }
  >();
  return {
    id: 'mempin',

    async processLLMRequest(call: Call) {
      const { prompt, model, state, requestContext: context } = call;
      const chat = {
        turns: turnsIn(prompt, call.messageList),
        context,
        thread: threadOf(context),
        signal: call.abortSignal,
        isDelegated: isDelegated(context),
      };
      const end = lastCalls.get(state)?.end ?? (context && beginRun(context));
      lastCalls.set(state, { chat, model, end });
      const changes = await recaller.changes(chat);
      // A sub-agent is handed its supervisor's prompt.
      const hasProfile = prompt.some(
        ({ role, content }) => role === 'system' && String(content).includes(changes.profile),
      );
      return { prompt: withMemory(prompt, hasProfile ? { ...changes, profile: '' } : changes) };
    },

    async processOutputResult(run: Run) {
      const last = lastCalls.get(run.state);
      last?.end?.();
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
