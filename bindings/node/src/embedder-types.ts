// The `embedder` option. See docs/meaning.md.
import type { EmbedderSettings, LocalEmbedderSettings } from './api.gen.js';

/** One vector for each text, in order. Typed arrays will do. */
export type Vectors = readonly ArrayLike<number>[];

/** The signal aborts once the answer is no longer wanted. */
export type Embed = (
  texts: string[],
  options: { signal: AbortSignal },
) => Vectors | PromiseLike<Vectors>;

/** An OpenAI-compatible endpoint. */
export interface EndpointEmbedder extends Omit<EmbedderSettings, 'embed'> {
  url: string | URL;
}

export interface FunctionEmbedder extends Omit<EmbedderSettings, 'url' | 'apiKey' | 'allowHttp'> {
  embed: Embed;
}

/** An embedding model of ai 5, 6 or 7. */
export interface EmbeddingModel {
  readonly modelId: string;
  readonly maxEmbeddingsPerCall?: PromiseLike<number | undefined> | number | undefined;
  doEmbed(options: {
    values: string[];
    abortSignal?: AbortSignal;
  }): PromiseLike<{ embeddings: Vectors }>;
}

export type Embedder =
  | 'local'
  | 'local-multilingual'
  | 'none'
  | LocalEmbedderSettings
  | EndpointEmbedder
  | FunctionEmbedder
  | EmbeddingModel
  | Embed;
