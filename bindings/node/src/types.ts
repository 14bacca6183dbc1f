/// <reference lib="esnext.disposable" preserve="true" />

import type { AccountOperations } from './account-types.js';
import type { Embedder } from './embedder-types.js';
import type { MempinError } from './error.js';
import type { Audience, HostedOptions, Identity } from './hosted-types.js';
import type { KeyOperations } from './key-types.js';
import type { Feedback, Graph, GraphArguments, Rating } from './learning-types.js';

export type * from './account-types.js';
export type * from './embedder-types.js';
export type * from './hosted-types.js';
export type * from './key-types.js';
export type * from './learning-types.js';

/** A named space of memories, usually one end user. An integer means its decimal text. */
export type Domain = string | number | bigint;

/** ISO 8601 text, which is UTC unless it has an offset, or a Date. */
export type Time = string | Date;

/** See docs/options.md. */
export interface MemoryOptions extends HostedOptions {
  /** The pin: whose memory this is. Present but undefined, null or blank is refused. */
  domain?: Domain;
  /** With no pin, lets the model reach the domains that your code made. Default: false. */
  allDomains?: boolean | undefined;
  backend?: 'local' | 'postgres' | 'mnemoverse' | 'past' | 'supermemory' | undefined;
  /** The store's file, or `:memory:`. Default: `MEMPIN_PATH`, else `.mempin/memory.db`. */
  path?: string | URL | undefined;
  /** The database, for `postgres`. Default: `MEMPIN_URL`. */
  url?: string | URL | undefined;
  /** The most connections that this process opens to it. Default: 8. */
  poolSize?: number | undefined;
  /** The owner of the domains. Present but undefined or null is refused. */
  account?: string;
  /** What the model sees. */
  toolset?: 'memory' | 'past' | 'supermemory' | undefined;
  /** In a list, `'all'` stands for the usual ones: `['all', 'memory_forget']`. */
  tools?: 'all' | readonly string[] | undefined;
  /** Tool name to a description of your own. */
  descriptions?: Readonly<Record<string, string>> | undefined;
  /** Whether tool calls that write to a room need approval. Default: true. */
  roomApproval?: boolean | undefined;
  /** Decides each call that needs approval, in place of the host's step. Only `true` lets it run. */
  approve?: ((request: ApprovalRequest) => boolean | PromiseLike<boolean>) | undefined;
  /** Hits per search, when the call does not say. */
  limit?: number | undefined;
  modelOutput?: 'text' | 'json' | undefined;
  author?: string | undefined;
  /** Stored with each write, and never shown to the model. */
  metadata?: object | undefined;
  /** Per domain. */
  maxMemories?: number | undefined;
  /** Seals secrets. Left out, it is `MEMPIN_VAULT_KEY`. Present but undefined, there is no key. */
  vaultKey?: string | undefined;
  /** Lets an own store search by meaning. See docs/meaning.md. */
  embedder?: Embedder | undefined;
  /** The longest that a call may take, with its waits. Default: 30,000. */
  deadlineMs?: number | undefined;
}

export interface ApprovalRequest {
  tool: string;
  /** As the model wrote them, not yet validated. */
  args: unknown;
  signal: AbortSignal | undefined;
}

export interface CallOptions {
  /** Cancels the work, and rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** In place of the memory's own, for this call. */
  deadlineMs?: number | undefined;
}

export interface ToolCallOptions extends CallOptions {
  /** A person's answer. Left out, the `approve` option is asked if the call needs approval. */
  approved?: boolean | undefined;
}

export interface ImportOptions extends CallOptions {
  /** If it throws, the call is cancelled and rejects with that error. */
  onProgress?: ((progress: Progress) => void) | undefined;
}

/** `import` counts bytes of a file or records of a list; `reindex`, domains and then memories. */
export interface Progress {
  phase: 'migrating' | 'checking' | 'storing' | 'indexing' | 'embedding';
  done: number;
  total: number;
}

/** Under a pin, another name is refused. With none, so is undefined, null or blank. */
export interface Scope {
  domain?: Domain;
}

export interface NewMemory extends Scope {
  content: string;
  timestamp?: Time | undefined;
  /** Makes it a conversation turn. Without one it is a fact. */
  speaker?: string | undefined;
  author?: string | undefined;
  concepts?: readonly string[] | undefined;
  label?: string | undefined;
  metadata?: object | undefined;
  /** Your own id, which makes the write safe to repeat. */
  ref?: string | undefined;
}

export interface WriteArguments extends NewMemory {
  /** The ids of the memories that this one replaces. */
  supersedes?: readonly string[] | undefined;
}

/** Each field given replaces the whole field. `[]`, `{}` and an empty `label` remove it. */
export interface UpdateArguments extends Omit<NewMemory, 'content' | 'ref'> {
  id: string;
  content?: string | undefined;
}

