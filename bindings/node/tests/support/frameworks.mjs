// The frameworks are installed in tests/, so that an install from a git URL does not fetch them.
// Import this first, and then them with `await import`.
import { readFileSync } from 'node:fs';
import { registerHooks } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { root } from './stores.mjs';

Object.assign(process.env, {
  LANGSMITH_TRACING: 'false',
  LANGCHAIN_TRACING_V2: 'false',
  MASTRA_TELEMETRY_DISABLED: '1',
  OPENAI_AGENTS_DISABLE_TRACING: '1',
});

const manifest = join(root, 'tests/package.json');
const installed = Object.keys(JSON.parse(readFileSync(manifest, 'utf8')).devDependencies);
const ours = pathToFileURL(join(root, 'bindings')).href;

registerHooks({
  resolve(name, context, next) {
    const isInstalled = installed.some((each) => `${name}/`.startsWith(`${each}/`));
    const isMoved = isInstalled && context.parentURL?.startsWith(ours);
    return next(name, isMoved ? { ...context, parentURL: pathToFileURL(manifest).href } : context);
  },
});
