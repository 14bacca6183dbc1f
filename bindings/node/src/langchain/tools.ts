// The core's tools as LangChain's own, so that its callbacks and streams see each call.
import { clientOf } from '../memory.js';
import { type CoreTool, coreTools, textOf } from '../tools.js';
import type { Memory, ToolResult, ToolsOptions } from '../types.js';
import { decisionOn, type ToolConfig } from './approval.js';

/** A function as `domain` is given the run's `context`. */
// biome-ignore lint/suspicious/noExplicitAny: only the application knows its context.
export type MakeTools<Tool> = <Context = any>(
  memory: Memory,
  options?: ToolsOptions<Context>,
) => Tool[];

async function run(tool: CoreTool, args: unknown, config: ToolConfig): Promise<ToolResult> {
  const { context, signal } = config;
  const decision = tool.mustAsk(args) ? decisionOn(tool.name, args, config) : undefined;
  if (decision?.type === 'reject' && decision.message) {
    return { content: [{ type: 'text', text: decision.message }], isError: true };
  }
  return tool.call(context, args, { signal, approved: decision?.type === 'approve' || undefined });
}

export function toolsWith<Tool>(
  Tool: new (fields: object) => Tool,
  ToolMessage: new (fields: object) => object,
): MakeTools<Tool> {
  function toolOf(tool: CoreTool): Tool {
    const { name, description, schema } = tool;
    async function func(args: unknown, _callbacks: unknown, config: ToolConfig = {}) {
      const result = await run(tool, args, config);
      if (!config.toolCall?.id) return textOf(result);
      return new ToolMessage({
        name,
        tool_call_id: config.toolCall.id,
        content: textOf(result),
        artifact: result.structuredContent,
        status: result.isError ? 'error' : 'success',
      });
    }
    // LangChain checks the arguments first, and by default would not tell the model what is wrong.
    return new Tool({ name, description, schema, func, verboseParsingErrors: true });
  }

  return (memory, options = {}) => coreTools(clientOf(memory), options).map(toolOf);
}