/** A stored memory, spelled alike in every language and in an export. */
export interface MemoryRecord {
  id: string;
  content: string;
  domain: string;
  timestamp: string;
  speaker?: string;
  author?: string;
  concepts?: string[];
  label?: string;
  metadata?: Record<string, unknown>;
  ref?: string;
  /** In a room, the account that wrote it. */
  writer?: string;
  /** What replaced it, or when, on a backend that knows. */
  superseded_by?: string;
  superseded_at?: string;
  /** Only in an export. */
  feedback?: Feedback[];
}

export interface Hit extends Omit<MemoryRecord, 'id' | 'timestamp' | 'feedback'> {
  /** What `forget` takes. A hosted service can find text that this memory cannot forget. */
  id?: string;
  /** A hosted service may give none. */
  timestamp?: string;
  /** The quotations behind it. past.dev only. */
  excerpts?: string[];
  /** Comparable only within one answer. past.dev gives none. */
  score?: number;
  /** The concept that led to it, if it is no match itself. */
  via?: string;
}

export interface Filters extends Scope {
  since?: Time | undefined;
  until?: Time | undefined;
  excludeAuthor?: string | undefined;
}

export interface SearchArguments extends Filters {
  query: string;
  limit?: number | undefined;
  orderBy?: 'relevance' | 'recency' | undefined;
  includeSuperseded?: boolean | undefined;
  /** From 0 to 1: how far to prefer hits that differ from each other. */
  diversity?: number | undefined;
  /** past.dev only, as are `asOf` and `sort`. */
  maxTokens?: number | undefined;
  asOf?: Time | undefined;
  sort?: 'relevance' | 'chronological' | undefined;
}

export interface RecentArguments extends Filters {
  limit?: number | undefined;
  cursor?: string | null | undefined;
  maxChars?: number | undefined;
  includeSuperseded?: boolean | undefined;
}

/** What goes into the recall block. See docs/recall.md. */
export interface RecallLimits extends Scope {
  /** Default: 5. */
  limit?: number | undefined;
  /** Default: 1,000. */
  maxTokens?: number | undefined;
  /** Of the whole block. Default: 4,000. */
  maxChars?: number | undefined;
  /** Default: true. */
  skipSuperseded?: boolean | undefined;
}

export interface CaptureArguments extends Scope {
  /** The conversation so far. */
  messages: readonly { role: string; text: string }[];
  answer?: string | undefined;
}

export type ImportArguments = Scope &
  ({ path: string | URL } | { items: readonly (NewMemory & History)[] });

type History = Partial<Pick<MemoryRecord, 'id' | 'writer' | 'superseded_by' | 'feedback'>>;

/** `stored` is false when the memory was there already. Mnemoverse may then not say which it is. */
export type Written = ({ stored: true; id: string } | { stored: false; id: string | null }) & {
  superseded?: string[];
};

export interface SearchResult {
  items: Hit[];
  /** Further memories match. */
  more: boolean;
  /** The embedder failed, or many memories have no vector. */
  degraded: boolean;
  /** past.dev is still processing some of the project's writes. */
  pending?: true;
}

export interface Page {
  items: MemoryRecord[];
  /** Null on the last page. */
  nextCursor: string | null;
}

export interface Stats {
  memories: number;
  /** Mnemoverse does not count each one. */
  domains: { name: string; memories?: number }[];
  /** How many of `memories` are history. */
  superseded?: number;
  hebbianEdges?: number;
  /** Mnemoverse only, as are the rest. */
  episodes?: number;
  prototypes?: number;
  avgValence?: number;
  avgImportance?: number;
}

export interface Reindexed {
  /** Domains whose index was wrong. */
  rebuilt: number;
  embedded: number;
  /** Memories that the embedder would not take. */
  refused: number;
}

export interface CheckResult {
  ok: boolean;
  problems: string[];
  format: number;
  engine: string;
  /** The embedded store only, as is `journal`. */
  path?: string;
  journal?: string;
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
  messages?: readonly unknown[];
  abortSignal?: AbortSignal | undefined;
}

export type ApprovalStatus = 'user-approval' | undefined;

/** See docs/recall.md. */
export interface MiddlewareOptions<Failure = MempinError> extends RecallLimits {
  /** Told of each failure to recall or capture, in place of a warning. What it throws is ignored. */
  onError?: ((error: Failure) => unknown) | undefined;
  /** A failure to recall fails the model call. By default the model answers without memory. */
  required?: boolean | undefined;
  /** For one recall, or one capture. Default: 3,000. */
  deadlineMs?: number | undefined;
  /** Stores each user turn and final answer, once. */
  capture?: boolean | undefined;
}

// biome-ignore lint/suspicious/noExplicitAny: each major has its own types for a model call.
type OfHost = any;

