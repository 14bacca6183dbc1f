// The core's tools in the shape that ai 5, 6 and 7 all accept, without importing any of them.
import type { Client } from './client.js';
import type { MemoryTool, ModelOutput, ToolResult } from './types.js';

interface Definition {
  name: string;
  description: string;
  inputSchema: object;
}

/** What `jsonSchema()` from `ai` makes. The core validates, so that the model reads its advice. */
const schemaOf = (jsonSchema: object): object => ({
  [Symbol.for('vercel.ai.schema')]: true,
  [Symbol.for('vercel.ai.validator')]: true,
  jsonSchema,
  validate: undefined,
});

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

/** ai 5 passes the output itself; later majors wrap it. */
function toModelOutput(given: unknown): ModelOutput {
  const output =
    isObject(given) && 'toolCallId' in given && 'output' in given ? given.output : given;
  const result = output as ToolResult | undefined;
  if (!Array.isArray(result?.content)) {
    // A chat's history may hold anything that an earlier tool of this name returned.
    return {
      type: 'text',
      value: typeof output === 'string' ? output : JSON.stringify(output ?? null),
    };
  }
  return {
    type: result.isError ? 'error-text' : 'text',
    value: result.content.map((part) => part?.text).join('\n'),
  };
}

function toolOf(client: Client, definition: Definition, mayNeedApproval: boolean): MemoryTool {
  const { name, description, inputSchema } = definition;
  // `execute` is never told that a person agreed. But a host that was told "this call needs
  // approval" runs it only once they have, and ai 5 never asks. Keyed by the very input object,
  // a denied call's entry is plain garbage, and cannot serve a later call that reuses its id.
  const held = new WeakMap<object, string>();

  const tool: MemoryTool = {
    description,
    inputSchema: schemaOf(inputSchema),
    // OpenAI's Responses API reads a missing `strict` as true, and makes every argument required.
    strict: false,
    toModelOutput,
    execute(input, { toolCallId, abortSignal } = {}) {
      const granted =
        isObject(input) && held.has(input) && held.get(input) === toolCallId && held.delete(input);
      return client.call(name, input, { signal: abortSignal, approved: granted || undefined });
    },
  };
  if (mayNeedApproval) {
    tool.needsApproval = (input, { toolCallId } = {}) => {
      const needed = client.needsApproval(name, input);
      if (needed && isObject(input) && toolCallId !== undefined) held.set(input, toolCallId);
      return needed;
    };
  }
  return tool;
}

export function toolsOf(client: Client): Record<string, MemoryTool> {
  const offer = client.ask<{ tools: Definition[]; may_need_approval: string[] }>({ ask: 'tools' });
  return Object.fromEntries(
    offer.tools.map((definition) => [
      definition.name,
      toolOf(client, definition, offer.may_need_approval.includes(definition.name)),
    ]),
  );
}
