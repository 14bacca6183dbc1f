// The core's tools for Mastra, which would send the model the AI SDK's wrapper as their schema.
import { toModelOutput } from '../ai-sdk.js';
import type { OfHost } from '../host.js';
import { clientOf } from '../memory.js';
import { type CoreTool, coreTools } from '../tools.js';
import type { Memory, ModelOutput, ToolResult, ToolsOptions } from '../types.js';
import { type RequestContext, withUser } from './context.js';

export interface MastraTool {
  id: string;
  description: string;
  inputSchema: OfHost;
  strict: boolean;
  execute: (input: unknown, call: OfHost) => Promise<ToolResult>;
  toModelOutput: (output: unknown) => ModelOutput;
}

const toolOf = ({ name, description, schema, call }: CoreTool): MastraTool => ({
  id: name,
  description,
  inputSchema: schema,
  strict: false,
  execute: (input, { requestContext, abortSignal }) =>
    call(requestContext, input, { signal: abortSignal }),
  toModelOutput,
});

/** For an agent's `tools`. Each call is pinned to the same user as `recall` finds. */
export function tools(
  memory: Memory,
  options: ToolsOptions<RequestContext> = {},
): Record<string, MastraTool> {
  const client = clientOf(memory);
  const all = coreTools(client, withUser(client, options));
  return Object.fromEntries(all.map((tool) => [tool.name, toolOf(tool)]));
}