/** For `wrapLanguageModel` in ai 5, 6 and 7. */
export interface MemoryMiddleware {
  readonly specificationVersion: 'v3';
  transformParams: (call: { params: OfHost }) => Promise<OfHost>;
  wrapGenerate?: (call: { doGenerate: () => OfHost; params: OfHost }) => Promise<OfHost>;
  wrapStream?: (call: { doStream: () => OfHost; params: OfHost }) => Promise<OfHost>;
}

/** See docs/providers.md. */
export type ProviderFormat = 'openai_chat' | 'openai_responses' | 'anthropic' | 'gemini';

// biome-ignore lint/suspicious/noExplicitAny: it must fit the types of each provider's own SDK.
type OfProvider = any;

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

/** Tools for a model, and operations for your own code. See docs/operations.md. */
export interface Memory extends AccountOperations, KeyOperations, AsyncDisposable {
  /** For `generateText`, `streamText` and agents. */
  readonly tools: Record<string, MemoryTool>;
  /** Text for the system prompt, which names only the tools on offer. */
  readonly instructions: string;
  /** Shows the model what bears on the user's last message. It needs a pin or a `domain`. */
  middleware(options?: MiddlewareOptions): MemoryMiddleware;
  /** Runs a tool as a model would. `args` may be JSON text. A failure is an `isError` result. */
  call(name: string, args?: unknown, options?: ToolCallOptions): Promise<ToolResult>;
  /** The value of `tools` in a request to the provider's own API. */
  providerTools(format: ProviderFormat, options?: { strict?: boolean | undefined }): OfProvider[];
  /** Runs one tool call of that provider's reply, and gives what answers it, on failure too. */
  respond(format: ProviderFormat, call: object, options?: ToolCallOptions): Promise<OfProvider>;

  write(
    memory: string | (WriteArguments & { idempotencyKey?: string | undefined }),
    options?: CallOptions,
  ): Promise<Written>;
  /** All or nothing, except on Mnemoverse and Supermemory. */
  writeMany(
    args: Scope & { items: readonly (WriteArguments & { idempotency_key?: string | undefined })[] },
    options?: CallOptions,
  ): Promise<{ items: Written[] }>;
  search(args: string | SearchArguments, options?: CallOptions): Promise<SearchResult>;
  /** Newest first. */
  recent(args?: RecentArguments, options?: CallOptions): Promise<Page>;
  /** Rejects with `not_found` when there is no such memory. */
  get(args: string | { id: string }, options?: CallOptions): Promise<MemoryRecord>;
  /** Changes a memory in place, and keeps no history. */
  update(args: UpdateArguments, options?: CallOptions): Promise<MemoryRecord>;
  forget(
    args: string | { id: string } | { ids: readonly string[] },
    options?: CallOptions,
  ): Promise<{ erased: number }>;
  /** Erases a whole domain: the pinned one, or with no pin the one named. */
  erase(args?: Scope, options?: CallOptions): Promise<{ erased: number }>;
  stats(args?: Scope, options?: CallOptions): Promise<Stats>;
  /** Every memory in order of writing (on Mnemoverse, newest first), fetched a page at a time. */
  export(args?: Scope, options?: CallOptions): AsyncIterable<MemoryRecord>;
  /** Checks everything first, then stores in batches that are safe to repeat. A string is a path. */
  import(
    args: string | ImportArguments,
    options?: ImportOptions,
  ): Promise<{ imported: number; duplicates: number }>;
  /** Reads the whole store to test it. */
  check(args?: Record<string, never>, options?: CallOptions): Promise<CheckResult>;
  /** Mends the index, and embeds whatever lacks a vector. Safe to repeat. */
  reindex(args?: Scope, options?: ImportOptions): Promise<Reindexed>;
  /** The recall block for a user's message, or `''`, and the memories in it. */
  context(
    args: string | (RecallLimits & { query: string }),
    options?: CallOptions,
  ): Promise<{ text: string; items: Hit[]; degraded: boolean }>;
  /** Stores the newest user turn and the answer, once each. */
  capture(args: CaptureArguments, options?: CallOptions): Promise<{ items: Written[] }>;

  /** `outcome` runs from -1 (misled) to 1 (helped). */
  feedback(
    args: Scope & { ids: readonly string[]; outcome: number },
    options?: CallOptions,
  ): Promise<Rating>;
  graph(args: Scope & GraphArguments, options?: CallOptions): Promise<Graph>;
  listAudiences(
    args?: Record<string, never>,
    options?: CallOptions,
  ): Promise<{ audiences: Audience[] }>;
  listIdentities(
    args?: { limit?: number | undefined; cursor?: string | null | undefined },
    options?: CallOptions,
  ): Promise<{ identities: Identity[]; nextCursor: string | null }>;

  /** Waits for the calls in flight. Later ones reject with `closed`. Safe to repeat. */
  close(): Promise<void>;
}
