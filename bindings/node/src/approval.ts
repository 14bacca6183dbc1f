// `execute` is never told that a person agreed, so it is worked out from what the host did.
import { isObject } from './encode.js';
import type { ApprovalStatus, ExecuteOptions } from './types.js';

type Test = (input: unknown, options?: { toolCallId?: string }) => boolean;

interface Part {
  type?: string;
  toolCallId?: string;
  approvalId?: string;
  approved?: boolean;
}

interface WithSchema {
  inputSchema?: unknown;
}

// By schema, the one part that a spread, wrapped or renamed copy of a tool is sure to keep.
const tests = new WeakMap<object, Test>();

function partsOf(message: unknown): Part[] {
  const content = isObject(message) && 'content' in message && message.content;
  return Array.isArray(content) ? content : [];
}

/** Whether the messages end by approving this call, which has no result yet. */
function isResumedFor({ toolCallId, messages = [] }: ExecuteOptions): boolean {
  const last = partsOf(messages.at(-1));
  const answers = last.filter((part) => part.type === 'tool-approval-response');
  if (answers.length === 0 || last.some((part) => part.toolCallId === toolCallId)) return false;
  const request = messages
    .flatMap(partsOf)
    .findLast((part) => part.type === 'tool-approval-request' && part.toolCallId === toolCallId);
  const answer = request && answers.find((part) => part.approvalId === request.approvalId);
  return answer?.approved === true;
}

/** One tool's approvals. */
export class Grants {
  // A host that was told "this call needs approval" runs it only once it has that, and ai 5 never
  // asks. Keyed by the very input object, a denied call's entry is plain garbage, and cannot serve
  // a later call that reuses its id.
  readonly #held = new WeakMap<object, string>();
  readonly test: Test;

  constructor(schema: object, isNeeded: (input: unknown) => boolean) {
    this.test = (input, { toolCallId } = {}) => {
      const needed = isNeeded(input);
      if (needed && isObject(input) && toolCallId !== undefined) this.#held.set(input, toolCallId);
      return needed;
    };
    tests.set(schema, this.test);
  }

  take(input: unknown, options: ExecuteOptions): boolean {
    if (options.toolCallId === undefined) return false;
    const wasHeld = isObject(input) && this.#held.get(input) === options.toolCallId;
    return wasHeld ? this.#held.delete(input) : isResumedFor(options);
  }
}

/** For an entry in ai 7's `toolApproval` map. See `toolApproval`. */
export function toolApprovalFor(
  tool: WithSchema | undefined,
): (input: unknown, options: { toolCallId: string }) => ApprovalStatus {
  const test = isObject(tool?.inputSchema) ? tests.get(tool.inputSchema) : undefined;
  return (input, options) => (test?.(input, options) ? 'user-approval' : undefined);
}

/**
 * For ai 7's `toolApproval` function, which overrides the tools' own. Gives `'user-approval'` for a
 * call of mempin's that needs it, else undefined. If the host then runs the call, it is approved.
 */
export function toolApproval(call: {
  toolCall: { toolName: string; toolCallId: string; input: unknown };
  tools: Readonly<Record<string, WithSchema>> | undefined;
}): ApprovalStatus {
  const { toolName, toolCallId, input } = call.toolCall;
  return toolApprovalFor(call.tools?.[toolName])(input, { toolCallId });
}
