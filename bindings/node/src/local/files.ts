// The model's files, kept where Hugging Face's own clients keep them, so that they share one copy.
import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

export const MODEL = 'all-MiniLM-L6-v2';
export const TOKENIZER = 'tokenizer.json';
export const WEIGHTS = 'onnx/model.onnx';

const REVISION = '751bff37182d3f1213fa05d7196b954e230abad9';
const SHA256 = {
  [TOKENIZER]: 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
  [WEIGHTS]: '759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e',
};

function cacheFolder(): string {
  const { HF_HUB_CACHE, HF_HOME, XDG_CACHE_HOME } = process.env;
  const home = HF_HOME || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'huggingface');
  const hub = HF_HUB_CACHE || join(home, 'hub');
  return join(hub, `models--Xenova--${MODEL}`, 'snapshots', REVISION);
}

async function download(name: string, sha256: string, path: string): Promise<void> {
  const { HF_ENDPOINT, HF_HUB_OFFLINE = '' } = process.env;
  if (/^(1|on|yes|true)$/i.test(HF_HUB_OFFLINE)) throw new Error('HF_HUB_OFFLINE is set');
  const hub = HF_ENDPOINT || 'https://huggingface.co';
  await mkdir(dirname(path), { recursive: true });
  const response = await fetch(`${hub}/Xenova/${MODEL}/resolve/${REVISION}/${name}`);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const bytes = new Uint8Array(await response.arrayBuffer());
  if (createHash('sha256').update(bytes).digest('hex') !== sha256) throw new Error('bad checksum');
  const partial = `${path}.${randomUUID()}`;
  try {
    await writeFile(partial, bytes);
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

/** The folder that holds both files, once whichever is missing has been downloaded. */
export async function downloaded(): Promise<string> {
  const folder = cacheFolder();
  for (const [name, sha256] of Object.entries(SHA256)) {
    const path = join(folder, name);
    if (existsSync(path)) continue;
    await download(name, sha256, path).catch(({ message }: Error) => {
      throw new Error(`cannot download ${MODEL} (${message}); give localEmbedder a \`folder\``);
    });
  }
  return folder;
}
