// Asks a person through a LangGraph interrupt, in the shapes of humanInTheLoopMiddleware.
import type { Message } from './messages.js';

export interface ToolConfig {
  toolCall?: { id?: string };
  context?: unknown;
  signal?: AbortSignal;
  state?: { messages?: Message[] };
  configurable?: { __pregel_checkpointer?: unknown };
  interrupt?: (request: object) => (Decision & { decisions?: Decision[] }) | null;
}

interface Decision {
  type?: string;
  message?: string;
  toolCallId?: string;
}

const REASON =
  "This call needs a person's approval. Answer with its `toolCallId`, " +
  "and the `type` 'approve' or 'reject'.";

/** Undefined where no answer could arrive, or be told from another call's. */
export function decisionOn(name: string, args: unknown, config: ToolConfig): Decision | undefined {
  const { interrupt, configurable, state } = config;
  const toolCallId = config.toolCall?.id;
  if (!interrupt || !toolCallId || !configurable?.__pregel_checkpointer) return undefined;
  const calls = state?.messages?.findLast(({ type }) => type === 'ai')?.tool_calls ?? [];
  if (calls.filter(({ id }) => id === toolCallId).length > 1) return undefined;

  // The parallel calls of one task are handed its answers in whatever order they ask.
  const isAlone = calls.length === 1 && calls[0]?.id === toolCallId;
  const action = { name, args, description: REASON };
  const review = { actionName: name, allowedDecisions: ['approve', 'reject'] };
  const lists = isAlone && { actionRequests: [action], reviewConfigs: [review] };
  for (;;) {
    const answer = interrupt({ type: 'tool_approval', toolCallId, ...action, ...lists });
    const decision = answer?.decisions?.length === 1 ? answer.decisions[0] : answer;
    const isMine = decision?.toolCallId ? decision.toolCallId === toolCallId : isAlone;
    if (isMine && (decision?.type === 'approve' || decision?.type === 'reject')) return decision;
  }
}
