// The `embedder` option as a driver. The core times it out and checks the vectors: docs/c-api.md.
import type { Embed, EmbeddingModel } from './embedder-types.js';
import { embedding } from './embedding.js';
import { type Fields, fieldsOf, kindOf, respelled } from './encode.js';
import { MempinError } from './error.js';

export interface EmbedRequest {
  request: number;
  texts: string[];
}

type EmbedAnswer = { vectors: number[][] } | { failure: 'cut_off'; message?: string };

const SETTINGS = ['model', 'dimensions', 'queryPrefix', 'documentPrefix'];

const refusal = (problem: string) => new MempinError('invalid_option', `\`embedder\` ${problem}`);

function embedWith(model: EmbeddingModel): Embed {
  return async (texts, { signal }) => {
    const limit = Math.floor(Number(await model.maxEmbeddingsPerCall));
    const size = limit >= 1 ? limit : texts.length;
    const vectors: ArrayLike<number>[] = [];
    for (let start = 0; start < texts.length; start += size) {
      signal.throwIfAborted();
      const values = texts.slice(start, start + size);
      vectors.push(...(await model.doEmbed({ values, abortSignal: signal })).embeddings);
    }
    return vectors;
  };
}

function formOf(given: unknown): Fields {
  if (typeof given === 'function') return { model: `function:${given.name}`, embed: given };
  if (kindOf(given) !== 'Object') {
    throw refusal('must be "local", an embedding model, a function or an object of settings');
  }
  const source = given as Fields;
  if (typeof source.doEmbed === 'function') {
    return { model: source.modelId, embed: embedWith(given as EmbeddingModel) };
  }
  if (typeof source.embed !== 'function') return fieldsOf(given, '`embedder`', 'invalid_option');
  // An instance of a class has members of its own, which are no misspelt settings.
  const keys = source.constructor?.name === 'Object' ? Object.keys(source) : SETTINGS;
  const settings = Object.fromEntries(keys.map((key) => [key, source[key]]));
  return { ...settings, embed: source.embed.bind(source) };
}

/** The option as the core takes it, and the function that answers its `embed` events. */
export function embedderOf(given: unknown): { data: Fields | string; embed?: Embed } {
  if (typeof given === 'string') return { data: given };
  const { embed, ...settings } = formOf(given);
  const data = respelled(settings, 'invalid_option');
  if (typeof embed === 'function') return { data: { ...data, host: true }, embed: embed as Embed };
  if (embed !== undefined || data.host) throw refusal('needs a function as `embed`, or a `url`');
  return { data };
}

function numberOf(value: unknown): number {
  if (Number.isFinite(value)) return value as number;
  throw new Error('a vector holds something that is not a finite number');
}

export function failureOf(thrown: unknown): EmbedAnswer {
  try {
    return { failure: 'cut_off', message: String((thrown as Error).message ?? thrown) };
  } catch {
    return { failure: 'cut_off' };
  }
}

/** Never rejects, whatever `embed` does. */
export async function answerEmbed(
  embed: Embed,
  { texts }: EmbedRequest,
  signal: AbortSignal,
): Promise<EmbedAnswer> {
  try {
    if (embedding.getStore()) throw new Error('an embedder cannot itself search by meaning');
    const vectors = await embedding.run(true, () => embed(texts, { signal }));
    return { vectors: Array.from(vectors, (vector) => Array.from(vector, numberOf)) };
  } catch (error) {
    return failureOf(error);
  }
}
