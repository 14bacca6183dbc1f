import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve, sep } from 'node:path';

let found: string | undefined;

function versionSeenFrom(file: string): string | undefined {
  try {
    const manifest = createRequire(file).resolve('ai/package.json');
    return String(JSON.parse(readFileSync(manifest, 'utf8')).version);
  } catch {
    return undefined;
  }
}

/** The installed `ai`'s version, which it does not export. A bundle may have left none on disk. */
export function aiVersion(): string | undefined {
  const application = [resolve(process.argv[1] ?? 'main'), join(process.cwd(), 'main')];
  // A linked checkout has an `ai` of its own, which is not the application's.
  const isInstalled = __filename.includes(`${sep}node_modules${sep}`);
  for (const file of isInstalled ? [__filename, ...application] : [...application, __filename]) {
    found ??= versionSeenFrom(file);
  }
  return found;
}
