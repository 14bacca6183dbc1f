// Each runtime, with scenes.mjs bundled as its platform would. Each gives `play` and `stop`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { EdgeVM } from '@edge-runtime/vm';
import { build } from 'esbuild';
import workerd from 'workerd';

// On the neutral platform, an import of any of Node's modules fails the bundle.
export const bundle = (conditions, options) =>
  build({
    entryPoints: [join(import.meta.dirname, 'scenes.mjs')],
    bundle: true,
    platform: 'neutral',
    conditions,
    ...options,
  });

// An old date and no flags: no Node compatibility, no `process` and no finalizers.
const WORKERD_CONFIG = `
using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [
    (name = "main", worker = (
      compatibilityDate = "2024-01-01",
      modules = [
        (name = "scenes.js", esModule = embed "scenes.js"),
        (name = "mempin.wasm", wasm = embed "mempin.wasm"),
      ],
    )),
    (name = "internet", network = (allow = ["127.0.0.1/32"])),
  ],
  sockets = [(name = "http", address = "127.0.0.1:0", service = "main")],
);`;

async function cloudflare() {
  const folder = mkdtempSync(join(tmpdir(), 'mempin-workerd-'));
  await bundle(['workerd', 'worker', 'browser'], {
    outdir: folder,
    loader: { '.wasm': 'copy' },
    assetNames: '[name]',
  });
  writeFileSync(join(folder, 'config.capnp'), WORKERD_CONFIG);
  const child = spawn(workerd.default, ['serve', 'config.capnp', '--control-fd=3'], {
    cwd: folder,
    stdio: ['ignore', 'inherit', 'inherit', 'pipe'],
  });
  const closed = once(child, 'close');
  for await (const line of createInterface({ input: child.stdio[3] })) {
    const url = `http://127.0.0.1:${JSON.parse(line).port}`;
    child.stdio[3].resume();
    return {
      play: async (...scene) =>
        (await fetch(url, { method: 'POST', body: JSON.stringify(scene) })).json(),
      async stop() {
        child.kill('SIGKILL');
        await closed;
        rmSync(folder, { recursive: true });
      },
    };
  }
  throw new Error('workerd ended before it listened');
}

/** The VM compiles nothing itself. As on Vercel, a `?module` import arrives compiled. */
async function vercel() {
  let compiled;
  const modules = {
    name: 'modules',
    setup(esbuild) {
      esbuild.onLoad({ filter: /\.wasm$/ }, ({ path, suffix }) => {
        if (suffix !== '?module') throw new Error('Vercel needs the suffix ?module');
        compiled = new WebAssembly.Module(readFileSync(path));
        return { contents: 'export default compiled' };
      });
    },
  };
  const { outputFiles } = await bundle(['edge-light', 'worker', 'browser'], {
    format: 'iife',
    globalName: 'scenes',
    write: false,
    plugins: [modules],
  });
  const vm = new EdgeVM({
    codeGeneration: { strings: false, wasm: false },
    extend: (context) => Object.assign(context, { compiled }),
  });
  vm.evaluate(outputFiles[0].text);
  return {
    play: async (...scene) =>
      JSON.parse(
        await vm.evaluate(`scenes.play(...${JSON.stringify(scene)}).then(JSON.stringify)`),
      ),
    stop() {},
  };
}

export const runtimes = { workerd: cloudflare, 'Vercel Edge': vercel };
