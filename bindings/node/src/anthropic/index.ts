// Anthropic's memory tool, on the core's `file_command`. See docs/memory-tool.md.
import { contextOf } from '../ai-sdk.js';
import { MempinError } from '../error.js';
import { clientOf } from '../memory.js';
import { checkScope, domainArgument, optionsOf } from '../scope.js';
import type { Domain, DomainOf, ExecuteOptions, Memory } from '../types.js';

/** For the `tools` of @anthropic-ai/sdk's tool runner. */
export interface RunnableMemoryTool {
  type: 'memory_20250818';
  name: 'memory';
  parse: (input: unknown) => unknown;
  run: (input: unknown, call?: { signal?: AbortSignal | null | undefined }) => Promise<string>;
}

/** Both SDKs set `is_error` only for what is thrown. */
function commandsOf(memory: Memory, given: unknown) {
  const [client, options] = [clientOf(memory), optionsOf(given, 'domain')];
  checkScope(client, options, 'file_command', { input: {} });
  return async (input: unknown, context: unknown, signal?: AbortSignal): Promise<string> => {
    const args = { ...domainArgument(options, context), input };
    type Result = { text: string; is_error: boolean };
    const result = await client.run<Result>('file_command', args, { signal });
    // The tool runner puts that word before the message itself.
    if (result.is_error) throw new Error(result.text.replace(/^Error: /, ''));
    return result.text;
  };
}

/** For `beta.messages.toolRunner`. It needs a pin or a `domain`. */
export function memoryTool(memory: Memory, options: { domain?: Domain } = {}): RunnableMemoryTool {
  const command = commandsOf(memory, options);
  if (typeof options.domain === 'function') {
    const message = 'the tool runner has no context, so `domain` must be a name';
    throw new MempinError('invalid_domain', message);
  }
  return {
    type: 'memory_20250818',
    name: 'memory',
    parse: (input) => input,
    run: (input, call) => command(input, undefined, call?.signal ?? undefined),
  };
}

/** The `execute` of the AI SDK's `anthropic.tools.memory_20250818`. It needs a pin or a `domain`. */
// biome-ignore lint/suspicious/noExplicitAny: only the application knows its context.
export function memoryExecute<Context = any>(
  memory: Memory,
  options: { domain?: Domain | DomainOf<Context> } = {},
): (input: unknown, call?: ExecuteOptions) => Promise<string> {
  const command = commandsOf(memory, options);
  return (input, call = {}) => command(input, contextOf(call), call.abortSignal);
}
