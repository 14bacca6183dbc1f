// The program that runs the model. It ends once its parent has gone and any download is done.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import { downloaded, TOKENIZER, WEIGHTS } from './files.js';

export type Reply = { vector: Float32Array } | { failure: string };

// The length that the model was trained for.
const MAX_TOKENS = 256;

function meanOf(states: Float32Array, count: number): Float32Array {
  const width = states.length / count;
  const mean = new Float32Array(width);
  states.forEach((value, i) => {
    mean[i % width] = (mean[i % width] ?? 0) + value / count;
  });
  return mean;
}

async function load(given: string | undefined) {
  const folder = given ?? (await downloaded());
  const { Tokenizer } = await import('@huggingface/tokenizers');
  const tokenizer = new Tokenizer(JSON.parse(await readFile(join(folder, TOKENIZER), 'utf8')), {});
  const session = await InferenceSession.create(join(folder, WEIGHTS), { intraOpNumThreads: 1 });

  return async (text: string): Promise<Float32Array> => {
    const ids: number[] = tokenizer.encode(text).ids;
    ids.splice(MAX_TOKENS - 1, ids.length - MAX_TOKENS); // Keeps the closing token.
    const row = (values: number[]) => new Tensor('int64', values.map(BigInt), [1, ids.length]);
    const outputs = await session.run({
      input_ids: row(ids),
      attention_mask: row(ids.map(() => 1)),
      token_type_ids: row(ids.map(() => 0)),
    });
    return meanOf(outputs.last_hidden_state?.data as Float32Array, ids.length);
  };
}

let loading: ReturnType<typeof load> | undefined;

async function replyTo(text: string): Promise<Reply> {
  try {
    loading ??= load(process.argv[2]).catch((error) => {
      loading = undefined;
      throw error;
    });
    return { vector: await (await loading)(text) };
  } catch (error) {
    return { failure: (error as Error).message };
  }
}

process.on('message', async (text: string) => {
  const reply = await replyTo(text);
  // With a callback, a parent that has gone is no uncaught error.
  process.send?.(reply, () => undefined);
});
