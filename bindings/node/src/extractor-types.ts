// The `extractor` option. See docs/extraction.md.
import type { ExtractorSettings } from './api.gen.js';

export interface ExtractRequest {
  messages: { role: 'system' | 'user' | 'assistant'; content: string }[];
  /** The JSON Schema of the answer. */
  schema: Record<string, unknown>;
}

/** Gives the model's answer, as JSON text or as a value. `signal` aborts when it is too late. */
export type Extract = (request: ExtractRequest, options: { signal: AbortSignal }) => unknown;

export interface EndpointExtractor extends Omit<ExtractorSettings, 'extract'> {
  url: string | URL;
  model: string;
}

/** A language model of ai 5, 6 or 7. */
export interface LanguageModel {
  // biome-ignore lint/suspicious/noExplicitAny: each major has its own types for a model call.
  doGenerate(options: any): PromiseLike<{ content: readonly object[]; finishReason: unknown }>;
}

type Tuning = Pick<ExtractorSettings, 'instructions' | 'timeoutMs'>;

export type Extractor =
  | EndpointExtractor
  | (Tuning & ({ extract: Extract } | { model: LanguageModel }))
  | LanguageModel
  | Extract;
