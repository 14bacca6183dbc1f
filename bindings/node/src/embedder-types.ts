// The `embedder` option. See docs/meaning.md.

/** One vector for each text, in order. Typed arrays will do. */
export type Vectors = readonly ArrayLike<number>[];

/** The signal aborts once the answer is no longer wanted. */
export type Embed = (
  texts: string[],
  options: { signal: AbortSignal },
) => Vectors | PromiseLike<Vectors>;

interface EmbedderSettings {
  /** Kept with the vectors. */
  model: string;
  dimensions?: number | undefined;
  queryPrefix?: string | undefined;
  documentPrefix?: string | undefined;
}

/** An OpenAI-compatible endpoint. */
export interface EndpointEmbedder extends EmbedderSettings {
  url: string | URL;
  apiKey?: string | undefined;
  /** Allows plain http to another host, which shows the texts and the key to the network. */
  allowHttp?: boolean | undefined;
}

export interface FunctionEmbedder extends EmbedderSettings {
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

export type Embedder = EndpointEmbedder | FunctionEmbedder | EmbeddingModel | Embed;
