/// <reference lib="esnext.disposable" preserve="true" />

import type { Operations } from './api.gen.js';
import type { MempinError } from './error.js';
import type { OfHost } from './host.js';
import type { RecallOptions, ToolsOptions } from './recall-types.js';
import type { CallOptions } from './values.js';

export type * from './api.gen.js';
export type * from './embedder-types.js';
export type * from './extractor-types.js';
export type * from './recall-types.js';
export type * from './values.js';

export interface ToolCallOptions extends CallOptions {
  /** A person's answer. Left out, the `approve` option is asked if the call needs approval. */
  approved?: boolean | undefined;
}

/** An MCP tool result. The model reads only the text. */
export interface ToolResult {
  content: { type: 'text'; text: string }[];
  structuredContent?: Record<string, unknown>;
  isError?: boolean;
}

export type ModelOutput = { type: 'text'; value: string } | { type: 'error-text'; value: string };

export interface ExecuteOptions {
  toolCallId?: string;
  /** In ai 7, this tool's entry in `toolsContext`. */
  context?: unknown;
  /** In ai 5 and 6. */
  experimental_context?: unknown;
  messages?: readonly unknown[];
  abortSignal?: AbortSignal | undefined;
}

export type ApprovalStatus = 'user-approval' | undefined;

/** A function as `domain` or `thread` is given the params of each model call. */
export interface MiddlewareOptions<Failure = MempinError> extends RecallOptions<OfHost, Failure> {}

/** For `wrapLanguageModel` in ai 5, 6 and 7. */
export interface MemoryMiddleware {
  readonly specificationVersion: 'v3';
  transformParams: (call: { params: OfHost }) => Promise<OfHost>;
  wrapGenerate?: (call: {
    doGenerate: () => OfHost;
    params: OfHost;
    model: OfHost;
  }) => Promise<OfHost>;
  wrapStream?: (call: { doStream: () => OfHost; params: OfHost; model: OfHost }) => Promise<OfHost>;
}

/** See docs/providers.md. */
export type ProviderFormat = 'openai_chat' | 'openai_responses' | 'anthropic' | 'gemini';

/** MCP's hints about what a tool does. Not an interface, which would not pass for JSON. */
export type ToolAnnotations = {
  title?: string;
  readOnlyHint?: boolean;
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  openWorldHint?: boolean;
};

/** A tool for ai 5, 6 and 7. */
export interface MemoryTool {
  title: string;
  description: string;
  annotations: ToolAnnotations;
  // biome-ignore lint/suspicious/noExplicitAny: each major brands its schemas with a symbol of its own.
  inputSchema: any;
  strict: boolean;
  needsApproval?: (input: unknown, options?: { toolCallId?: string }) => boolean;
  execute: (input: unknown, options?: ExecuteOptions) => Promise<ToolResult>;
  toModelOutput: (output: unknown) => ModelOutput;
}

/** A tool that finds its user in each call's context. */
export interface SharedTool<Context> extends MemoryTool {
  /** Never set. Its type, a Standard Schema's, tells ai 7 what `toolsContext` must hold. */
  contextSchema?: {
    '~standard': {
      version: 1;
      vendor: string;
      validate: (value: unknown) => { value: Context };
      types?: { input: unknown; output: Context };
    };
  };
}

/** Tools for a model, and operations for your own code. See docs/operations.md. */
export interface Memory extends Operations, AsyncDisposable {
  /** For `generateText`, `streamText` and agents. */
  readonly tools: Record<string, MemoryTool>;
  /** The tools for an agent that many users share: each call is pinned to its own context's user. */
  toolsFor<Context = OfHost>(
    options: Required<ToolsOptions<Context>>,
  ): Record<string, SharedTool<Context>>;
  /** Text for the system prompt, which names only the tools on offer. */
  readonly instructions: string;
  /** Shows the model what bears on the user's last message. It needs a pin or a `domain`. */
  middleware(options?: MiddlewareOptions): MemoryMiddleware;
  /** Runs a tool as a model would. `args` may be JSON text. A failure is an `isError` result. */
  call(name: string, args?: unknown, options?: ToolCallOptions): Promise<ToolResult>;
  /** The value of `tools` in a request to the provider's own API. */
  providerTools(format: ProviderFormat, options?: { strict?: boolean | undefined }): OfHost[];
  /** Runs one tool call of that provider's reply, and gives what answers it, on failure too. */
  respond(format: ProviderFormat, call: object, options?: ToolCallOptions): Promise<OfHost>;

  /** Waits for the calls in flight. Later ones reject with `closed`. Safe to repeat. */
  close(): Promise<void>;
}
