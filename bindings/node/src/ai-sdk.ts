// The core's tools in the shape that ai 5, 6 and 7 all accept, without importing any of them.
import { Grants } from './approval.js';
import type { Client, RequestOptions } from './client.js';
import { isObject } from './encode.js';
import { parseEvent, resultOf } from './events.js';
import type { MemoryTool, ModelOutput, ToolAnnotations, ToolResult } from './types.js';

interface Definition {
  name: string;
  title: string;
  description: string;
  annotations: ToolAnnotations;
  inputSchema: object;
}

interface Offered extends Omit<Definition, 'inputSchema'> {
  schemaText: string;
  mayNeedApproval: boolean;
}

/** A server makes a client for each request, and the core gives each the same answer. */
let lastOffer: { text: string; tools: Offered[] } | undefined;

function offerOf(client: Client): Offered[] {
  const text = client.askForText({ ask: 'tools' });
  if (lastOffer?.text !== text) {
    const offer = resultOf<{ tools: Definition[]; may_need_approval: string[] }>(parseEvent(text));
    const tools = offer.tools.map(({ name, title, description, annotations, inputSchema }) => ({
      name,
      title,
      description,
      annotations,
      schemaText: JSON.stringify(inputSchema),
      mayNeedApproval: offer.may_need_approval.includes(name),
    }));
    lastOffer = { text, tools };
  }
  return lastOffer.tools;
}

const IS_SCHEMA = Symbol.for('vercel.ai.schema');
const IS_VALIDATOR = Symbol.for('vercel.ai.validator');

/**
 * What `jsonSchema()` from `ai` makes. The core validates, so that the model reads its advice.
 * Each has its own copy of the schema, which a host may change.
 */
const schemaOf = (text: string): object => ({
  [IS_SCHEMA]: true,
  [IS_VALIDATOR]: true,
  jsonSchema: JSON.parse(text),
  validate: undefined,
});

/** What `toModelOutput` is given. ai 5 passes the output itself; later majors wrap it. */
export const unwrapped = (given: unknown): unknown =>
  isObject(given) && 'toolCallId' in given && 'output' in given ? given.output : given;

function toModelOutput(given: unknown): ModelOutput {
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
    value: result.content.map((part) => part?.text).join('\n'),
  };
}

/** `always` goes with each call. */
export function toolsOf(client: Client, always: RequestOptions = {}): Record<string, MemoryTool> {
  function toolOf(offered: Offered): MemoryTool {
    const { name, title, description, annotations, schemaText, mayNeedApproval } = offered;
    const schema = schemaOf(schemaText);
    // An `approve` callback takes the place of the host's approval step.
    const grants =
      mayNeedApproval && !client.hasApprover
        ? new Grants(schema, (input) => client.needsApproval(name, input))
        : undefined;
    return {
      title,
      description,
      annotations: { ...annotations },
      inputSchema: schema,
      // OpenAI's Responses API reads a missing `strict` as true, and makes every argument required.
      strict: false,
      toModelOutput,
      execute(input, options = {}) {
        const approved = grants?.take(input, options) || undefined;
        return client.call(name, input, { signal: options.abortSignal, approved, ...always });
      },
      ...(grants && { needsApproval: grants.test }),
    };
  }

  return Object.fromEntries(offerOf(client).map((tool) => [tool.name, toolOf(tool)]));
}
