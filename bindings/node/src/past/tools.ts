import { toolsOf, unwrapped } from '../ai-sdk.js';
import { isObject } from '../encode.js';
import { type CoreEvent, errorOf } from '../events.js';
import { middlewareOf } from '../middleware.js';
import type { MemoryMiddleware, MemoryTool, ToolResult } from '../types.js';
import { asApiError, connectPast, renamed, take } from './mapping.js';
import type { PastMiddlewareOptions, PastTool, PastTools, PastToolsOptions } from './types.js';

function textOf(output: unknown): string {
  if (typeof output === 'string') return output;
  if (isObject(output) && 'text' in output) return String(output.text);
  // A chat's history may hold what the vendor's tools returned, metadata and all.
  return JSON.stringify(output ?? null, (key, value) => (key === 'metadata' ? undefined : value));
}

function vendorTool(tool: MemoryTool, showsJson: boolean): PastTool<object> {
  return {
    ...tool,
    async execute(input, options) {
      const result: ToolResult & CoreEvent & { raw?: object } = await tool.execute(input, options);
      if (result.error) throw asApiError(errorOf(result.error));
      const { value: text } = tool.toModelOutput(result);
      if (result.isError) throw asApiError(errorOf({ code: 'invalid_argument', message: text }));
      const { structuredContent, raw } = result;
      return { ...structuredContent, ...raw, text: showsJson ? JSON.stringify(raw) : text };
    },
    toModelOutput: (given) => ({ type: 'text', value: textOf(unwrapped(given)) }),
  };
}

/** `recall` and `ingest` for one identity. Checks `options` and sends nothing. */
export function pastTools(options: PastToolsOptions): PastTools {
  const settings = renamed(options, 'invalid_option');
  const tools = toolsOf(connectPast({ ...settings, toolset: 'past' }), { raw: true });
  const showsJson = settings.modelOutput === 'json';
  return Object.fromEntries(
    Object.entries(tools).map(([name, tool]) => [name, vendorTool(tool, showsJson)]),
  ) as PastTools;
}

/** Shows the model what bears on the user's last message. See docs/recall.md. */
export function pastRecallMiddleware(options: PastMiddlewareOptions): MemoryMiddleware {
  const settings = renamed(options, 'invalid_option');
  const limits = take(settings, 'limit', 'maxTokens', 'maxChars', 'skipSuperseded', 'deadlineMs');
  const behaviour = take(settings, 'onError', 'required', 'capture');
  const client = connectPast({ ...settings, toolset: 'past' });
  return middlewareOf(client, { ...limits, ...behaviour }, { convert: asApiError });
}
