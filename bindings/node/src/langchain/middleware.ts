// Recall and capture as the middleware of an agent.

import type { OfHost } from '../host.js';
import { clientOf } from '../memory.js';
import { type Chat, Recall, upToUser } from '../recall.js';
import type { Extract, Memory, RecallOptions } from '../types.js';
import { Asked } from './asked.js';
import { changed, type Message, systemWith, textOf, turnOf } from './messages.js';

export interface AgentMiddleware {
  name: string;
  wrapModelCall: (request: OfHost, handler: (request: OfHost) => OfHost) => Promise<OfHost>;
  afterAgent?: (state: OfHost, runtime: OfHost) => Promise<undefined>;
}

/** A function as `domain` or `thread` is given the run's `context`. */
export type MakeRecall = <Context = OfHost>(
  memory: Memory,
  options?: RecallOptions<Context>,
) => AgentMiddleware;

/** LangChain's async-local state. */
interface Runs {
  getRunnableConfig(): { context?: unknown } | undefined;
  getInstance(): { run<T>(store: undefined, work: () => T): T };
}

interface Runtime {
  context?: unknown;
  configurable?: { thread_id?: unknown; checkpoint_ns?: string };
  signal?: AbortSignal;
}

interface Model {
  invoke(messages: object[], options: { signal: AbortSignal }): Promise<Message>;
}

interface Request {
  model: Model;
  messages: Message[];
  state: State;
  systemMessage: Message;
  runtime: Runtime;
}

interface State {
  messages: Message[];
  structuredResponse?: unknown;
}

const chatOf = (messages: Message[], { context, configurable, signal }: Runtime): Chat => ({
  turns: messages.map(turnOf),
  thread: configurable?.thread_id?.toString(),
  context,
  signal,
  // The namespace lists the nodes that this one runs inside, each as `name:task`.
  isDelegated: /(^|\|)tools[:|]/.test(configurable?.checkpoint_ns ?? ''),
});

const extractWith =
  (model: Model): Extract =>
  async ({ messages }, { signal }) =>
    textOf(await model.invoke(messages, { signal }), '');

export const recallWith =
  (runs: Runs): MakeRecall =>
  (memory, options = {}) => {
    const recall = new Recall(clientOf(memory), options);
    const asked = new Asked();

    /** It learns here, since no later hook is told which model the run has. */
    async function wrapModelCall(
      request: Request,
      handler: (request: Request) => Promise<Message>,
    ) {
      const chat = chatOf(request.messages, request.runtime);
      const changes = await recall.changes(chat);
      const response = await handler({
        ...request,
        messages: changed(request.messages, changes),
        systemMessage: systemWith(request.systemMessage, changes.profile),
      });
      if (recall.captures) asked.add(request.state.messages);
      // Outside the run, or the model's answer would join the run's stream.
      const learn = () => recall.learn(chat, extractWith(request.model));
      if (!response.tool_calls?.length) runs.getInstance().run(undefined, learn);
      return response;
    }

    async function afterAgent(state: State, runtime: Runtime): Promise<undefined> {
      // This hook's own `context` has only the keys that the middleware declares.
      const context = runs.getRunnableConfig()?.context;
      const chat = chatOf(state.messages, { ...runtime, context });
      const [turns, last] = [upToUser(chat.turns), chat.turns.at(-1)];
      const isText = last?.role === 'assistant' && state.structuredResponse === undefined;
      if (asked.take(state.messages))
        await recall.capture({ ...chat, turns }, isText ? last.text : '');
    }

    // A hook that is defined adds a node to the graph.
    return { name: 'MempinRecall', wrapModelCall, ...(recall.captures && { afterAgent }) };
  };
