import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { FunctionEmbedder } from '../embedder-types.js';
import { fieldsOf } from '../encode.js';
import { MempinError } from '../error.js';
import { MODEL, TOKENIZER, WEIGHTS } from './files.js';
import { Runner } from './runner.js';

export interface LocalEmbedderOptions {
  /** A copy of Xenova/all-MiniLM-L6-v2, with `tokenizer.json` and `onnx/model.onnx`. */
  folder?: string | URL | undefined;
}

const PEERS = ['onnxruntime-node', '@huggingface/tokenizers'];

/** By folder, so that a memory made for each request does not load the model each time. */
const runners = new Map<string | undefined, Runner>();

function refuse(problem: string): never {
  throw new MempinError('invalid_option', `localEmbedder ${problem}`);
}

function folderOf(options: unknown): string | undefined {
  const { folder, ...rest } = fieldsOf(options, "localEmbedder's options", 'invalid_option');
  for (const key in rest) refuse(`has no option \`${key}\``);
  if (folder === undefined || folder === null) return undefined;
  const path = folder instanceof URL ? fileURLToPath(folder) : folder;
  return typeof path === 'string' ? resolve(path) : refuse('takes a path as `folder`');
}

function startRunner(folder: string | undefined): Runner {
  try {
    for (const name of PEERS) require.resolve(name);
  } catch {
    refuse(`needs two more packages: npm install --ignore-scripts ${PEERS.join(' ')}`);
  }
  for (const name of [TOKENIZER, WEIGHTS]) {
    if (folder && !existsSync(join(folder, name))) refuse(`finds no ${name} in ${folder}`);
  }
  return new Runner(folder);
}

/** all-MiniLM-L6-v2 on this machine, as an `embedder`. It is fetched and loaded when first used. */
export function localEmbedder(options: LocalEmbedderOptions = {}): FunctionEmbedder {
  const folder = folderOf(options);
  const runner = runners.get(folder) ?? startRunner(folder);
  runners.set(folder, runner);
  return {
    model: MODEL,
    async embed(texts, { signal }) {
      const vectors: Float32Array[] = [];
      for (const text of texts) vectors.push(await runner.embed(text, signal));
      return vectors;
    },
  };
}
