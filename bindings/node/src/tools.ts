// The core's tools, for a framework's adapter to put in its own shape.
import type { Client, RequestOptions } from './client.js';
import { MempinError } from './error.js';
import { parseEvent, resultOf } from './events.js';
import { ANY_DOMAIN, optionsOf, resolved } from './scope.js';
import type { ToolAnnotations, ToolResult } from './types.js';

interface Definition {
  name: string;
  title: string;
  description: string;
  annotations: ToolAnnotations;
}

interface Offered extends Definition {
  schemaText: string;
  mayNeedApproval: boolean;
}

/** `context` is what the application gave to the run. */
export interface CoreTool extends Definition {
  /** Its own copy, which a host may change. */
  schema: Record<string, unknown>;
  /** Whether any call may need the framework's approval step. */
  mayAsk: boolean;
  mustAsk(input: unknown): boolean;
  call(context: unknown, input: unknown, options: RequestOptions): Promise<ToolResult>;
}

/** A server makes a client for each request, and the core gives each the same answer. */
let lastOffer: { text: string; tools: Offered[] } | undefined;

function offerOf(client: Client): Offered[] {
  const text = client.askForText({ ask: 'tools' });
  if (lastOffer?.text !== text) {
    type Offer = { tools: (Definition & { inputSchema: object })[]; may_need_approval: string[] };
    const offer = resultOf<Offer>(parseEvent(text));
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

export const textOf = ({ content }: ToolResult): string =>
  content.map((part) => part?.text).join('\n');

/** With the option `domain`, each call has a client of its own, pinned to that run's user. */
export function coreTools(shared: Client, given: unknown): CoreTool[] {
  const options = optionsOf(given, 'domain');
  const isPerCall = 'domain' in options;
  if (isPerCall && typeof options.domain !== 'function') {
    throw new MempinError('invalid_domain', '`domain` must be a function; or pin the memory');
  }
  const clientFor = (context: unknown): Client =>
    isPerCall ? shared.pinned(resolved('domain', options.domain, context)) : shared;

  const offering = isPerCall ? shared.pinned(ANY_DOMAIN) : shared;
  return offerOf(offering).map(
    ({ name, schemaText, mayNeedApproval, annotations, ...definition }) => {
      // An `approve` callback takes the place of the framework's approval step.
      const mayAsk = mayNeedApproval && !shared.hasApprover;
      return {
        ...definition,
        name,
        annotations: { ...annotations },
        schema: JSON.parse(schemaText),
        mayAsk,
        mustAsk: (input) => mayAsk && offering.needsApproval(name, input),
        call: async (context, input, callOptions) =>
          clientFor(context).call(name, input, callOptions),
      };
    },
  );
}
