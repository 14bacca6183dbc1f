// The core's tools in the shape that the SDK's `tool()` makes.

import type { OfHost } from '../host.js';
import { clientOf } from '../memory.js';
import { type CoreTool, coreTools, textOf } from '../tools.js';
import type { Memory, ToolResult, ToolsOptions } from '../types.js';

export interface FunctionTool {
  type: 'function';
  name: string;
  description: string;
  parameters: OfHost;
  strict: boolean;
  isEnabled: () => Promise<boolean>;
  needsApproval: (run: OfHost, input: unknown) => Promise<boolean>;
  invoke: (run: OfHost, input: string, details?: OfHost) => Promise<string>;
  customDataExtractor: (done: OfHost) => OfHost;
}

interface Run {
  context: unknown;
  isToolApproved(call: { toolName: string; callId: string }): boolean | undefined;
}

interface Details {
  toolCall?: { callId: string };
  signal?: AbortSignal;
}

function toolOf(tool: CoreTool): FunctionTool {
  const { name, description } = tool;
  /** By run and call. */
  const structured = new WeakMap<Run, Map<string, ToolResult['structuredContent']>>();
  return {
    type: 'function',
    name,
    description,
    parameters: tool.schema,
    // The SDK's strict mode would make every optional argument required.
    strict: false,
    isEnabled: async () => true,
    needsApproval: async (_run, input) => tool.mustAsk(input),
    async invoke(run: Run, input, { toolCall, signal }: Details = {}) {
      const callId = toolCall?.callId ?? '';
      const approved = (tool.mayAsk && run.isToolApproved({ toolName: name, callId })) || undefined;
      const result = await tool.call(run.context, input, { signal, approved });
      structured.set(run, (structured.get(run) ?? new Map()).set(callId, result.structuredContent));
      return textOf(result);
    },
    customDataExtractor: ({ runContext, toolCall }) =>
      structured.get(runContext)?.get(toolCall.callId),
  };
}

/** For an agent's `tools`. A call's structured result is its output item's `customData`. */
export const tools = <Context = OfHost>(
  memory: Memory,
  options: ToolsOptions<Context> = {},
): FunctionTool[] => coreTools(clientOf(memory), options).map(toolOf);
