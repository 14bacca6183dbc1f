import type {
  Audience,
  CallOptions,
  ExecuteOptions,
  HostedOptions,
  Identity,
  MemoryTool,
  MiddlewareOptions,
  Time,
} from '../types.js';
import type { PastApiError } from './error.js';

/** See docs/drop-in.md. */
export interface PastClientOptions
  extends Pick<
    HostedOptions,
    'apiKey' | 'fetch' | 'headers' | 'timeoutMs' | 'caFile' | 'dangerouslyAllowBrowser'
  > {
  /** Default: `PAST_API_HOST`, else the service's own address. */
  apiHost?: string | undefined;
  /** Gives each identity an audience of its own. Default: true. False lets the whole project read. */
  private?: boolean | undefined;
  deadlineMs?: number | undefined;
}

type Budget = Pick<HostedOptions, 'level' | 'maxTokens'>;

export interface PastToolsOptions extends PastClientOptions, Budget {
  /** Whose memory this is. The model can neither see nor change it. */
  identity: string;
  audience?: string | undefined;
  /** Stored with each write, and never shown to the model. */
  metadata?: object | undefined;
  /** Default: 10. */
  limit?: number | undefined;
  modelOutput?: 'text' | 'json' | undefined;
  descriptions?: { recall?: string | undefined; ingest?: string | undefined } | undefined;
}

export interface PastMiddlewareOptions
  extends PastClientOptions,
    Omit<
      MiddlewareOptions<PastApiError>,
      'domain' | 'thread' | 'onRecall' | 'beforeCapture' | 'learn' | 'waitUntil'
    > {
  identity: string;
  /** For what `capture` stores. */
  audience?: string | undefined;
}

export interface PastTool<Output>
  extends Pick<MemoryTool, 'title' | 'description' | 'annotations' | 'inputSchema' | 'strict'> {
  /** Rejects with a `PastApiError`. `text` is what the model reads. */
  execute: (input: unknown, options?: ExecuteOptions) => Promise<Output & { text: string }>;
  toModelOutput: (output: unknown) => { type: 'text'; value: string };
}

// Not an interface, which would not pass for a record of tools.
export type PastTools = {
  recall: PastTool<RecallResponse>;
  ingest: PastTool<IngestResponse & { stored: boolean }>;
};

export interface IngestRequest {
  content: string;
  /** It may be left out only with an `audience`, or with `private: false`. */
  identity?: string;
  /** Project-wide. Sending one again replaces what it held. Default: a fresh one. */
  id?: string | undefined;
  audience?: string | undefined;
  timestamp?: Time | undefined;
  label?: string | undefined;
  metadata?: object | undefined;
  idempotencyKey?: string | undefined;
}

export interface IngestResponse {
  projectId: number;
  ingestionId: string;
  sourceId: string;
  status: 'queued' | 'completed';
  unchanged?: boolean | null;
}

export interface RecallRequest extends Budget {
  query: string;
  identity: string;
  /** Default: 100. */
  limit?: number | undefined;
  queryTimestamp?: Time | undefined;
  occurredFrom?: Time | undefined;
  occurredTo?: Time | undefined;
  sort?: 'relevance' | 'chronological' | undefined;
}

export interface RecallResult {
  id: string;
  rank: number;
  occurredAt: string;
  content: string;
  artifact: { id: string; kind: string; occurredAt: string; supersededAt?: string };
  sources: {
    sourceId: string;
    occurredAt: string;
    excerpts: string[];
    label?: string;
    metadata?: unknown;
  }[];
}

export interface RecallResponse {
  asOf: string;
  usedEvidenceTokens: number;
  results: RecallResult[];
  pending?: { ingestions: number; dataPoints: number; since: string; message: string };
}

/** Each method rejects with a `PastApiError`. */
export interface PastClient {
  ingest(request: IngestRequest, options?: CallOptions): Promise<IngestResponse>;
  recall(request: RecallRequest, options?: CallOptions): Promise<RecallResponse>;
  /** Whoever's it is. An unknown id rejects with `data-point-not-found`. */
  deleteDataPoint(
    id: string,
    options?: CallOptions,
  ): Promise<{ operationId: string; ids: string[] }>;
  listAudiences(options?: CallOptions): Promise<{ audiences: Audience[] }>;
  listIdentities(
    page?: { limit?: number | undefined; after?: string | null | undefined },
    options?: CallOptions,
  ): Promise<{ identities: Identity[]; hasMore: boolean; endCursor: string | null }>;
}
