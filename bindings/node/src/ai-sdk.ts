// The core's tools in the shape that ai 5, 6 and 7 all accept, without importing any of them.
import { Grants } from './approval.js';
import type { Client, RequestOptions } from './client.js';
import { fieldsOf, isObject } from './encode.js';
import { type CoreTool, coreTools, textOf } from './tools.js';
import type { ExecuteOptions, MemoryTool, ModelOutput, ToolResult } from './types.js';

const IS_SCHEMA = Symbol.for('vercel.ai.schema');
const IS_VALIDATOR = Symbol.for('vercel.ai.validator');

/** What `jsonSchema()` from `ai` makes. The core validates, so that the model reads its advice. */
const schemaOf = (jsonSchema: object): object => ({
  [IS_SCHEMA]: true,
  [IS_VALIDATOR]: true,
  jsonSchema,
  validate: undefined,
});

/** What the application gave to the call: in ai 7, this tool's entry in `toolsContext`. */
export const contextOf = (options: ExecuteOptions): unknown =>
  options.context ?? options.experimental_context;

/** What `toModelOutput` is given. ai 5 passes the output itself; later majors wrap it. */
export const unwrapped = (given: unknown): unknown =>
  isObject(given) && 'toolCallId' in given && 'output' in given ? given.output : given;

export function toModelOutput(given: unknown): ModelOutput {
  const output = unwrapped(given);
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
    value: textOf(result),
  };
}

function toolOf(tool: CoreTool, always: RequestOptions = {}): MemoryTool {
  const { title, description, annotations } = tool;
  const schema = schemaOf(tool.schema);
  const grants = tool.mayAsk ? new Grants(schema, tool.mustAsk) : undefined;
  return {
    title,
    description,
    annotations,
    inputSchema: schema,
    // OpenAI's Responses API reads a missing `strict` as true, and makes every argument required.
    strict: false,
    toModelOutput,
    execute(input, options = {}) {
      const approved = grants?.take(input, options) || undefined;
      const signal = options.abortSignal;
      return tool.call(contextOf(options), input, { signal, approved, ...always });
    },
    ...(grants && { needsApproval: grants.test }),
  };
}

/** `always` goes with each call. */
export const toolsOf = (client: Client, always?: RequestOptions): Record<string, MemoryTool> =>
  Object.fromEntries(coreTools(client, {}).map((tool) => [tool.name, toolOf(tool, always)]));

export function toolsFor(client: Client, options: unknown): Record<string, MemoryTool> {
  // A `domain` that was left out becomes undefined, which is refused.
  const { domain, ...others } = fieldsOf(options, 'the options', 'invalid_option');
  const tools = coreTools(client, { domain, ...others });
  return Object.fromEntries(tools.map((tool) => [tool.name, toolOf(tool)]));
}
